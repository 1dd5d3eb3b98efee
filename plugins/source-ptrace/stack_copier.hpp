// Copying a stopped thread's registers and live stack.
#pragma once

#include <phost/arch.h>
#include <phost/stack.h>

#include "batch.hpp"
#include "thread-capture/tracee.hpp"

namespace phost::tracing {

// One for each thread, since it learns where that thread's stacks are.
class StackCopier {
 public:
  // A thread that clone has just made stands at the top of its stack.
  void note_birth(uint64_t sp) { birth_sp_ = sp; }
  // A handler on an alternate stack has its callers on the stack that the signal interrupted.
  void note_signal(const Tracee& tracee, uint64_t sp);

  // Kept in the batch. Null if the thread is gone.
  const phost_stack_sample* copy(const Tracee& tracee, const phost_abi& kernel_abi,
                                 phost_stack_request request, Batch& batch);

 private:
  struct Region {
    uint64_t start = 0;
    uint64_t end = 0;

    [[nodiscard]] bool holds(uint64_t address) const { return address >= start && address < end; }
  };

  // The mapping that holds a stack pointer, or an empty region there if none does.
  Region locate(const Tracee& tracee, uint64_t sp);
  phost_memory copy_from(const Tracee& tracee, uint64_t sp, uint32_t limit, Batch& batch);

  Region own_;      // the first that the thread was seen on
  Region foreign_;  // the latest other one: a coroutine's, or an alternate signal stack
  uint64_t birth_sp_ = 0;
  uint64_t interrupted_sp_ = 0;
};

}  // namespace phost::tracing
