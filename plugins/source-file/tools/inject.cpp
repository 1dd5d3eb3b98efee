// Copying a recording record by record, so that fields which phost has no use for survive.
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <set>

#include "elf-object/build_id.hpp"
#include "mapped_objects.hpp"
#include "tools.hpp"
#include "writing/build_id_cache.hpp"
#include "writing/file_writer.hpp"

namespace phost::file {
namespace {

void refuse_aux_data(Recording& recording) {
  constexpr uint32_t auxtrace_info = 70;
  if (recording.counts()[auxtrace_info] != 0) {
    throw Error(PHOST_UNSUPPORTED, recording.input().name() + " holds a hardware trace",
                "use `perf inject`");
  }
}

Header header_of(Recording& recording) {
  Header header = recording.header();
  if (header.encoding.big_endian != Encoding{}.big_endian) {
    throw Error(PHOST_UNSUPPORTED, recording.input().name() + " has the other byte order",
                "run `inject` on the machine that made it, which has its files");
  }
  for (size_t i = 0; i < header.events.size(); ++i) {
    header.events[i].name = recording.types()[i].own_name;
  }
  return header;
}

class Injector {
 public:
  Injector(const phost_host& host, const std::string& input, const std::string& output,
           uint32_t what)
      : host_(host),
        recording_(host, input),
        file_(output, header_of(recording_), 0),
        locator_(host),
        objects_(recording_.abi()),
        what_(what),
        event_count_(recording_.header().events.size()) {
    for (const BuildIdEntry& entry : recording_.header().build_ids) {
      known_.emplace(entry.path, entry.id);
      listed_.insert(elf::to_hex(entry.id) + entry.path);
    }
    copied_ids_ = recording_.header().build_ids.size();
  }

  void run() {
    constexpr int idle_ms = 100;
    while (!recording_.finished()) {
      const std::span<const Record> records = recording_.next(idle_ms);
      refuse_aux_data(recording_);
      if (recording_.header().events.size() != event_count_) {
        throw Error(PHOST_UNSUPPORTED, "the recording adds events after its first sample",
                    "use `perf inject`");
      }
      copy_late_build_ids();
      for (const Record& record : records) {
        copy(record);
      }
      if (records.empty()) {
        file_.flush();
      }
    }
    file_.finish();
    recording_.input().throw_if_damaged();
  }

 private:
  void copy(const Record& record) {
    MappedObjects::Object* mapped = nullptr;
    if (what_ != PHOST_INJECT_NOTHING) {
      buffer_.clear();
      recording_.decode(record, buffer_);
      for (const phost_event* event : buffer_.events()) {
        mapped = objects_.apply(*event);
      }
      const auto& wanted = what_ == PHOST_INJECT_ALL_BUILD_IDS ? objects_.mapped() : objects_.hit();
      for (; handled_ < wanted.size(); ++handled_) {
        list(identified(wanted[handled_]->entry));
      }
    }
    ByteWriter& out = file_.records();
    const size_t start = out.size();
    out.append(record.bytes());
    out.end_record(start);
    if (mapped != nullptr && record.type == PERF_RECORD_MMAP2 && file_.piped()) {
      stamp(out, start, identified(mapped->entry).id);
    }
    file_.flush_if_full();
  }

  // The reader of a pipe has acted on a mapping before it learns that the mapping was hit.
  static void stamp(ByteWriter& out, size_t start, const phost_build_id& id) {
    constexpr size_t misc_at = 4;
    constexpr size_t identity_at = 40;
    if (id.length == 0) {
      return;
    }
    std::array<uint8_t, 24> identity{id.length};
    std::copy_n(id.bytes, identity.size() - 4, &identity[4]);
    const uint16_t misc = Reader(as_bytes(out.bytes())).at(start + misc_at).u16();
    out.patch<uint16_t>(start + misc_at, misc | PERF_RECORD_MISC_MMAP_BUILD_ID);
    out.patch(start + identity_at, identity);
  }

  BuildIdEntry identified(BuildIdEntry entry) {
    if (entry.id.length == 0) {
      const auto [known, added] = known_.try_emplace(entry.path);
      entry.id = added ? known->second = read_from_machine(entry) : known->second;
    }
    return entry;
  }

  [[nodiscard]] phost_build_id read_from_machine(const BuildIdEntry& entry) const {
    utsname system{};
    uname(&system);
    const std::string_view release = recording_.header().feature_text(feature::os_release);
    const bool same_kernel = release.empty() || release == system.release;
    if (entry.cpu_mode == kernel_mode) {
      return same_kernel ? elf::running_build_id(entry.path) : phost_build_id{};
    }
    const std::unique_ptr<elf::File> file = open(entry, same_kernel);
    return file ? file->build_id() : phost_build_id{};
  }

  [[nodiscard]] std::unique_ptr<elf::File> open(const BuildIdEntry& entry, bool same_kernel) const {
    const bool vdso = entry.path == "[vdso]";
    const phost_object object{.size = sizeof object,
                              .kind = vdso ? PHOST_OBJECT_VDSO : PHOST_OBJECT_FILE,
                              .flags = vdso && same_kernel ? uint32_t{PHOST_OBJECT_LIVE} : 0,
                              .path = entry.path.c_str(),
                              .build_id = entry.id,
                              .fd = -1,
                              .root_fd = -1};
    return locator_.open(object, sizeof(void*));
  }

  void list(const BuildIdEntry& entry) {
    if (entry.id.length != 0 && listed_.insert(elf::to_hex(entry.id) + entry.path).second) {
      file_.add_build_id(entry);
      // Once the vdso has a build-id, perf looks for it only in the cache.
      if (const std::unique_ptr<elf::File> file = open(entry, false)) {
        BuildIdCache(locator_).keep(*file, elf::identity(*file), host_);
      }
    }
  }

  void copy_late_build_ids() {
    const std::vector<BuildIdEntry>& entries = recording_.header().build_ids;
    for (; copied_ids_ < entries.size(); ++copied_ids_) {
      known_[entries[copied_ids_].path] = entries[copied_ids_].id;
      list(entries[copied_ids_]);
    }
  }

  const phost_host& host_;
  Recording recording_;
  FileWriter file_;
  elf::Locator locator_;
  MappedObjects objects_;
  perf::EventBuffer buffer_;
  uint32_t what_;
  size_t event_count_;
  std::map<std::string, phost_build_id> known_;
  std::set<std::string> listed_;
  size_t handled_ = 0;
  size_t copied_ids_ = 0;
};

}  // namespace

void inject(const phost_host& host, const std::string& input, const std::string& output,
            uint32_t what) {
  Injector(host, input, output, what).run();
}

}  // namespace phost::file
