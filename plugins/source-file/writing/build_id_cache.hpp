// The build-id cache, in perf's layout: ROOT/PATH/ID/elf, and a link ROOT/.build-id/I/D to there.
#pragma once

#include <filesystem>

#include "elf-object/fingerprint.hpp"
#include "elf-object/locator.hpp"
#include "format/header.hpp"

namespace phost::file {

class BuildIdCache {
 public:
  explicit BuildIdCache(const elf::Locator& locator) : root_(locator.cache()) {}

  // Links or else copies a file that has a build-id. Throws if it cannot.
  void add(const elf::File& file) const { add(file, elf::identity(file), true); }
  // For a recording, which is whole without the cache: a failure is only noted, and a file is
  // copied only if it is not at its path.
  void keep(const elf::File& file, const phost_build_id& id, const phost_host& host) const;
  void keep_kernel_symbols(const phost_build_id& id, const phost_host& host) const;
  // Copies a perf map or a jitdump to its elf::cached_listing_path.
  void keep_listing(const Descriptor& file, const std::filesystem::path& to,
                    const phost_host& host) const;

  [[nodiscard]] bool has(const phost_build_id& id) const;
  [[nodiscard]] std::vector<BuildIdEntry> list() const;
  void remove(const BuildIdEntry& entry) const;

 private:
  void add(const elf::File& file, const phost_build_id& id, bool always) const;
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
