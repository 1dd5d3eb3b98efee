// From a definition to events in the kernel's terms.
#pragma once

#include "subjects/subject.hpp"

namespace phost::probe {

// The sites that report under one name, each with the same fields.
struct Event {
  struct Probe {
    std::string anchor;  // a file, or a kernel symbol
    uint64_t offset;
    uint64_t semaphore;
    std::string fetches;  // each after a space
  };

  std::string group;
  std::string name;
  bool in_kernel;
  bool at_return;
  std::vector<Probe> probes;

  // What uprobe_events or kprobe_events takes.
  [[nodiscard]] std::string command(const Probe& probe) const;
};

enum class Use : uint8_t {
  shown,   // perhaps for another kernel
  kept,    // an event for each function, unless the definition names the event
  one_run  // one event
};

std::vector<Event> resolve(const Context& context, const Definition& definition, Use use);

}  // namespace phost::probe
