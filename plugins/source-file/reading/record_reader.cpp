#include "record_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "perf-records/record_decoder.hpp"

namespace phost::file {

RecordReader::RecordReader(Input& input, Header& header, ChunkPool& pool)
    : input_(input),
      header_(header),
      header_reader_(input, header),
      stored_(pool),
      expanded_(pool) {}

RecordReader::Outcome RecordReader::next(Record& record, int wait_ms) {
  while (!ended_) {
    const bool expanded = take(expanded_, compressed_offset_, record);
    if (!expanded && (ended_ || expand())) {
      continue;
    }
    if (expanded || take(stored_, input_.position() - stored_.unread().size(), record)) {
      ++counts_[std::min<size_t>(record.type, counts_.size() - 1)];
      if (record.type < record::first_of_perf || !handle(record, expanded)) {
        return Outcome::record;
      }
    } else if (!ended_) {
      const std::optional<size_t> count = input_.read(stored_.room(), wait_ms);
      if (!count) {
        return Outcome::waiting;
      }
      stored_.commit(*count);
      if (*count == 0) {
        end_of_input();
      }
    }
  }
  return Outcome::end;
}

bool RecordReader::take(ChunkQueue& queue, uint64_t offset, Record& record) {
  const Bytes unread = queue.unread();
  if (unread.size() < record_header_size) {
    return false;
  }
  Reader reader(unread, header_.encoding);
  const perf_event_header header = perf::read_header(reader);
  if (header.size < record_header_size || header.type == 0 || header.type > UINT8_MAX) {
    end_at(offset, fmt::format("no record has type {} and size {}", header.type, header.size));
    return false;
  }
  if (header.size > unread.size()) {
    return false;
  }
  record = {unread.data(), queue.chunk(), offset, 0, header.type, header.size};
  queue.consume(header.size);
  return true;
}

// All compressed records continue one zstd stream, and a record may begin in one and end in the
// next. The compressed bytes stay in place, since nothing is read until they are used up.
bool RecordReader::expand() {
  if (!expanding_) {
    return false;
  }
  const std::span<uint8_t> room = expanded_.room();
  ZSTD_outBuffer out{room.data(), room.size(), 0};
  const size_t result = ZSTD_decompressStream(zstd_.get(), &out, &compressed_);
  expanded_bytes_ += out.pos;
  if (ZSTD_isError(result) != 0) {
    end_at(compressed_offset_, fmt::format("zstd reports: {}", ZSTD_getErrorName(result)));
  } else if (expanded_bytes_ > limit::expanded_bytes) {
    end_at(compressed_offset_,
           fmt::format("a compressed record passes the limit of {} bytes", limit::expanded_bytes));
  }
  expanded_.commit(out.pos);
  expanding_ = compressed_.pos < compressed_.size || out.pos == out.size;
  return true;
}

bool RecordReader::handle(const Record& record, bool expanded) {
  Reader body = Reader(record.bytes(), header_.encoding).at(record_header_size);
  const bool compressed = record.type == record::compressed || record.type == record::compressed2;
  if (!compressed && record.type != record::tracing_data && record.type != record::auxtrace) {
    return header_reader_.absorb(record.bytes(), record.offset);
  }
  if (expanded) {
    end_at(record.offset, fmt::format("a record of type {} cannot be compressed", record.type));
  } else if (compressed) {
    const Bytes bytes = record.type == record::compressed2 ? body.take(body.u64()) : body.rest();
    if (!body.ok()) {
      end_at(record.offset, "compressed data is longer than its record");
    }
    if (!zstd_) {
      zstd_.reset(ZSTD_createDCtx());
    }
    compressed_ = {bytes.data(), bytes.size(), 0};
    compressed_offset_ = record.offset;
    expanded_bytes_ = 0;
    expanding_ = !bytes.empty();
  } else if (record.type == record::tracing_data) {
    const uint32_t size = body.u32();
    header_reader_.reserve(size, record.offset);
    take_appendix(size, &(header_.features[feature::tracing_data] = {}), record.offset);
  } else {
    take_appendix(body.u64(), nullptr, record.offset);
  }
  return true;
}

// Bytes that follow a record without counting in its size.
void RecordReader::take_appendix(uint64_t size, std::string* kept, uint64_t offset) {
  while (size > 0) {
    if (stored_.unread().empty()) {
      stored_.commit(input_.read(stored_.room()).value_or(0));
    }
    const Bytes part = stored_.unread().first(std::min<uint64_t>(size, stored_.unread().size()));
    if (part.empty()) {
      end_at(offset, "the data that follows a record is incomplete");
      return;
    }
    if (kept != nullptr) {
      kept->append(as_text(part));
    }
    stored_.consume(part.size());
    size -= part.size();
  }
}

void RecordReader::end_at(uint64_t offset, const std::string& problem) {
  input_.note_damage(offset, problem);
  ended_ = true;
}

void RecordReader::end_of_input() {
  if (!stored_.unread().empty() || !expanded_.unread().empty()) {
    end_at(input_.position() - stored_.unread().size(), "the last record is incomplete");
  }
  header_reader_.check_end();
  ended_ = true;
}

}  // namespace phost::file
