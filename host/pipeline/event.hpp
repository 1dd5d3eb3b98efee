// An event after unwinding, and what consumes such events.
#pragma once

#include <phost/draft/event.h>
#include <phost/stack.h>

#include <cstring>
#include <span>
#include <string_view>

namespace phost {

// `comm` and `abi` are filled in where they are known. `stack` is null unless the sample has branch
// records or raw stacks are kept.
struct Event : phost_event {
  // Kernel frames, then user frames, innermost first. A sample without a stack has the one frame of
  // its ip. A MAPPING has one frame that names its object, if it is executable.
  std::span<const phost_frame> frames;
  // The source and the target of each branch record, if StackOptions asks for them.
  std::span<const phost_frame> branch_frames;
  uint32_t stack_end = PHOST_STACK_NONE;

  template <class Detail>
  [[nodiscard]] const Detail& as() const {
    return *static_cast<const Detail*>(detail);
  }
  [[nodiscard]] std::string_view name() const { return {comm, strnlen(comm, sizeof comm)}; }
  [[nodiscard]] bool has_stack() const { return stack_end != PHOST_STACK_NONE; }
};

// A view or an export. Runs on the output thread; what it throws ends the command.
class Sink {
 public:
  virtual ~Sink() = default;
  // In order of time. The event is valid during the call, and its objects, ABI and type as long as
  // the pipeline. Returns false if it wants no more.
  virtual bool consume(const Event& event) = 0;
  // Every event before `time_ns` has been consumed and no other is waiting: a time to flush. Comes
  // several times a second while live, even if nothing happens.
  virtual void idle(uint64_t /*time_ns*/) {}
  // After the last event, also if reading failed. Not called once the sink has thrown.
  virtual void finish() {}
};

}  // namespace phost
