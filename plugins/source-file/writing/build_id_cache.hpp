// The build-id cache, in perf's layout: ROOT/PATH/ID/elf, and a link ROOT/.build-id/I/D to there.
#pragma once

#include <filesystem>

#include "elf-object/locator.hpp"
#include "format/header.hpp"

namespace phost::file {

// Each function throws Error if the cache cannot be changed.
class BuildIdCache {
 public:
  // A hard link is always tried first.
  enum class Copy : uint8_t { always, if_elsewhere };  // the latter: if it is not at its path

  explicit BuildIdCache(const elf::Locator& locator) : root_(locator.cache()) {}

  // The file must have a build-id.
  void add(const elf::File& file, Copy copy) const;
  void add_kernel_symbols(const phost_build_id& id) const;
  [[nodiscard]] bool has(const phost_build_id& id) const;
  [[nodiscard]] std::vector<BuildIdEntry> list() const;
  void remove(const BuildIdEntry& entry) const;

 private:
  [[nodiscard]] std::filesystem::path link_of(const phost_build_id& id) const;
  [[nodiscard]] std::filesystem::path folder_of(std::string_view path,
                                                const phost_build_id& id) const;
  void require_own_root() const;
  // `fill` makes the file at the path that it is given, or returns false to leave the cache alone.
  template <class Fill>
  void store(std::string_view path, const phost_build_id& id, const char* name, Fill fill) const;

  std::filesystem::path root_;
};

}  // namespace phost::file
