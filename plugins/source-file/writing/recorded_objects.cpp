#include "recorded_objects.hpp"

#include <set>

#include "elf-object/build_id.hpp"
#include "elf-object/fingerprint.hpp"
#include "elf-object/generated_files.hpp"

namespace phost::file {

std::string_view RecordedObjects::name_of(const Entry& entry) const {
  return build_id_name(entry.object->path, entry.start, &abi_);
}

std::unique_ptr<elf::File> RecordedObjects::open(const Entry& entry) const {
  return locator_.open(*entry.object, name_of(entry) == compat_vdso_name ? 4 : abi_.word_size);
}

const phost_build_id& RecordedObjects::identify(const phost_object& object, uint64_t start) {
  Entry& entry = entry_of(object);
  if (entry.id) {
    return *entry.id;
  }
  entry.start = start;
  if (object.build_id.length != 0) {
    return entry.id.emplace(object.build_id);
  }
  if (object.kind == PHOST_OBJECT_KERNEL) {
    return entry.id.emplace(elf::running_build_id(name_of(entry)));
  }
  const std::unique_ptr<elf::File> file = open(entry);
  if (file && object.kind == PHOST_OBJECT_FILE && file->build_id().length == 0) {
    entry.fingerprint = elf::fingerprint(*file);
  }
  return entry.id.emplace(file ? file->build_id() : phost_build_id{});
}

void RecordedObjects::list_hits(FileWriter& file) {
  std::set<std::string> listed;
  for (const Entry& entry : entries_) {
    if (!entry.hit || identify(*entry.object, entry.start).length == 0) {
      continue;
    }
    const bool kernel = entry.object->kind == PHOST_OBJECT_KERNEL;
    const BuildIdEntry item{std::string(name_of(entry)), identify(*entry.object, entry.start),
                            kernel ? kernel_mode : user_mode};
    if (listed.insert(elf::to_hex(item.id) + item.path).second) {
      file.add_build_id(item);
    }
  }
}

// A later run cannot enter the process's container, and does not know who its user was.
void RecordedObjects::cache_listings(const BuildIdCache& cache, const phost_object& object) const {
  const bool within_reach =
      object.root_fd < 0 && object.namespace_pid == object.pid && object.uid == geteuid();
  if (within_reach || (object.flags & PHOST_OBJECT_LIVE) == 0) {
    return;
  }
  for (const elf::Listing kind : {elf::Listing::perf_map, elf::Listing::jitdump}) {
    if (const Descriptor file = elf::open_listing(host_, locator_, object, kind)) {
      cache.keep_listing(file, elf::cached_listing_path(locator_, object, kind), host_);
    }
  }
}

void RecordedObjects::cache_hits() {
  const BuildIdCache cache(locator_);
  for (const Entry& entry : entries_) {
    if (!entry.hit) {
      continue;
    }
    if (entry.object->kind == PHOST_OBJECT_ANONYMOUS) {
      cache_listings(cache, *entry.object);
    } else if (!entry.id || (entry.id->length == 0 && entry.fingerprint == 0)) {
      continue;
    } else if (name_of(entry) == kernel_name) {
      cache.keep_kernel_symbols(*entry.id, host_);
    } else if (const std::unique_ptr<elf::File> file = open(entry)) {
      cache.keep(*file, entry.id->length != 0 ? *entry.id : elf::stand_in(entry.fingerprint),
                 host_);
    }
  }
}

}  // namespace phost::file
