#include "header_reader.hpp"

#include <fmt/core.h>

#include "format/extension.hpp"
#include "perf-records/record_decoder.hpp"

namespace phost::file {
namespace {

// The bitmap is an array of longs. Its width matters only on a big-endian machine, where perf
// itself tells the two apart by the host name, which every finished file has.
std::vector<uint32_t> features_in(const Reader& bitmap) {
  const bool narrow = (bitmap.at(0).u64() >> feature::hostname & 1) == 0 &&
                      (bitmap.at(0).u32() >> feature::hostname & 1) != 0;
  const size_t width = narrow ? 4 : 8;
  std::vector<uint32_t> ids;
  for (uint32_t id = 0; id < feature::count; ++id) {
    if ((bitmap.at(id / 8 / width * width).number(width) >> id % (width * 8) & 1) != 0) {
      ids.push_back(id);
    }
  }
  return ids;
}

}  // namespace

HeaderReader::HeaderReader(Input& input, Header& header) : input_(input), header_(header) {
  const std::string start = input.read_up_to(pipe_header_size);
  header.encoding.big_endian = start.starts_with("2ELIFREP");
  Reader reader(as_bytes(start), header.encoding);
  if (reader.u64() != file_magic) {
    throw Error(PHOST_BAD_INPUT,
                input.name() + (start.empty() ? " is empty" : " is not a perf.data recording"),
                "make a recording with `phost record` or `perf record`");
  }
  const uint64_t size = reader.u64();
  header.piped = size == pipe_header_size;
  if (header.piped) {
    return;
  }
  if (size != file_header_size && size != featureless_header_size) {
    throw input.damage(8, "the header's size is wrong");
  }
  if (!input.seekable()) {
    throw Error(PHOST_BAD_INPUT, input.name() + " is a pipe, but the recording is in file mode",
                "name the file with -i, or record with `-o -`");
  }
  read_file_header(size);
}

void HeaderReader::read_file_header(uint64_t size) {
  const std::string bytes = input_.read_up_to(size - pipe_header_size);
  if (input_.position() != size) {
    throw input_.damage(input_.position(), "the file ends inside its header");
  }
  Reader reader(as_bytes(bytes), header_.encoding);
  const uint64_t entry_size = reader.u64();
  const uint64_t events_offset = reader.u64();
  read_events(entry_size, events_offset, reader.u64());
  const uint64_t data_offset = reader.u64();
  const uint64_t data_size = reader.u64();
  reader.skip(section_size);  // event types, long unused
  if (data_offset > input_.size()) {
    throw input_.damage(input_.size(), "the file ends before its records begin");
  }

  const Reader bitmap(reader.rest(), header_.encoding);
  uint64_t data_end = input_.size();
  bool whole = false;
  if (data_size > input_.size() - data_offset) {
    problem_at_end_ = "the file ends before its records do";
  } else if (data_size == 0 || (features_in(bitmap).empty() && read_preamble())) {
    problem_at_end_ = "the recording was not finished";
  } else {
    data_end = data_offset + data_size;
    whole = read_features(bitmap, data_end);
  }
  if (!whole) {
    read_preamble();
  }
  if (header_.features.contains(feature::directory)) {
    throw Error(PHOST_BAD_INPUT, input_.name() + " is one part of a recording in a directory",
                "record again without --threads");
  }
  input_.select(data_offset, data_end);
}

void HeaderReader::read_events(uint64_t entry_size, uint64_t offset, uint64_t size) {
  if (entry_size < PERF_ATTR_SIZE_VER0 + section_size) {
    throw input_.damage(16, "the size of an event is wrong");
  }
  check_limit(size / entry_size, limit::events, "events", 32);
  const std::optional<std::string> table = read_section(offset, size);
  if (!table) {
    throw input_.damage(offset, "the events lie outside the file");
  }
  for (Reader entries(as_bytes(*table), header_.encoding); entries.remaining() >= entry_size;) {
    const Bytes attr = entries.take(entry_size - section_size);
    const uint64_t ids_offset = entries.u64();
    const std::optional<std::string> ids = read_section(ids_offset, entries.u64());
    if (!ids) {
      throw input_.damage(ids_offset, "an event's ids lie outside the file");
    }
    add_event(attr, as_bytes(*ids), offset);
  }
}

void HeaderReader::add_event(Bytes attr, Bytes ids, uint64_t offset) {
  check_limit(header_.events.size() + 1, limit::events, "events", offset);
  check_limit(id_count_ += ids.size() / 8, limit::ids, "event ids", offset);
  EventEntry& event = header_.events.emplace_back();
  event.attr = read_attr(attr, header_.encoding);
  event.stored = as_text(attr);
  for (Reader reader(ids, header_.encoding); reader.remaining() >= 8;) {
    event.ids.push_back(reader.u64());
  }
  if (!event.ids.empty()) {
    events_by_id_[event.ids.front()] = &event;
  }
  if (extension::is_marked(event.attr) && extension::version_of(event.attr) > extension::version) {
    throw Error(PHOST_UNSUPPORTED,
                fmt::format("{} has format version {}, and this phost reads up to {}",
                            input_.name(), extension::version_of(event.attr), extension::version),
                "use a newer phost");
  }
}

bool HeaderReader::read_features(const Reader& bitmap, uint64_t table) {
  bool whole = true;
  for (const uint32_t id : features_in(bitmap)) {
    const std::string entry = input_.read_at(table, section_size).value_or("");
    Reader section(as_bytes(entry), header_.encoding);
    const uint64_t offset = section.u64();
    std::optional<std::string> bytes = read_section(offset, section.u64());
    if (bytes && section.ok()) {
      add_feature(id, std::move(*bytes));
    } else {
      input_.note_damage(std::min(table, input_.size()),
                         fmt::format("header feature {} lies outside the file", id));
      whole = false;
    }
    table += section_size;
  }
  return whole;
}

bool HeaderReader::read_preamble() {
  const std::string start = input_.read_at(file_header_size, 16).value_or("");
  Reader reader(as_bytes(start), header_.encoding);
  if (reader.u64() != extension::preamble_magic) {
    return false;
  }
  const std::string bytes = read_section(file_header_size + 16, reader.u64()).value_or("");
  for (Reader features(as_bytes(bytes), header_.encoding); features.remaining() > 0;) {
    const uint32_t id = features.u32();
    const uint32_t size = features.u32();
    const Bytes feature = features.take(padded(size));
    if (features.ok() && id < feature::count) {
      header_.features.try_emplace(id, as_text(feature.first(size)));
    }
  }
  return true;
}

void HeaderReader::add_feature(uint32_t id, std::string bytes) {
  if (id != feature::build_id) {
    header_.features[id] = std::move(bytes);
    return;
  }
  constexpr size_t shortest = 36;
  for (Reader reader(as_bytes(bytes), header_.encoding); reader.remaining() >= shortest;) {
    Reader ahead = reader;
    const Bytes entry = reader.take(std::max<size_t>(perf::read_header(ahead).size, shortest));
    if (reader.ok()) {
      header_.build_ids.push_back(read_build_id(Reader(entry, header_.encoding)));
    }
  }
}

bool HeaderReader::absorb(Bytes record, uint64_t offset) {
  Reader body(record, header_.encoding);
  switch (perf::read_header(body).type) {
    case record::attr: {
      reserve(record.size(), offset);
      const Bytes attr = body.take(std::max<size_t>(body.at(12).u32(), PERF_ATTR_SIZE_VER0));
      if (!body.ok()) {
        throw input_.damage(offset, "an event is longer than its record");
      }
      add_event(attr, body.rest(), offset);
      return true;
    }
    case record::feature: {
      reserve(record.size(), offset);
      if (const uint64_t id = body.u64(); id < feature::count) {
        // An empty one marks the last feature that its writer knew.
        if (body.remaining() > 0) {
          add_feature(id, std::string(as_text(body.rest())));
        }
      }
      return true;
    }
    case record::build_id:
      reserve(record.size() + sizeof(BuildIdEntry), offset);
      header_.build_ids.push_back(read_build_id(body.at(0)));
      return true;
    case record::event_update: {
      if (body.u64() != update_of_name) {
        return false;
      }
      reserve(record.size(), offset);
      if (const auto found = events_by_id_.find(body.u64()); found != events_by_id_.end()) {
        found->second->name = body.padded_text(body.remaining());
      }
      return true;
    }
    case record::event_type:
      return true;
    default:
      return false;
  }
}

std::optional<std::string> HeaderReader::read_section(uint64_t offset, uint64_t size) {
  if (size > input_.size()) {
    return std::nullopt;
  }
  reserve(size, offset);
  return input_.read_at(offset, size);
}

void HeaderReader::reserve(uint64_t bytes, uint64_t offset) {
  check_limit(reserved_ += bytes, limit::header_bytes, "bytes of header", offset);
}

void HeaderReader::check_limit(uint64_t value, uint64_t most, const char* what,
                               uint64_t offset) const {
  if (value > most) {
    throw input_.damage(offset, fmt::format("it passes the limit of {} {}", most, what));
  }
}

void HeaderReader::check_end() {
  if (problem_at_end_ != nullptr) {
    input_.note_damage(input_.position(), problem_at_end_);
  }
}

}  // namespace phost::file
