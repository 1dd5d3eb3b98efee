// What `buildid-cache` does.
#include "elf-object/build_id.hpp"
#include "elf-object/fingerprint.hpp"
#include "elf-object/regular_file.hpp"
#include "tools.hpp"
#include "writing/build_id_cache.hpp"

namespace phost::file {
namespace {

// The cache files a build under the path that a process would map it by.
std::string real_path(const std::string& path) {
  return path.starts_with('[')
             ? path
             : std::filesystem::weakly_canonical(std::filesystem::absolute(path)).string();
}

std::unique_ptr<elf::File> open_elf(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) {
    throw os_error("cannot read " + path);
  }
  std::unique_ptr<elf::File> file = elf::File::open(elf::open_regular(path), real_path(path));
  if (!file) {
    throw Error(PHOST_BAD_INPUT, path + " is not an ELF file", "name a program or a library");
  }
  return file;
}

template <class Predicate>
size_t remove_where(const BuildIdCache& cache, const Predicate& matches) {
  size_t removed = 0;
  for (const BuildIdEntry& entry : cache.list()) {
    if (matches(entry)) {
      cache.remove(entry);
      ++removed;
    }
  }
  return removed;
}

}  // namespace

void work_on_cache(const phost_host& host, uint32_t action, const std::string& path,
                   phost_lines& out) {
  const BuildIdCache cache{elf::Locator(host)};
  switch (action) {
    case PHOST_CACHE_ADD:
      cache.add(*open_elf(path));
      break;
    case PHOST_CACHE_REMOVE: {
      const phost_build_id id = elf::identity(*open_elf(path));
      if (remove_where(cache, [&](const auto& each) { return elf::same_build(each.id, id); }) ==
          0) {
        throw Error(PHOST_BAD_INPUT, path + " is not in the build-id cache",
                    "`phost buildid-cache --list` shows what is");
      }
      break;
    }
    case PHOST_CACHE_PURGE:
      remove_where(cache,
                   [origin = real_path(path)](const auto& each) { return each.path == origin; });
      break;
    case PHOST_CACHE_PURGE_ALL:
      remove_where(cache, [](const auto&) { return true; });
      break;
    case PHOST_CACHE_MISSING: {
      Recording recording(host, path);
      for (const BuildIdEntry& entry : list_build_ids(recording, false)) {
        if (!cache.has(entry.id)) {
          put_build_id(out, entry);
        }
      }
      recording.input().throw_if_damaged();
      break;
    }
    default:
      for (const BuildIdEntry& entry : cache.list()) {
        put_build_id(out, entry);
      }
  }
}

}  // namespace phost::file
