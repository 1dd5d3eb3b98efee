// What to do at each syscall.
#pragma once

#include <phost/draft/source.h>

#include <span>
#include <vector>

namespace phost::tracing {

// Why a syscall matters to the tracer itself, whether or not it is wanted.
enum class Role : uint8_t {
  none,
  execve,
  maps,           // its result is an address, and its next arguments a length and a protection
  protects,       // its arguments are those three
  may_map_code,   // its arguments do not show the protection
  moves_mapping,  // mremap
  seccomp,
  prctl,
};

struct Treatment {
  std::span<const phost_syscall_plan> plans;  // empty if its calls are not wanted
  Role role = Role::none;

  // Null if the call is not wanted.
  [[nodiscard]] const phost_syscall_plan* plan_for(const uint64_t* arguments) const;
  [[nodiscard]] bool needs_stop() const { return !plans.empty() || role != Role::none; }
};

struct AbiPlans {
  const phost_abi* abi;
  std::vector<Treatment> by_number;
  Treatment unnamed;  // for higher numbers

  [[nodiscard]] const Treatment& operator[](uint32_t number) const {
    return number < by_number.size() ? by_number[number] : unnamed;
  }
};

// For the kernel's own ABI and its compat ABI.
std::vector<AbiPlans> index_plans(const phost_source_request& request);

}  // namespace phost::tracing
