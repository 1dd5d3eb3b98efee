#include "stack_copier.hpp"

#include <elf.h>
#include <phost/draft/arch_plugin.h>
#include <phost/draft/frame_model.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <cstring>
#include <procfs/mappings.hpp>

#include "thread-capture/goroutines.h"

namespace phost::tracing {
namespace {

// Leaf functions and epilogues keep saved registers below the stack pointer.
constexpr uint64_t red_zone = 128;
constexpr uint32_t most_of_own_stack = 8 << 20;
// A stack on the heap has no known top, and its mapping can go on for gigabytes.
constexpr uint32_t most_of_foreign_stack = 512 << 10;

// The kernel gives the set of the mode that the thread runs in, and only its size tells which.
const phost_abi* read_registers(const Tracee& tracee, const phost_abi& kernel_abi,
                                phost_registers& registers, uint64_t& thread_pointer) {
  alignas(8) uint8_t bytes[1024];
  iovec set{bytes, sizeof bytes};
  if (ptrace(PTRACE_GETREGSET, tracee.tid(), uintptr_t{NT_PRSTATUS}, &set) != 0) {
    return nullptr;
  }
  for (const phost_abi* abi : {&kernel_abi, kernel_abi.compat}) {
    if (abi != nullptr &&
        abi->read_registers(PHOST_REGISTERS_PRSTATUS, {bytes, set.iov_len}, 0, &registers) != 0) {
      if (abi->pt_regs->goroutine_slot != 0) {
        std::memcpy(&thread_pointer, bytes + abi->pt_regs->thread_pointer, sizeof thread_pointer);
      }
      return abi;
    }
  }
  return nullptr;
}

go_thread look_for_go(const Tracee& tracee, const phost_abi& abi, const phost_registers& registers,
                      uint64_t thread_pointer) {
  const phost_pt_regs_layout& layout = *abi.pt_regs;
  if (layout.goroutine == 0) {
    return {};
  }
  const bool crosses = layout.frame_pointer != 0;
  go_thread go{.sp = registers.value[abi.stack_pointer],
               .frame_pointer = crosses ? registers.value[abi.frames->frame_pointer] : 0,
               .in_register = registers.value[layout.goroutine_number],
               .slot = thread_pointer != 0 ? thread_pointer + layout.goroutine_slot : 0,
               .crosses = crosses};
  const auto read = [](const void* context, uint64_t address, void* to, uint32_t size) {
    const std::span bytes(static_cast<uint8_t*>(to), size);
    if (static_cast<const Tracee*>(context)->read_memory(address, bytes) != size) {
      std::ranges::fill(bytes, 0);
    }
  };
  find_go_stacks(&go, read, &tracee);
  return go;
}

// A limit of 0 is none.
uint32_t within(uint32_t limit, uint64_t size) {
  return std::min<uint64_t>(size, limit != 0 ? limit : UINT32_MAX);
}

}  // namespace

StackCopier::Region StackCopier::locate(const Tracee& tracee, uint64_t sp) {
  if (!own_.holds(sp) && !foreign_.holds(sp)) {
    const std::optional<phost_mapped> mapping = procfs::mapping_at(tracee.tid(), sp);
    if (!mapping) {
      return {sp, sp};
    }
    const Region found{mapping->start, mapping->start + mapping->length};
    // The main thread's stack grows downwards.
    (own_.end == 0 || own_.end == found.end ? own_ : foreign_) = found;
  }
  return own_.holds(sp) ? own_ : foreign_;
}

void StackCopier::note_signal(const Tracee& tracee, uint64_t sp) {
  if (locate(tracee, sp).end == own_.end) {
    interrupted_sp_ = sp;
  }
}

phost_memory StackCopier::copy_from(const Tracee& tracee, uint64_t sp, uint32_t limit,
                                    Batch& batch) {
  const Region region = locate(tracee, sp);
  const uint32_t most = own_.holds(sp) ? most_of_own_stack : most_of_foreign_stack;
  uint64_t end =
      std::min(region.end, sp + (limit != 0 ? std::min(limit, most_of_own_stack) : most));
  if (region.holds(birth_sp_ - 1) && sp <= birth_sp_) {
    end = std::min(end, birth_sp_ + 2 * red_zone);
  }
  const uint64_t start = sp - std::min(red_zone, sp - region.start);
  const size_t length = tracee.read_memory(start, {batch.room(end - start), end - start});
  return {start, as_abi(batch.keep(length))};
}

const phost_stack_sample* StackCopier::copy(const Tracee& tracee, const phost_abi& kernel_abi,
                                            phost_stack_request request, Batch& batch) {
  phost_registers* registers = batch.store(phost_registers{});
  uint64_t thread_pointer = 0;
  const phost_abi* abi = read_registers(tracee, kernel_abi, *registers, thread_pointer);
  if (abi == nullptr) {
    return nullptr;
  }
  // No kernel walks the frame pointers here, so that unwinder needs the whole stack too.
  const uint32_t limit = (request.needs & PHOST_NEED_USER_CHAIN) != 0 ? 0 : request.memory_limit;
  const uint64_t sp = registers->value[abi->stack_pointer];
  std::array<phost_memory, 2> memory{};
  const go_thread go = look_for_go(tracee, *abi, *registers, thread_pointer);

  const bool top_is_known = go.place != OUTSIDE_GO && go.place != IN_VDSO_CALL;
  memory[0] = copy_from(tracee, sp, top_is_known ? within(limit, go.top - sp) : limit, batch);
  if (go.place == ON_GOROUTINE_STACK) {
    interrupted_sp_ = 0;
  }
  if (go.other_start != 0) {
    memory[1] =
        copy_from(tracee, go.other_start, within(limit, go.other_top - go.other_start), batch);
  }
  // An alternate stack can also be an array on the thread's own, above the interrupted frames.
  if (memory[1].bytes.size == 0 && interrupted_sp_ != 0 &&
      (!own_.holds(sp) || interrupted_sp_ < sp)) {
    memory[1] = copy_from(tracee, interrupted_sp_, limit, batch);
  }
  return batch.store(phost_stack_sample{.size = sizeof(phost_stack_sample),
                                        .registers = registers,
                                        .memory = batch.store(memory)->data(),
                                        .memory_count = memory[1].bytes.size != 0 ? 2U : 1U,
                                        .branch_index = -1,
                                        .abi = abi});
}

}  // namespace phost::tracing
