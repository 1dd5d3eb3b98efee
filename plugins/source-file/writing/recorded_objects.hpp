// The build-ids of the objects in a recording that is being made.
#pragma once

#include <phost/stack.h>

#include "build_id_cache.hpp"
#include "file_writer.hpp"

namespace phost::file {

class RecordedObjects {
 public:
  RecordedObjects(const phost_host& host, const phost_abi& abi)
      : host_(host), abi_(abi), locator_(host) {}

  // Call it for each mapping. The id's length is 0 if the object has none.
  const phost_build_id& identify(const phost_object& object, uint64_t start);
  // Of an identified file that has no build-id, or else 0.
  uint64_t fingerprint(const phost_object& object) { return entry_of(object).fingerprint; }

  void note_hits(std::span<const phost_frame> frames) {
    for (const phost_frame& frame : frames) {
      if (frame.object != nullptr) {
        entry_of(*frame.object).hit = true;
      }
    }
  }

  // Lists the objects that were hit in the file, and keeps them in the build-id cache.
  void list_hits(FileWriter& file);
  void cache_hits();

 private:
  struct Entry {
    const phost_object* object = nullptr;
    uint64_t start = UINT64_MAX;  // of a mapping
    std::optional<phost_build_id> id;
    uint64_t fingerprint = 0;
    bool hit = false;
  };

  Entry& entry_of(const phost_object& object) {
    if (object.index >= entries_.size()) {
      entries_.resize(object.index + 1);
    }
    entries_[object.index].object = &object;
    return entries_[object.index];
  }
  [[nodiscard]] std::string_view name_of(const Entry& entry) const;
  [[nodiscard]] std::unique_ptr<elf::File> open(const Entry& entry) const;
  void cache_listings(const BuildIdCache& cache, const phost_object& object) const;

  const phost_host& host_;
  const phost_abi& abi_;
  elf::Locator locator_;
  std::vector<Entry> entries_;
};

}  // namespace phost::file
