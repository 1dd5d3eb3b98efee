// What `evlist`, `buildid-list` and `report --stats` print.
#include <fmt/core.h>

#include <numeric>
#include <set>

#include "elf-object/build_id.hpp"
#include "elf-object/file.hpp"
#include "elf-object/regular_file.hpp"
#include "header_text.hpp"
#include "mapped_objects.hpp"
#include "procfs/kernel_file.hpp"
#include "tools.hpp"

namespace phost::file {
namespace {

// From type 1 and from type 64.
constexpr std::string_view kernel_records =
    "MMAP LOST COMM EXIT THROTTLE UNTHROTTLE FORK READ SAMPLE MMAP2 AUX ITRACE_START LOST_SAMPLES "
    "SWITCH SWITCH_CPU_WIDE NAMESPACES KSYMBOL BPF_EVENT CGROUP TEXT_POKE AUX_OUTPUT_HW_ID "
    "CALLCHAIN_DEFERRED";
constexpr std::string_view perf_records =
    "ATTR EVENT_TYPE TRACING_DATA BUILD_ID FINISHED_ROUND ID_INDEX AUXTRACE_INFO AUXTRACE "
    "AUXTRACE_ERROR THREAD_MAP CPU_MAP STAT_CONFIG STAT STAT_ROUND EVENT_UPDATE TIME_CONV FEATURE "
    "COMPRESSED FINISHED_INIT COMPRESSED2 BPF_METADATA";

void put(phost_lines& out, const std::string& line) { out.put(&out, line.c_str()); }

std::string record_name(uint32_t type) {
  const bool perfs = type >= record::first_of_perf;
  std::string_view names = perfs ? perf_records : kernel_records;
  for (uint32_t skipped = perfs ? record::first_of_perf : 1; skipped < type; ++skipped) {
    procfs::take_until(names, ' ');
  }
  return names.empty() ? fmt::format("TYPE_{}", type) : std::string(procfs::take_until(names, ' '));
}

template <class Visit>
void for_each_event(Recording& recording, Visit visit) {
  for (perf::EventBuffer buffer; !recording.finished(); buffer.clear()) {
    for (const Record& record : recording.next()) {
      recording.decode(record, buffer);
    }
    for (const phost_event* event : buffer.events()) {
      visit(*event);
    }
  }
}

void put_stats(Recording& recording, phost_lines& out) {
  std::unordered_map<const phost_event_type*, uint64_t> samples;
  for_each_event(recording, [&](const phost_event& event) {
    if (event.kind == PHOST_EVENT_SAMPLE) {
      ++samples[static_cast<const phost_sample*>(event.detail)->type];
    }
  });
  const auto row = [](const std::string& name, uint64_t count) {
    return fmt::format("{:>20} events: {:>10}", name, count);
  };
  const RecordReader::Counts& counts = recording.counts();
  const uint64_t total = std::accumulate(counts.begin(), counts.end(), uint64_t{0});
  put(out, "");
  put(out, "Aggregated stats:");
  put(out, row("TOTAL", total));
  for (uint32_t type = 1; type < counts.size(); ++type) {
    if (counts[type] != 0) {
      put(out, fmt::format("{}  ({:4.1f}%)", row(record_name(type), counts[type]),
                           100.0 * static_cast<double>(counts[type]) / static_cast<double>(total)));
    }
  }
  for (const EventType& type : recording.types()) {
    if (samples[&type] != 0) {
      put(out, type.own_name + " stats:");
      put(out, row("SAMPLE", samples[&type]));
    }
  }
}

void put_events(const Recording& recording, bool verbose, phost_lines& out) {
  for (size_t i = 0; i < recording.types().size(); ++i) {
    put(out, recording.types()[i].own_name +
                 (verbose ? ": " + attr_text(recording.header().events[i].attr, ": ") : ""));
  }
}

void put_groups(const Recording& recording, phost_lines& out) {
  const std::deque<EventType>& types = recording.types();
  for (size_t leader = 0, end = 1; leader < types.size(); leader = end++) {
    std::string names = types[leader].own_name;
    for (; end < types.size() && types[end].leader == &types[leader]; ++end) {
      names += "," + types[end].own_name;
    }
    put(out, end - leader > 1 ? "{" + names + "}" : names);
  }
}

void put_own_build_id(const phost_build_id& id, const std::string& owner, phost_lines& out) {
  if (id.length == 0) {
    throw Error(PHOST_BAD_INPUT, owner + " has no build-id", "link it with -Wl,--build-id");
  }
  put(out, elf::to_hex(id));
}

}  // namespace

std::vector<BuildIdEntry> list_build_ids(Recording& recording, bool only_hit) {
  MappedObjects objects(recording.abi());
  for_each_event(recording, [&](const phost_event& event) { objects.apply(event); });
  std::set<std::string> hit;
  for (const MappedObjects::Object* object : objects.hit()) {
    hit.insert(object->entry.path);
  }

  // A header that lists any has those that its writer thought worth listing.
  std::vector<BuildIdEntry> entries = recording.header().build_ids;
  if (entries.empty()) {
    for (const MappedObjects::Object* object : objects.mapped()) {
      entries.push_back(object->entry);
    }
  }
  std::set<std::string> listed;
  std::erase_if(entries, [&](const BuildIdEntry& entry) {
    return entry.id.length == 0 || (only_hit && !hit.contains(entry.path)) ||
           !listed.insert(elf::to_hex(entry.id) + entry.path).second;
  });
  return entries;
}

void put_build_id(phost_lines& out, const BuildIdEntry& entry) {
  put(out, fmt::format("{:40} {}", elf::to_hex(entry.id), entry.path));
}

void describe(const phost_host& host, const std::string& path, uint32_t topic, phost_lines& out) {
  if (topic == PHOST_DESCRIBE_KERNEL_BUILD_ID) {
    put_own_build_id(elf::running_build_id(kernel_name), "the running kernel", out);
    return;
  }
  if (const auto file = elf::File::open(elf::open_regular(path), path);
      file && topic == PHOST_DESCRIBE_BUILD_IDS) {
    put_own_build_id(file->build_id(), path, out);
    return;
  }
  Recording recording(host, path);
  switch (topic) {
    case PHOST_DESCRIBE_HEADER:
      for (const std::string& line : header_lines(recording)) {
        put(out, line);
      }
      break;
    case PHOST_DESCRIBE_STATS:
      put_stats(recording, out);
      break;
    case PHOST_DESCRIBE_EVENTS:
    case PHOST_DESCRIBE_EVENT_ATTRIBUTES:
      put_events(recording, topic == PHOST_DESCRIBE_EVENT_ATTRIBUTES, out);
      break;
    case PHOST_DESCRIBE_EVENT_GROUPS:
      put_groups(recording, out);
      break;
    default:
      for (const BuildIdEntry& entry :
           list_build_ids(recording, topic == PHOST_DESCRIBE_HIT_BUILD_IDS)) {
        put_build_id(out, entry);
      }
  }
  recording.input().throw_if_damaged();
}

}  // namespace phost::file
