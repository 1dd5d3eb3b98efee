#include "file_writer.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "format/extension.hpp"

namespace phost::file {
namespace {

// perf fails on a compressed record that yields nothing, so each holds whole zstd blocks. This
// many bytes fit one record even if they do not shrink.
constexpr size_t slice_size = 60000;

std::string compression_feature(int level) {
  constexpr uint32_t zstd = 1;
  constexpr uint32_t reader_buffer_size = 128 << 10;
  ByteWriter out;
  for (const uint32_t value : {0U, zstd, static_cast<uint32_t>(level), 1U, reader_buffer_size}) {
    out.u32(value);  // version, method, level, ratio, buffer size
  }
  return out.bytes();
}

// perf takes the others from records of their own, or cannot take them from a pipe.
bool suits_pipe(uint32_t id) {
  constexpr uint32_t memory_topology = 22;
  return (id >= feature::hostname && id <= feature::groups && id != feature::branch_stack) ||
         id == memory_topology || id == feature::clock_resolution ||
         (id >= feature::compression && id <= feature::pmu_caps);
}

}  // namespace

FileWriter::FileWriter(const std::string& path, Header header, int compression_level)
    : output_(path), header_(std::move(header)) {
  size_t attr_size = 0;
  for (const EventEntry& event : header_.events) {
    attr_size = std::max(attr_size, padded(event.stored.size()));
  }
  for (EventEntry& event : header_.events) {
    const auto size = static_cast<uint32_t>(attr_size);
    event.stored.resize(size);
    std::memcpy(&event.stored[offsetof(perf_event_attr, size)], &size, sizeof size);
  }
  header_.features[feature::event_descriptions] = event_descriptions(header_);
  header_.features.erase(feature::compression);
  if (compression_level != 0) {
    header_.features[feature::compression] = compression_feature(compression_level);
    zstd_.reset(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, compression_level);
  }
  if (piped()) {
    start_pipe();
  } else {
    start_file();
  }
}

void FileWriter::start_pipe() {
  ByteWriter out;
  out.u64(file_magic);
  out.u64(pipe_header_size);
  for (const EventEntry& event : header_.events) {
    if (event.stored.size() + event.ids.size() * 8 > max_record_size - record_header_size) {
      throw Error(PHOST_BAD_INPUT, event.name + " has too many ids for pipe mode",
                  "write to a file");
    }
    const size_t start = out.begin_record(record::attr);
    out.append(event.stored);
    out.array(event.ids.data(), event.ids.size());
    out.end_record(start);
  }
  for (const auto& [id, bytes] : header_.features) {
    if (suits_pipe(id) && bytes.size() <= max_record_size - 16) {
      const size_t start = out.begin_record(record::feature);
      out.u64(id);
      out.append(bytes);
      out.end_record(start);
    }
  }
  if (const Bytes formats = header_.feature(feature::tracing_data).rest(); !formats.empty()) {
    const size_t start = out.begin_record(record::tracing_data);
    out.u32(padded(formats.size()));
    out.end_record(start);
    out.append(formats);
    out.align();
  }
  // The feature with all the names is left out when it outgrows a record.
  for (const EventEntry& event : header_.events) {
    if (!event.ids.empty()) {
      const size_t start = out.begin_record(record::event_update);
      out.u64(update_of_name);
      out.u64(event.ids.front());
      out.terminated(std::string_view(event.name).substr(0, max_record_size / 2));
      out.end_record(start);
    }
  }
  for (const BuildIdEntry& entry : header_.build_ids) {
    out.append(build_id_record(entry));
  }
  output_.append(out.bytes());
}

void FileWriter::start_file() {
  ByteWriter preamble;
  for (const auto& [id, bytes] : header_.features) {
    preamble.u32(id);
    preamble.u32(bytes.size());
    preamble.append(bytes);
    preamble.align();
  }
  ByteWriter out;
  out.u64(extension::preamble_magic);
  out.u64(preamble.size());
  out.append(preamble.bytes());

  ByteWriter events;
  for (const EventEntry& event : header_.events) {
    events.append(event.stored);
    events.u64(file_header_size + out.size());
    events.u64(event.ids.size() * 8);
    out.array(event.ids.data(), event.ids.size());
  }
  events_offset_ = file_header_size + out.size();
  data_offset_ = events_offset_ + events.size();
  output_.append(file_header(0, false) + out.bytes() + events.bytes());
}

std::string FileWriter::file_header(uint64_t data_size, bool with_features) const {
  constexpr size_t long_bits = sizeof(unsigned long) * CHAR_BIT;
  std::array<unsigned long, feature::count / long_bits> bitmap{};
  for (const auto& [id, bytes] : header_.features) {
    bitmap[id / long_bits] |= (with_features ? 1UL : 0UL) << id % long_bits;
  }
  ByteWriter out;
  out.u64(file_magic);
  out.u64(file_header_size);
  out.u64(header_.events.front().stored.size() + section_size);
  out.u64(events_offset_);
  out.u64(data_offset_ - events_offset_);
  out.u64(data_offset_);
  out.u64(data_size);
  out.zeros(section_size);
  out.put(bitmap);
  return out.bytes();
}

void FileWriter::flush() {
  if (records_.size() == 0) {
    return;
  }
  if (zstd_) {
    write_compressed(records_.bytes());
    records_.clear();
  }
  // A reader holds back the last round, so one that is watching a pipe is sent an empty one too.
  for (int rounds = piped() ? 2 : 1; rounds > 0; --rounds) {
    records_.end_record(records_.begin_record(record::finished_round));
  }
  output_.append(records_.bytes());
  records_.clear();
  // So that perf, too, can read a file that is never finished.
  if (!piped()) {
    output_.overwrite(0, file_header(output_.size() - data_offset_, false));
  }
}

void FileWriter::write_compressed(std::string_view records) {
  std::array<char, max_record_size> record;
  for (size_t start = 0; start < records.size(); start += slice_size) {
    const std::string_view slice = records.substr(start, slice_size);
    ZSTD_inBuffer in{slice.data(), slice.size(), 0};
    ZSTD_outBuffer out{record.data(), record.size(), record_header_size};
    if (const size_t left = ZSTD_compressStream2(zstd_.get(), &out, &in, ZSTD_e_flush); left != 0) {
      throw Error(PHOST_FAILED, std::string("cannot compress: ") + ZSTD_getErrorName(left),
                  "use a lower level with -z");
    }
    const perf_event_header header{record::compressed, 0, static_cast<uint16_t>(out.pos)};
    std::memcpy(record.data(), &header, sizeof header);
    output_.append({record.data(), out.pos});
  }
}

void FileWriter::add_build_id(const BuildIdEntry& entry) {
  if (piped()) {
    records_.append(build_id_record(entry));
  } else {
    header_.build_ids.push_back(entry);
  }
}

void FileWriter::finish() {
  // A data size of zero would mark the file as unfinished.
  if (records_.size() == 0) {
    records_.end_record(records_.begin_record(record::finished_round));
  }
  flush();
  if (piped()) {
    return;
  }
  std::string& build_ids = header_.features[feature::build_id];
  for (const BuildIdEntry& entry : header_.build_ids) {
    build_ids += build_id_record(entry);
  }

  const uint64_t data_end = output_.size();
  ByteWriter table;
  ByteWriter contents;
  for (const auto& [id, bytes] : header_.features) {
    table.u64(data_end + header_.features.size() * section_size + contents.size());
    table.u64(bytes.size());
    contents.append(bytes);
  }
  output_.append(table.bytes() + contents.bytes());
  output_.overwrite(0, file_header(data_end - data_offset_, true));
}

}  // namespace phost::file
