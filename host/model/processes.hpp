// The threads and mappings of traced processes, as of the event being handled.
#pragma once

#include <phost/draft/event.h>
#include <phost/stack.h>

#include <array>
#include <deque>
#include <memory>
#include <unordered_map>

#include "model/address_space.hpp"
#include "model/objects.hpp"

namespace phost {

class Processes {
 public:
  explicit Processes(bool live) : objects_(live) {}

  // Follows a MAPPING, COMM, EXEC, FORK or GONE event. Returns a mapping's object, or null.
  const phost_object* apply(const phost_event& event);

  // Padded with NULs, and empty if it is not known.
  const char* comm(const phost_event& event) { return thread(event.pid, event.tid).comm.data(); }
  const phost_address_space& space(const phost_event& event) {
    return thread(event.pid, event.tid).process->space.view();
  }
  // Whether nothing yet shows that the process's last exec has started its program.
  bool& may_be_in_exec(const phost_event& event) {
    return thread(event.pid, event.tid).process->may_be_in_exec;
  }
  phost_frame kernel_frame(uint64_t address, uint32_t flags);
  // For an address that may be the kernel's or the process's.
  phost_frame any_frame(const phost_event& event, uint64_t address);
  [[nodiscard]] const Objects& objects() const { return objects_; }

 private:
  struct Process {
    int32_t pid = 0;
    AddressSpace space;
    const phost_object* generated = nullptr;
    bool may_be_in_exec = false;
  };
  struct Thread {
    std::shared_ptr<Process> process;
    std::array<char, sizeof(phost_event::comm)> comm{};
    bool gone = false;
  };

  Thread& thread(int32_t pid, int32_t tid);
  const phost_object* map(const phost_event& event);
  void fork(const phost_event& event);
  void retire(const phost_event& event);

  Objects objects_;
  AddressSpace kernel_;
  std::unordered_map<int32_t, Thread> threads_;
  std::deque<int32_t> retired_;
};

}  // namespace phost
