// The code objects that traced processes map.
#pragma once

#include <phost/draft/event.h>

#include <deque>
#include <phost/cxx/descriptor.hpp>
#include <string>
#include <unordered_map>

#include "model/process_files.hpp"

namespace phost {

// Objects never move or change, so the output thread can follow a frame's pointer without a lock.
class Objects {
 public:
  // Live objects are opened at once, through the process's own view, because the file can be
  // deleted, replaced or out of reach by the time that a frame needs a name.
  explicit Objects(bool live) : live_(live) {}

  // For a MAPPING event whose path is not that of generated code.
  const phost_object* mapped(const phost_event& event);
  // For the generated code of a process.
  const phost_object* generated(int32_t pid, int32_t namespace_pid, const phost_object* jitdump);
  // For kernel addresses that no mapping covers.
  const phost_object* kernel();

  [[nodiscard]] bool ran_short_of_descriptors() const { return files_.ran_short(); }

  static bool is_generated(std::string_view path);
  static bool is_jitdump(std::string_view path);

 private:
  struct Object : phost_object {
    std::string name;
    Descriptor file;
  };

  Object& add(uint32_t kind, std::string path);

  bool live_;
  ProcessFiles files_;
  std::deque<Object> objects_;
  std::unordered_map<std::string, const Object*> by_identity_;
  const phost_object* kernel_ = nullptr;
};

}  // namespace phost
