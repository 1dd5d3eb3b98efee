#include "header.hpp"

#include <algorithm>
#include <unordered_map>

#include "byte_writer.hpp"
#include "procfs/kernel_file.hpp"

namespace phost::file {
namespace {

constexpr uint16_t build_id_has_size = 1 << 15;
constexpr size_t build_id_room = 20;

uint64_t reversed_bits(uint64_t value) {
  uint64_t result = 0;
  for (int bit = 0; bit < 64; ++bit) {
    result = result << 1 | (value >> bit & 1);
  }
  return result;
}

uint32_t branches_among_caps(Reader& caps) {
  uint32_t branches = 0;
  for (uint32_t count = caps.u32(); count > 0 && caps.ok(); --count) {
    const std::string_view name = read_counted(caps);
    const std::string_view value = read_counted(caps);
    if (name == "branches") {
      branches = procfs::leading_number<uint32_t>(value);
    }
  }
  return branches;
}

}  // namespace

Reader Header::feature(uint32_t id) const {
  const auto found = features.find(id);
  return Reader(found != features.end() ? as_bytes(found->second) : Bytes(), encoding);
}

std::string_view Header::feature_text(uint32_t id) const {
  Reader reader = feature(id);
  return read_counted(reader);
}

void swap_fields(std::span<uint8_t> bytes, std::string_view widths) {
  for (const char digit : widths) {
    const size_t width = digit - '0';
    if (width > bytes.size()) {
      return;
    }
    std::reverse(bytes.data(), bytes.data() + width);
    bytes = bytes.subspan(width);
  }
}

perf_event_attr read_attr(Bytes stored, Encoding encoding) {
  perf_event_attr attr{};
  const std::span<uint8_t> bytes(reinterpret_cast<uint8_t*>(&attr), sizeof attr);
  std::copy_n(stored.begin(), std::min(stored.size(), bytes.size()), bytes.begin());
  if (const Reader reader(stored, encoding); reader.swapped()) {
    swap_fields(bytes, "44888884488884484224488");
    // Compilers of the two byte orders fill bit fields from opposite ends.
    constexpr size_t flags_offset = offsetof(perf_event_attr, read_format) + 8;
    const uint64_t flags = reversed_bits(reader.at(flags_offset).u64());
    std::memcpy(&bytes[flags_offset], &flags, sizeof flags);
    attr.precise_ip = (attr.precise_ip >> 1 | attr.precise_ip << 1) & 3;
  }
  return attr;
}

BuildIdEntry read_build_id(Reader record) {
  BuildIdEntry entry{};
  record.skip(4);
  const uint16_t misc = record.u16();
  record.skip(2 + 4);  // its size, and the machine's pid
  entry.cpu_mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
  std::ranges::copy(record.take(build_id_room), entry.id.bytes);
  const size_t length = record.u8();
  entry.id.length =
      (misc & build_id_has_size) != 0 ? std::min(length, build_id_room) : build_id_room;
  record.skip(3);
  entry.path = record.padded_text(record.remaining());
  return entry;
}

std::string build_id_record(const BuildIdEntry& entry) {
  constexpr int32_t host_machine = -1;
  ByteWriter out;
  out.begin_record(record::build_id, entry.cpu_mode | build_id_has_size);
  out.put(host_machine);
  out.array(entry.id.bytes, build_id_room);
  out.u8(std::min<size_t>(entry.id.length, build_id_room));
  out.zeros(3);
  out.terminated(std::string_view(entry.path).substr(0, max_record_size / 2));
  out.end_record(0);
  return out.bytes();
}

std::string_view build_id_name(std::string_view path, uint64_t start, const phost_abi* abi) {
  if (path == "[vdso]" && start <= UINT32_MAX && abi != nullptr && abi->compat != nullptr) {
    return compat_vdso_name;
  }
  return path.starts_with(kernel_name) ? kernel_name : path;
}

void read_event_names(Header& header) {
  std::unordered_map<uint64_t, EventEntry*> by_id;
  for (EventEntry& event : header.events) {
    if (!event.ids.empty()) {
      by_id[event.ids.front()] = &event;
    }
  }
  Reader reader = header.feature(feature::event_descriptions);
  const size_t count = std::min<size_t>(reader.u32(), header.events.size());
  const uint32_t attr_size = reader.u32();
  for (size_t i = 0; i < count && reader.ok(); ++i) {
    reader.skip(attr_size);
    const uint64_t id_count = reader.u32();
    const std::string_view name = read_counted(reader);
    const auto found = by_id.find(Reader(reader.take(id_count * 8), header.encoding).u64());
    EventEntry& event = found != by_id.end() ? *found->second : header.events[i];
    if (event.name.empty()) {
      event.name = name;
    }
  }
}

std::string event_descriptions(const Header& header) {
  ByteWriter out;
  out.u32(header.events.size());
  out.u32(header.events.front().stored.size());
  for (const EventEntry& event : header.events) {
    out.append(event.stored);
    out.u32(event.ids.size());
    out.counted(event.name);
    out.array(event.ids.data(), event.ids.size());
  }
  return out.bytes();
}

std::vector<int32_t> read_leaders(const Header& header) {
  std::vector<int32_t> leaders(header.events.size(), -1);
  Reader reader = header.feature(feature::groups);
  for (uint32_t count = reader.u32(); count > 0 && reader.ok(); --count) {
    read_counted(reader);
    const size_t leader = reader.u32();
    const size_t end = std::min(leader + reader.u32(), leaders.size());
    for (size_t member = leader + 1; member < end && leaders[member] < 0; ++member) {
      leaders[member] = static_cast<int32_t>(leader);
    }
  }
  return leaders;
}

uint32_t read_branch_capacity(const Header& header) {
  Reader caps = header.feature(feature::cpu_pmu_caps);
  uint32_t capacity = branches_among_caps(caps);
  Reader pmus = header.feature(feature::pmu_caps);
  for (uint32_t count = pmus.u32(); count > 0 && capacity == 0 && pmus.ok(); --count) {
    capacity = branches_among_caps(pmus);
    read_counted(pmus);
  }
  return capacity;
}

}  // namespace phost::file
