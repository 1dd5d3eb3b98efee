// tracefs's kprobe_events and uprobe_events, in which the kernel keeps probes for every tool.
#pragma once

#include "events/event.hpp"

namespace phost::probe {

// One line of either file.
struct KeptProbe {
  std::string group;
  std::string name;
  bool at_return;
  std::string anchor;
  uint64_t offset;
  std::vector<std::string> fields;
};

class EventFile {
 public:
  // Throws unless this kernel and this user can have such probes.
  explicit EventFile(bool of_kernel);

  // Empty if the file is missing or closed to this user.
  static std::vector<KeptProbe> list(bool of_kernel);

  // Adds every probe or none. But the kernel forbids probes in some of its own code, so there it
  // is enough that one is added, and the refusals of the others are returned.
  std::vector<std::string> add(const Event& event) const;
  // Returns 0 or an errno. EBUSY means that someone still used the event after `patience_ms`:
  // phost closes its perf events in the background, so they outlast a run a little.
  [[nodiscard]] int remove(const std::string& group, const std::string& name,
                           int patience_ms = 0) const;

  [[nodiscard]] int fd() const { return file_.get(); }

 private:
  Descriptor file_;
};

}  // namespace phost::probe
