#include "stack_copier.hpp"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <procfs/kernel_file.hpp>

namespace phost::tracing {
namespace {

// Leaf functions and epilogues keep saved registers below the stack pointer.
constexpr uint64_t red_zone = 128;
constexpr uint32_t most_of_own_stack = 8 << 20;
// A stack on the heap has no known top, and its mapping can go on for gigabytes.
constexpr uint32_t most_of_foreign_stack = 512 << 10;

// The kernel gives the set of the mode that the thread runs in, and only its size tells which.
const phost_abi* read_registers(const Tracee& tracee, const phost_abi& kernel_abi,
                                phost_registers& registers) {
  alignas(8) uint8_t bytes[1024];
  iovec set{bytes, sizeof bytes};
  if (ptrace(PTRACE_GETREGSET, tracee.tid(), uintptr_t{NT_PRSTATUS}, &set) != 0) {
    return nullptr;
  }
  for (const phost_abi* abi : {&kernel_abi, kernel_abi.compat}) {
    if (abi != nullptr &&
        abi->read_registers(PHOST_REGISTERS_PRSTATUS, {bytes, set.iov_len}, 0, &registers) != 0) {
      return abi;
    }
  }
  return nullptr;
}

}  // namespace

StackCopier::Region StackCopier::find_region(const Tracee& tracee, uint64_t address) {
  const std::string maps = procfs::read_file(tracee.proc_path("maps")).value_or("");
  for (std::string_view lines = maps; !lines.empty();) {
    std::string_view line = procfs::take_until(lines, '\n');
    const auto start = procfs::leading_number<uint64_t>(procfs::take_until(line, '-'), 16);
    if (const Region region{start, procfs::leading_number<uint64_t>(line, 16)};
        region.holds(address)) {
      return region;
    }
  }
  return {address, address};
}

StackCopier::Region StackCopier::locate(const Tracee& tracee, uint64_t sp) {
  if (!own_.holds(sp) && !foreign_.holds(sp)) {
    const Region found = find_region(tracee, sp);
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
  const phost_abi* abi = read_registers(tracee, kernel_abi, *registers);
  if (abi == nullptr) {
    return nullptr;
  }
  // No kernel walks the frame pointers here, so that unwinder needs the whole stack too.
  const uint32_t limit = (request.needs & PHOST_NEED_USER_CHAIN) != 0 ? 0 : request.memory_limit;
  const uint64_t sp = registers->value[abi->stack_pointer];
  std::array<phost_memory, 2> memory{copy_from(tracee, sp, limit, batch)};
  // An alternate stack can also be an array on the thread's own, above the interrupted frames.
  const bool interrupted = interrupted_sp_ != 0 && (!own_.holds(sp) || interrupted_sp_ < sp);
  if (interrupted) {
    memory[1] = copy_from(tracee, interrupted_sp_, limit, batch);
  }
  return batch.store(phost_stack_sample{.size = sizeof(phost_stack_sample),
                                        .registers = registers,
                                        .memory = batch.store(memory)->data(),
                                        .memory_count = interrupted ? 2U : 1U,
                                        .branch_index = -1,
                                        .abi = abi});
}

}  // namespace phost::tracing
