// Finding the files that stand for an object.
#pragma once

#include <phost/plugin.h>

#include "file.hpp"

namespace phost::elf {

// No function here returns a file of another build than the one asked for, and none uses the
// network. Each returns null if it finds nothing.
class Locator {
 public:
  // Reads the settings "buildid.dir", "symbols.symfs" and "symbols.debug-dirs".
  explicit Locator(const phost_host& host);

  // The object's descriptor, else its copy in the build-id cache, else its path. A live vdso is
  // phost's own if the process has phost's `word_size`, in bytes.
  [[nodiscard]] std::unique_ptr<File> open(const phost_object& object, unsigned word_size) const;

  // The separate debug file of what open() returned, by build-id and then by .gnu_debuglink.
  [[nodiscard]] std::unique_ptr<File> open_debug(const phost_object& object,
                                                 const File& file) const;
  [[nodiscard]] std::unique_ptr<File> open_debug(const phost_object& object,
                                                 const phost_build_id& id) const;

  // Every ELF file at a path: in the object's root, under symfs and in phost's own root. The
  // caller must check which is the right one.
  [[nodiscard]] std::vector<std::unique_ptr<File>> open_each(const phost_object& object,
                                                             const std::string& path) const;
  // The one among them that has a build-id.
  [[nodiscard]] std::unique_ptr<File> open_build(const phost_object& object,
                                                 const std::string& path,
                                                 const phost_build_id& id) const;

  // A build's folder in the build-id cache, whether or not it exists.
  [[nodiscard]] std::string cache_folder(const phost_build_id& id) const;
  [[nodiscard]] const std::string& cache() const { return cache_; }
  [[nodiscard]] const std::string& symfs() const { return symfs_; }
  [[nodiscard]] const std::vector<std::string>& debug_folders() const { return debug_folders_; }

 private:
  [[nodiscard]] std::unique_ptr<File> open_cached(const phost_build_id& id, const char* name) const;
  [[nodiscard]] std::unique_ptr<File> open_linked(const phost_object& object,
                                                  const File& file) const;

  std::string symfs_;
  std::string cache_;
  std::vector<std::string> debug_folders_;
};

// An object's path without the " (deleted)" that the kernel appends.
std::string original_path(const phost_object& object);

// Up to and including the last slash.
std::string folder_of(std::string_view path);

// The non-empty parts of "a:b:c".
std::vector<std::string> split_path_list(std::string_view list);

}  // namespace phost::elf
