// Chooses an unwinder for each kind of event, and turns samples into frames.
#pragma once

#include <phost/unwinder.h>

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "model/processes.hpp"
#include "pipeline/event.hpp"
#include "pipeline/stack_options.hpp"
#include "plugins/registry.hpp"

namespace phost {

class Stacks {
 public:
  Stacks(Registry& registry, StackOptions options, const phost_abi* abi, bool live);

  // What the source must supply for a type's samples, or with null for syscalls. Throws if the
  // unwinder is missing or does not work on this architecture.
  phost_stack_request request(const phost_event_type* type) { return plan(type).request; }

  // Sets the event's frames, which are valid until the next call, and drops its raw stack.
  void unwind(Event& event, Processes& processes);

  // Recorded syscalls have no type, but may have raw stacks like those of the type they came from.
  void unwind_syscalls_like(const phost_event_type* type) { plans_[nullptr] = plan(type); }

 private:
  using Unwinder = Instance<phost_unwinder>;
  struct Plan {
    const Unwinder* unwinder = nullptr;
    phost_stack_request request{};
    uint32_t max_frames = 0;
  };

  const Plan& plan(const phost_event_type* type);
  [[nodiscard]] std::string mode_for(const phost_event_type* type) const;
  void require_supported(const std::string& mode) const;
  const Unwinder& unwinder(const std::string& mode);
  uint32_t user_frames(const Event& event, const Plan& plan, Processes& processes, uint32_t& count);

  Registry& registry_;
  StackOptions options_;
  const phost_abi* abi_;
  bool live_;
  std::map<std::string, std::unique_ptr<Unwinder>> unwinders_;
  std::unordered_map<const phost_event_type*, Plan> plans_;
  std::unique_ptr<phost_frame[]> frames_;
  phost_stack_sample branches_only_{};
  std::vector<phost_frame> branch_frames_;
};

}  // namespace phost
