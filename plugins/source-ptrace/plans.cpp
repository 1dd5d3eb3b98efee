#include "plans.hpp"

#include <algorithm>
#include <string_view>

#include "thread-capture/capturer.hpp"

namespace phost::tracing {
namespace {

constexpr phost_syscall_plan without_captures[1] = {};

// Whether mmap takes a pointer to its arguments.
bool has_old_mmap(const phost_uapi& uapi) {
  return std::ranges::any_of(
      std::span(uapi.constants, uapi.constant_count), [](const phost_constant& constant) {
        return std::string_view(constant.name) == "OLD_MMAP" && constant.value != 0;
      });
}

Role role_of(std::string_view name, const phost_uapi& uapi, bool wants_mappings) {
  constexpr std::pair<std::string_view, Role> always[] = {
      {"execve", Role::execve}, {"seccomp", Role::seccomp}, {"prctl", Role::prctl}};
  constexpr std::pair<std::string_view, Role> for_mappings[] = {
      {"mmap", Role::maps},          {"mmap2", Role::maps},
      {"mprotect", Role::protects},  {"pkey_mprotect", Role::protects},
      {"shmat", Role::may_map_code}, {"mremap", Role::moves_mapping}};
  for (const auto& [known, role] : always) {
    if (name == known) {
      return role;
    }
  }
  for (const auto& [known, role] : for_mappings) {
    if (wants_mappings && name == known) {
      return name == "mmap" && has_old_mmap(uapi) ? Role::may_map_code : role;
    }
  }
  return Role::none;
}

AbiPlans index_abi(const phost_source_request& request, const phost_abi& abi) {
  AbiPlans index{&abi};
  if (request.unknown_syscalls != 0) {
    index.unnamed.plans = without_captures;
  }
  index.by_number.resize(abi.uapi->syscall_count);
  for (uint32_t number = 0; number < abi.uapi->syscall_count; ++number) {
    const char* name = abi.uapi->syscall_names[number];
    index.by_number[number] =
        name == nullptr
            ? index.unnamed
            : Treatment{{}, role_of(name, *abi.uapi, (request.feeds & PHOST_FEED_MAPPINGS) != 0)};
  }
  for (const phost_syscall_plan& plan : std::span(request.plans, request.plan_count)) {
    if (plan.abi == &abi && plan.number < index.by_number.size()) {
      std::span<const phost_syscall_plan>& plans = index.by_number[plan.number].plans;
      plans = plans.data() + plans.size() == &plan ? std::span(plans.data(), plans.size() + 1)
                                                   : std::span(&plan, 1);
    }
  }
  return index;
}

}  // namespace

const phost_syscall_plan* Treatment::plan_for(const uint64_t* arguments) const {
  for (const phost_syscall_plan& plan : plans) {
    if (applies(plan, arguments)) {
      return &plan;
    }
  }
  return nullptr;
}

std::vector<AbiPlans> index_plans(const phost_source_request& request) {
  std::vector<AbiPlans> indexes;
  for (const phost_abi* abi : {request.abi, request.abi->compat}) {
    if (abi != nullptr && abi->uapi != nullptr) {
      indexes.push_back(index_abi(request, *abi));
    }
  }
  return indexes;
}

}  // namespace phost::tracing
