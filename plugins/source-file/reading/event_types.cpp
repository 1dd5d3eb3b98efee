#include "event_types.hpp"

#include <fmt/core.h>

#include <climits>
#include <phost/cxx/error.hpp>

#include "procfs/kernel_file.hpp"

namespace phost::file {
namespace {

std::string name_of_counter(const perf_event_attr& attr) {
  static constexpr const char* hardware[] = {"cycles",
                                             "instructions",
                                             "cache-references",
                                             "cache-misses",
                                             "branches",
                                             "branch-misses",
                                             "bus-cycles",
                                             "stalled-cycles-frontend",
                                             "stalled-cycles-backend",
                                             "ref-cycles"};
  static constexpr const char* software[] = {
      "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
      "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
      "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};
  const uint64_t config = attr.config;
  if (attr.type == PERF_TYPE_HARDWARE && config < std::size(hardware)) {
    return hardware[config];
  }
  if (attr.type == PERF_TYPE_SOFTWARE && config < std::size(software)) {
    return software[config];
  }
  return attr.type == PERF_TYPE_RAW ? fmt::format("r{:x}", config)
                                    : fmt::format("type{}/config={:#x}/", attr.type, config);
}

// For a file that is cut before its names, or too old to have them.
std::string made_up_name(const perf_event_attr& attr) {
  std::string modifiers;
  if (attr.exclude_kernel != attr.exclude_user) {
    modifiers = attr.exclude_kernel != 0 ? "u" : "k";
  }
  modifiers.append(attr.precise_ip, 'p');
  return name_of_counter(attr) + (modifiers.empty() ? "" : ":" + modifiers);
}

const char* unwinder_for(const perf_event_attr& attr) {
  const auto has = [&](uint64_t field) { return (attr.sample_type & field) != 0; };
  if (has(PERF_SAMPLE_BRANCH_STACK) &&
      (attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0) {
    return "lbr";
  }
  // phost's frame-pointer samples can hold a little stack too.
  const bool walked = extension::is_marked(attr) && attr.exclude_callchain_user == 0;
  if (has(PERF_SAMPLE_REGS_USER) && has(PERF_SAMPLE_STACK_USER) && !walked) {
    return "dwarf";
  }
  return has(PERF_SAMPLE_CALLCHAIN) ? "fp" : "no";
}

SyscallLayout syscall_layout(std::string_view format, Encoding payloads) {
  std::string_view line = format_line(format, "\tfield:long id;\toffset:");
  if (line.empty()) {
    return {.encoding = payloads};
  }
  const auto offset = procfs::leading_number<uint32_t>(procfs::take_until(line, ':'));
  payloads.word_size = procfs::leading_number<uint32_t>(line) == 4 ? 4 : 8;
  return {offset, payloads};
}

}  // namespace

Tracepoint::Tracepoint(const TracepointText& text, Encoding payloads)
    : name(text.system + ":" + std::string(format_line(text.format, "name: ").substr(0, NAME_MAX))),
      syscall(syscall_layout(text.format, payloads)) {
  if (name == "raw_syscalls:sys_enter") {
    role = extension::Role::syscall_entry;
  } else if (name == "raw_syscalls:sys_exit") {
    role = extension::Role::syscall_exit;
  }
  try {
    format.emplace(text.format, payloads);
  } catch (const Error&) {
    format.reset();
  }
}

EventType::EventType(const EventEntry& event, const Tracepoint* tracepoint)
    : phost_event_type{.size = sizeof(phost_event_type)},
      host_attr(event.attr),
      own_name(event.name) {
  host_attr.size = sizeof host_attr;
  if (own_name.empty()) {
    own_name = tracepoint != nullptr ? tracepoint->name : made_up_name(host_attr);
  }
  if (tracepoint != nullptr) {
    role = tracepoint->role;
    syscall = tracepoint->syscall;
  }
  if (extension::is_marked(host_attr)) {
    role = extension::role_of(host_attr);
  }

  kind = host_attr.type == PERF_TYPE_TRACEPOINT ? PHOST_TYPE_TRACEPOINT : PHOST_TYPE_COUNTER;
  if (role == extension::Role::probe) {
    kind = PHOST_TYPE_PROBE;
  }
  name = own_name.c_str();
  attr = {reinterpret_cast<const uint8_t*>(&host_attr), sizeof host_attr};
  call_graph = unwinder_for(host_attr);
  if (tracepoint != nullptr && tracepoint->format) {
    tracepoint->format->describe(*this);
  }
}

}  // namespace phost::file
