// Which objects a recording maps, and which of them its samples touch.
#pragma once

#include <phost/draft/event.h>

#include <unordered_map>

#include "format/header.hpp"

namespace phost::file {

class MappedObjects {
 public:
  struct Object {
    BuildIdEntry entry;  // with the id that its mapping gives, if any
    bool hit = false;
  };

  // `abi` is the kernel's, or null.
  explicit MappedObjects(const phost_abi* abi) : abi_(abi) {}

  // Takes events in order of time. Returns the object of a mapping, if that can have a build-id.
  Object* apply(const phost_event& event);

  // In the order in which they were first mapped, and first hit.
  [[nodiscard]] const std::vector<Object*>& mapped() const { return mapped_; }
  [[nodiscard]] const std::vector<Object*>& hit() const { return hit_; }

 private:
  struct Range {
    uint64_t start;
    Object* object;
  };
  struct Process {
    std::map<uint64_t, Range> by_end;
    int32_t other_threads = 0;
  };

  Object* map(const phost_event& event);
  void touch(const phost_event& event);
  void touch(const Process& process, uint64_t address);
  void mark(Object* object);

  const phost_abi* abi_;
  std::map<std::string, Object> objects_;
  std::vector<Object*> mapped_;
  std::vector<Object*> hit_;
  std::unordered_map<int32_t, Process> processes_;
  Process kernel_;
};

}  // namespace phost::file
