#include "locator.hpp"

#include <elfutils/libdwelf.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstdlib>
#include <phost/cxx/plugin.hpp>

#include "build_id.hpp"
#include "fingerprint.hpp"
#include "regular_file.hpp"

namespace phost::elf {
namespace {

std::unique_ptr<File> open_path(const std::string& path, int root_fd = -1) {
  return File::open(open_regular(path, root_fd), path);
}

std::unique_ptr<File> if_build(std::unique_ptr<File> file, const phost_build_id& id) {
  return file && (id.length == 0 || same_build(identity(*file), id)) ? std::move(file) : nullptr;
}

// The kernel maps the whole file, which ends with its section headers.
std::unique_ptr<File> own_vdso() {
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) {
    return nullptr;
  }
  const auto* start = reinterpret_cast<const char*>(header);
  return File::from_image({start, start + header->e_shoff + header->e_shnum * header->e_shentsize},
                          "[vdso]");
}

}  // namespace

Locator::Locator(const phost_host& host)
    : symfs_(setting(host, "symbols.symfs")),
      cache_(setting(host, "buildid.dir")),
      debug_folders_(split_path_list(setting(host, "symbols.debug-dirs"))) {
  debug_folders_.emplace_back("/usr/lib/debug");
  if (cache_.empty()) {
    const char* home = secure_getenv("HOME");
    cache_ = (symfs_.empty() && home != nullptr ? home : symfs_) + "/.debug";
  }
}

std::unique_ptr<File> Locator::open(const phost_object& object, unsigned word_size) const {
  const phost_build_id id = identity(object);
  const bool vdso = object.kind == PHOST_OBJECT_VDSO;
  if (!vdso && object.kind != PHOST_OBJECT_FILE) {
    return nullptr;
  }
  const std::string path = original_path(object);
  if (auto file = if_build(File::borrow(object.fd, path), id)) {
    const bool overwritten = object.modified_ns != 0 && object.modified_ns != file->modified_ns();
    return id.length == 0 && overwritten ? nullptr : std::move(file);
  }
  if (auto file = open_cached(id, vdso ? "/vdso" : "/elf")) {
    return file;
  }
  if (vdso) {
    const bool ours = (object.flags & PHOST_OBJECT_LIVE) != 0 && word_size == sizeof(void*);
    return ours || id.length != 0 ? if_build(own_vdso(), id) : nullptr;
  }
  // What --symfs supplies may be the same program with its symbols.
  if (object.fingerprint != 0 && !symfs_.empty()) {
    if (auto file = open_path(symfs_ + path);
        file && same_code(fingerprint(*file), object.fingerprint)) {
      return file;
    }
  }
  if (id.length != 0) {
    return open_build(object, path, id);
  }
  // Nothing could tell a stranger from the file itself, so only its own place will do. A deleted
  // file has none, and the host leaves a live one unopened only if it is no longer there.
  if (path != object.path || (object.flags & PHOST_OBJECT_LIVE) != 0) {
    return nullptr;
  }
  return object.root_fd >= 0 ? open_path(path, object.root_fd) : open_path(symfs_ + path);
}

std::unique_ptr<File> Locator::open_debug(const phost_object& object, const File& file) const {
  std::unique_ptr<File> debug = open_debug(object, file.build_id());
  return debug ? std::move(debug) : open_linked(object, file);
}

std::unique_ptr<File> Locator::open_debug(const phost_object& object,
                                          const phost_build_id& id) const {
  if (id.length == 0) {
    return nullptr;
  }
  for (const std::string& folder : debug_folders_) {
    if (auto debug = open_build(object, folder + build_id_link(id) + ".debug", id)) {
      return debug;
    }
  }
  return open_cached(id, "/debug");
}

std::unique_ptr<File> Locator::open_linked(const phost_object& object, const File& file) const {
  GElf_Word expected = 0;
  const char* name = dwelf_elf_gnu_debuglink(file.elf(), &expected);
  if (name == nullptr) {
    return nullptr;
  }
  const std::string folder = folder_of(original_path(object));
  std::vector<std::string> places = {folder, folder + ".debug/"};
  for (const std::string& debug_folder : debug_folders_) {
    places.push_back(debug_folder + folder);
    if (folder.starts_with("/usr/")) {  // packaged as /lib or /bin, which are now links into /usr
      places.push_back(debug_folder + folder.substr(4));
    }
  }
  for (const std::string& place : places) {
    for (std::unique_ptr<File>& debug : open_each(object, place + name)) {
      // A link may name the stripped file itself, which has the same build-id.
      if (debug->section(".gnu_debuglink") != nullptr && debug->size() == file.size()) {
        continue;
      }
      const bool identified = file.build_id().length != 0 && debug->build_id().length != 0;
      if (identified ? same_build(file.build_id(), debug->build_id())
                     : checksum(*debug, 0, debug->size()) == expected) {
        return std::move(debug);
      }
    }
  }
  return nullptr;
}

std::vector<std::unique_ptr<File>> Locator::open_each(const phost_object& object,
                                                      const std::string& path) const {
  std::vector<std::unique_ptr<File>> files;
  if (object.root_fd >= 0) {
    files.push_back(open_path(path, object.root_fd));
  }
  if (!symfs_.empty()) {
    files.push_back(open_path(symfs_ + path));
  }
  files.push_back(open_path(path));
  std::erase(files, nullptr);
  return files;
}

std::unique_ptr<File> Locator::open_build(const phost_object& object, const std::string& path,
                                          const phost_build_id& id) const {
  for (std::unique_ptr<File>& file : open_each(object, path)) {
    if (same_build(identity(*file), id)) {
      return std::move(file);
    }
  }
  return nullptr;
}

std::string Locator::cache_folder(const phost_build_id& id) const {
  return cache_ + build_id_link(id);
}

std::unique_ptr<File> Locator::open_cached(const phost_build_id& id, const char* name) const {
  return id.length != 0 ? if_build(open_path(cache_folder(id) + name), id) : nullptr;
}

std::string original_path(const phost_object& object) {
  constexpr std::string_view mark = " (deleted)";
  std::string_view path = object.path;
  if (path.ends_with(mark)) {
    path.remove_suffix(mark.size());
  }
  return std::string(path);
}

std::string folder_of(std::string_view path) {
  return std::string(path.substr(0, path.rfind('/') + 1));
}

std::vector<std::string> split_path_list(std::string_view list) {
  std::vector<std::string> parts;
  while (!list.empty()) {
    const std::string_view part = list.substr(0, list.find(':'));
    if (!part.empty()) {
      parts.emplace_back(part);
    }
    list.remove_prefix(std::min(list.size(), part.size() + 1));
  }
  return parts;
}

}  // namespace phost::elf
