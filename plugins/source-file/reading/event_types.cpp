#include "event_types.hpp"

#include <fmt/core.h>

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
std::string made_up_name(const perf_event_attr& attr, const TracepointText* tracepoint) {
  if (tracepoint != nullptr) {
    return fmt::format("{}:{}", tracepoint->system, format_line(tracepoint->format, "name: "));
  }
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

extension::Role role_by_name(const TracepointText& tracepoint) {
  const std::string_view name = format_line(tracepoint.format, "name: ");
  if (tracepoint.system == "raw_syscalls" && name == "sys_enter") {
    return extension::Role::syscall_entry;
  }
  return tracepoint.system == "raw_syscalls" && name == "sys_exit" ? extension::Role::syscall_exit
                                                                   : extension::Role::plain;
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

bool describe_type(const EventEntry& event, const TracepointText* tracepoint, Encoding payloads,
                   EventType& type) {
  const perf_event_attr& attr = type.host_attr = event.attr;
  type.host_attr.size = sizeof attr;
  type.own_name = event.name.empty() ? made_up_name(attr, tracepoint) : event.name;
  if (extension::is_marked(attr)) {
    type.role = extension::role_of(attr);
  } else if (tracepoint != nullptr) {
    type.role = role_by_name(*tracepoint);
  }

  type.size = sizeof(phost_event_type);
  type.kind = attr.type == PERF_TYPE_TRACEPOINT ? PHOST_TYPE_TRACEPOINT : PHOST_TYPE_COUNTER;
  if (type.role == extension::Role::probe) {
    type.kind = PHOST_TYPE_PROBE;
  }
  type.name = type.own_name.c_str();
  type.attr = {reinterpret_cast<const uint8_t*>(&attr), sizeof attr};
  type.call_graph = unwinder_for(attr);
  type.syscall = syscall_layout(tracepoint != nullptr ? tracepoint->format : "", payloads);
  if (tracepoint != nullptr) {
    try {
      type.parsed_format.emplace(tracepoint->format, payloads).describe(type);
    } catch (const Error&) {
      return false;
    }
  }
  return true;
}

}  // namespace phost::file
