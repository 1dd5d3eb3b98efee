#include "seccomp_filter.hpp"

#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cstddef>

namespace phost::tracing {
namespace {

constexpr sock_filter load(uint32_t offset) { return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset); }

sock_filter verdict(const Treatment& treatment) {
  return BPF_STMT(BPF_RET | BPF_K,
                  treatment.needs_stop() ? SECCOMP_RET_TRACE | filter_mark : SECCOMP_RET_ALLOW);
}

// One test for each run of numbers with the same verdict. A search would gain little, because the
// kernel remembers which numbers a filter always allows.
void add_abi(const AbiPlans& plans, std::vector<sock_filter>& program) {
  program.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, plans.abi->audit_arch, 1, 0));
  const size_t jump_past = program.size();
  program.push_back(BPF_STMT(BPF_JMP | BPF_JA, 0));
  program.push_back(load(offsetof(seccomp_data, nr)));
  for (uint32_t number = 0; number < plans.by_number.size(); ++number) {
    if (plans[number].needs_stop() != plans[number + 1].needs_stop()) {
      program.push_back(BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, number, 1, 0));
      program.push_back(verdict(plans[number]));
    }
  }
  program.push_back(verdict(plans.unnamed));
  program[jump_past].k = static_cast<uint32_t>(program.size() - jump_past - 1);
}

}  // namespace

std::vector<sock_filter> filter_for(const phost_target& target, std::span<const AbiPlans> abis) {
  // A filter cannot be removed, and children inherit it, so all of them must be traced. A call that
  // an earlier filter refuses, such as a container's, would never reach the tracer.
  if (target.prepare_ptrace == nullptr || target.inherit == 0 || prctl(PR_GET_SECCOMP) != 0 ||
      std::ranges::all_of(abis.front().by_number, &Treatment::needs_stop)) {
    return {};
  }
  std::vector<sock_filter> program{load(offsetof(seccomp_data, arch))};
  for (const AbiPlans& plans : abis) {
    add_abi(plans, program);
  }
  program.push_back(verdict({}));
  return program;
}

}  // namespace phost::tracing
