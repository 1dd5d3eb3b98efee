#include "blocked_calls.hpp"

#include <bpf/bpf.h>
#include <elf.h>

#include <algorithm>
#include <cinttypes>
#include <procfs/kernel_file.hpp>
#include <procfs/tasks.hpp>

#include "bpf/shared.h"

namespace phost::bpf {
namespace {

const phost_abi* abi_of(const tracing::Tracee& thread, const phost_abi& native) {
  const std::string header =
      procfs::read_file(thread.proc_path("exe"), AT_FDCWD, EI_NIDENT).value_or("");
  return header.size() > EI_CLASS && header[EI_CLASS] == ELFCLASS32 ? native.compat : &native;
}

}  // namespace

void BlockedCalls::find(const phost_source_request& request, int map_fd) {
  const std::span plans(request.plans, request.plan_count);
  tracing::Capturer capturer;
  std::vector<uint8_t> payload(PHOST_MAX_CAPTURE_TOTAL);
  for (const procfs::Thread& found : procfs::threads_of(*request.target)) {
    tracing::Tracee thread(found.pid, found.tid);
    tracing::Syscall call{.abi = abi_of(thread, *request.abi),
                          .entry = {.size = sizeof call.entry}};
    uint64_t* arguments = call.entry.arguments;
    uint64_t sp = 0;
    uint64_t pc = 0;
    // The file has fewer fields for a thread that is running or outside any call.
    if (std::sscanf(procfs::read_file(thread.proc_path("syscall")).value_or("").c_str(),
                    "%" SCNu32 "%" SCNx64 "%" SCNx64 "%" SCNx64 "%" SCNx64 "%" SCNx64 "%" SCNx64
                    "%" SCNx64 "%" SCNx64,
                    &call.entry.number, arguments, arguments + 1, arguments + 2, arguments + 3,
                    arguments + 4, arguments + 5, &sp, &pc) != 9) {
      continue;
    }
    const auto plan = std::ranges::find_if(plans, [&](const phost_syscall_plan& each) {
      return each.abi == call.abi && each.number == call.entry.number &&
             tracing::applies(each, arguments);
    });
    if (plan == plans.end()) {
      continue;
    }
    call.plan = &*plan;
    blocked_call told{.number = call.entry.number,
                      .plan = static_cast<uint16_t>(FIRST_GIVEN_PLAN + (plan - plans.begin())),
                      .abi = call.abi != request.abi};
    std::ranges::copy(call.entry.arguments, told.arguments);
    if (bpf_map_update_elem(map_fd, &found.tid, &told, BPF_ANY) != 0) {
      continue;
    }

    Entry& entry = entries_.emplace_back(Entry{.call = call});
    entry.captures.assign(
        payload.data(),
        payload.data() + capturer.capture(thread, call, std::nullopt, payload.data()));
    entry.event = {.size = sizeof entry.event,
                   .kind = PHOST_EVENT_SYSCALL_ENTRY,
                   .pid = found.pid,
                   .tid = found.tid,
                   .cpu = -1,
                   .abi = call.abi,
                   .detail = &entry.call.entry,
                   .payload = as_abi(entry.captures)};
    found.comm.copy(entry.event.comm, sizeof entry.event.comm - 1);
    if (request.syscall_stack.needs != 0) {
      copy_stack(thread, sp, pc, entry);
    }
    waiting_[found.tid] = &entry;
  }
}

// /proc gives no other registers, so a frame that needs one ends the stack, with that reason.
void BlockedCalls::copy_stack(const tracing::Tracee& thread, uint64_t sp, uint64_t pc,
                              Entry& entry) {
  constexpr size_t most_bytes = 512uz << 10;
  const uint32_t stack_pointer = entry.call.abi->stack_pointer;
  entry.registers = {.pc = pc, .valid = uint64_t{1} << stack_pointer};
  entry.registers.value[stack_pointer] = sp;
  entry.stack_bytes.resize(most_bytes);
  entry.stack_bytes.resize(thread.read_memory(sp, entry.stack_bytes));
  entry.stack_bytes.shrink_to_fit();
  entry.memory = {sp, as_abi(entry.stack_bytes)};
  entry.stack = {.size = sizeof entry.stack,
                 .registers = &entry.registers,
                 .memory = &entry.memory,
                 .memory_count = 1,
                 .branch_index = -1};
  entry.event.stack = &entry.stack;
}

const phost_event* BlockedCalls::next(uint64_t time_ns) {
  if (waiting_.empty()) {
    return nullptr;
  }
  phost_event& event = waiting_.extract(waiting_.begin()).mapped()->event;
  event.time_ns = time_ns;
  return &event;
}

}  // namespace phost::bpf
