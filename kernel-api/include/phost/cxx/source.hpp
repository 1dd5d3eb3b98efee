// Implementing phost.draft.source/1 with a class.
#pragma once

#include <phost/draft/source.h>

#include <ctime>
#include <phost/cxx/plugin.hpp>

namespace phost {

// The clock of live events.
inline uint64_t monotonic_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(now.tv_nsec);
}

// The errno in a syscall's result, or 0.
constexpr uint32_t error_of(int64_t result) {
  return result < 0 && result >= -4095 ? static_cast<uint32_t>(-result) : 0;
}

// For a live source of syscalls. Only perf_event's samples come with the processor's branch record.
inline void refuse_branch_stacks(const phost_source_request& request) {
  if ((request.syscall_stack.needs & PHOST_NEED_BRANCH_CALLS) != 0) {
    throw Error(PHOST_BAD_INPUT, "syscalls have no LBR call stacks, even on a machine with LBR",
                "use --call-graph dwarf, which needs no hardware support");
  }
}

// Completes a table whose traits are set. Source is constructed from the host, the request and
// the info that it fills in, and has `read(wait_ms, batch)` and `stop()`.
template <class Source>
constexpr phost_source source_table(phost_source table) {
  table.size = sizeof table;
  table.open = [](const phost_host* host, const phost_source_request* request, void** instance,
                  phost_source_info* info, phost_error* error) {
    return guard(error, [&] { *instance = new Source(*host, *request, *info); });
  };
  table.read = [](void* instance, uint32_t wait_ms, phost_batch* batch, phost_error* error) {
    return guard(error, [&] { static_cast<Source*>(instance)->read(wait_ms, *batch); });
  };
  table.stop = [](void* instance) { static_cast<Source*>(instance)->stop(); };
  table.close = close_instance<Source>;
  return table;
}

// The kernel pauses an event that samples too often, and does not count what it passes over.
inline void tell_of_throttling(const phost_host& host, uint64_t pauses) {
  if (pauses != 0) {
    const std::string message = "the kernel paused sampling " +
                                (pauses == 1 ? "once" : std::to_string(pauses) + " times") +
                                ", so some time has no samples; sample less often, or raise "
                                "kernel.perf_event_max_sample_rate";
    host.note(&host, message.c_str());
  }
}

}  // namespace phost
