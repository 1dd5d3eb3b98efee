#include "sample_attr.hpp"

#include <algorithm>
#include <ctime>

#include "events/event_type.hpp"
#include "kernel/event_open.hpp"

namespace phost::perf {
namespace {

// A record's size has 16 bits. The kernel shortens the copy by what the other fields take.
constexpr uint32_t max_stack_copy = 65528;

// Every record says which event, thread, time and processor it is from, in the same places.
perf_event_attr identified(perf_event_attr attr) {
  attr.sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
  attr.sample_id_all = 1;
  attr.read_format |= PERF_FORMAT_LOST;
  attr.use_clockid = 1;
  attr.clockid = CLOCK_MONOTONIC;
  return attr;
}

void request_stack(const phost_stack_request& stack, const phost_abi* abi, perf_event_attr& attr) {
  const auto needs = [&](uint32_t parts) { return (stack.needs & parts) != 0; };
  if (needs(PHOST_NEED_USER_CHAIN | PHOST_NEED_KERNEL_CHAIN)) {
    attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
    attr.exclude_callchain_user = !needs(PHOST_NEED_USER_CHAIN);
    // Newer kernels refuse an ordinary user the kernel's chain, even where it would be empty.
    attr.exclude_callchain_kernel = !needs(PHOST_NEED_KERNEL_CHAIN) || attr.exclude_kernel != 0;
  }
  if (needs(PHOST_NEED_REGISTERS | PHOST_NEED_MEMORY) && abi != nullptr) {
    attr.sample_type |= PERF_SAMPLE_REGS_USER;
    attr.sample_regs_user = abi->perf_register_mask;
  }
  if (needs(PHOST_NEED_MEMORY) && abi != nullptr) {
    const uint32_t limit = stack.memory_limit != 0 ? stack.memory_limit : max_stack_copy;
    attr.sample_type |= PERF_SAMPLE_STACK_USER;
    attr.sample_stack_user = padded(std::min(limit, max_stack_copy));
  }
  if (needs(PHOST_NEED_BRANCH_CALLS)) {
    if ((attr.sample_type & PERF_SAMPLE_BRANCH_STACK) != 0) {
      throw Error(PHOST_BAD_INPUT, "the LBR cannot record both branches and call stacks",
                  "with -b or -j, use --call-graph dwarf");
    }
    attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
    attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
                              PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_NO_FLAGS |
                              PERF_SAMPLE_BRANCH_HW_INDEX;
  }
}

}  // namespace

perf_event_attr sample_attr(const phost_sample_request& request, const phost_abi* abi) {
  perf_event_attr attr = identified(EventType::of(*request.type).attributes);
  // Page faults and breakpoints know an address, at no cost.
  if (attr.type == PERF_TYPE_SOFTWARE || attr.type == PERF_TYPE_BREAKPOINT) {
    attr.sample_type |= PERF_SAMPLE_ADDR;
  }
  if (attr.sample_period != 0) {
    request_stack(request.stack, abi, attr);
  }
  return attr;
}

perf_event_attr change_tracker_attr() {
  perf_event_attr attr = identified(dummy_attr());
  attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
  return attr;
}

perf_event_attr switch_tracker_attr() {
  perf_event_attr attr = identified(dummy_attr());
  attr.context_switch = 1;
  return attr;
}

}  // namespace phost::perf
