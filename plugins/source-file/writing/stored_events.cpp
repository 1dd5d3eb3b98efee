#include "stored_events.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <phost/cxx/error.hpp>

#include "format/byte_writer.hpp"

namespace phost::file {
namespace {

using extension::Role;

constexpr std::string_view common_fields =
    "format:\n"
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
    "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
    "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n";
constexpr std::string_view probe_fields =
    "\tfield:u64 __probe_ip;\toffset:8;\tsize:8;\tsigned:0;\n\n"
    "print fmt: \"(%llx)\", REC->__probe_ip\n";
constexpr std::string_view entry_fields =
    "\tfield:long id;\toffset:8;\tsize:8;\tsigned:1;\n"
    "\tfield:unsigned long args[6];\toffset:16;\tsize:48;\tsigned:0;\n\n"
    "print fmt: \"NR %ld (%lx, %lx, %lx, %lx, %lx, %lx)\", REC->id, REC->args[0], REC->args[1], "
    "REC->args[2], REC->args[3], REC->args[4], REC->args[5]\n";
constexpr std::string_view exit_fields =
    "\tfield:long id;\toffset:8;\tsize:8;\tsigned:1;\n"
    "\tfield:long ret;\toffset:16;\tsize:8;\tsigned:1;\n\n"
    "print fmt: \"NR %ld = %ld\", REC->id, REC->ret\n";

// What perf 6.1 knows. It refuses a longer attr in a pipe.
constexpr uint32_t attr_size = PERF_ATTR_SIZE_VER7;

std::string system_of(std::string_view full_name) {
  const size_t colon = full_name.find(':');
  return std::string(colon != std::string_view::npos ? full_name.substr(0, colon) : "phost");
}

// A format's name must be one C identifier.
std::string identifier_of(std::string_view full_name) {
  std::string name(full_name.substr(full_name.find(':') + 1));
  std::ranges::replace_if(
      name,
      [](char c) { return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9'); },
      '_');
  return name.empty() ? "_" : name;
}

}  // namespace

StoredEvents::StoredEvents(const phost_recorder_options& options) : options_(options) {
  if (options.sample_count > limit::events / 2) {
    throw Error(PHOST_BAD_INPUT, fmt::format("cannot record over {} events", limit::events / 2));
  }
  if ((options.feeds & PHOST_FEED_SYSCALLS) != 0) {
    add_syscall(Role::syscall_entry, "raw_syscalls:sys_enter", entry_fields, options.syscall_stack);
    add_syscall(Role::syscall_exit, "raw_syscalls:sys_exit", exit_fields, {});
  }
  for (const phost_sample_request& request : std::span(options.samples, options.sample_count)) {
    add_type(request);
  }
  if (events_.empty()) {
    add({.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY}, "dummy", {}, Role::plain);
  }
  add_groups();
  if (!tracing_data_.tracepoints.empty()) {
    header_.features[feature::tracing_data] = write_tracing_data(tracing_data_);
  }
}

void StoredEvents::add_type(const phost_sample_request& request) {
  const phost_event_type& type = *request.type;
  perf_event_attr attr = read_attr(as_span(type.attr), {});
  const std::string_view format = as_text(as_span(type.format));
  const size_t fields_at = format.find("format:\n");
  const bool made_up = type.kind != PHOST_TYPE_COUNTER && fields_at == std::string_view::npos;
  if (type.kind == PHOST_TYPE_TRACEPOINT && !made_up) {
    tracing_data_.tracepoints.push_back({system_of(type.name), std::string(format)});
  } else if (type.kind != PHOST_TYPE_COUNTER) {
    attr.config = add_format(type.name, made_up ? fmt::format("{}{}", common_fields, probe_fields)
                                                : format.substr(fields_at));
    attr.config1 = attr.config2 = 0;
  }
  if (type.kind != PHOST_TYPE_COUNTER) {
    attr.type = PERF_TYPE_TRACEPOINT;
  }
  StoredEvent& stored = add(attr, type.name, request.stack,
                            type.kind == PHOST_TYPE_PROBE ? Role::probe : Role::plain);
  stored.made_up_payload = made_up;
  by_type_[&type] = &stored;
}

void StoredEvents::add_syscall(Role role, const char* name, std::string_view fields,
                               phost_stack_request stack) {
  const uint64_t id = add_format(name, fmt::format("{}{}", common_fields, fields));
  add({.type = PERF_TYPE_TRACEPOINT, .config = id, .sample_period = 1}, name, stack, role);
}

// Gives it an id that no recorded tracepoint has.
uint64_t StoredEvents::add_format(std::string_view full_name, std::string_view after_id) {
  const auto has_next_id = [&](const phost_sample_request& request) {
    return request.type->kind == PHOST_TYPE_TRACEPOINT &&
           read_attr(as_span(request.type->attr), {}).config == next_format_id_;
  };
  while (std::ranges::any_of(std::span(options_.samples, options_.sample_count), has_next_id)) {
    ++next_format_id_;
  }
  tracing_data_.tracepoints.push_back(
      {system_of(full_name),
       fmt::format("name: {}\nID: {}\n{}", identifier_of(full_name), next_format_id_, after_id)});
  return next_format_id_++;
}

StoredEvent& StoredEvents::add(perf_event_attr attr, const std::string& name,
                               phost_stack_request stack, Role role) {
  const auto needs = [&](uint32_t any) { return (stack.needs & any) != 0; };
  attr.size = attr_size;
  attr.sample_type &=
      PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK;
  attr.sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  if (role != Role::syscall_entry && role != Role::syscall_exit) {
    attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
  } else if (stack.needs != 0) {
    attr.sample_type |= PERF_SAMPLE_IP;
  }
  if (attr.type == PERF_TYPE_TRACEPOINT) {
    attr.sample_type |= PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
  }
  attr.sample_type |= stack.needs != 0 ? PERF_SAMPLE_CALLCHAIN : 0;
  attr.sample_regs_user = attr.sample_regs_intr = attr.sample_stack_user = 0;
  attr.exclude_callchain_user = 0;
  if (needs(PHOST_NEED_BRANCH_CALLS)) {
    attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
    attr.branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
                              PERF_SAMPLE_BRANCH_NO_FLAGS | PERF_SAMPLE_BRANCH_NO_CYCLES |
                              PERF_SAMPLE_BRANCH_HW_INDEX;
  } else if (options_.raw_stacks != 0 && needs(PHOST_NEED_REGISTERS | PHOST_NEED_MEMORY)) {
    attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = options_.abi->perf_register_mask;
    attr.sample_stack_user = max_record_size;
    attr.exclude_callchain_user = needs(PHOST_NEED_USER_CHAIN) ? 0 : 1;
  }
  if ((attr.sample_type & PERF_SAMPLE_BRANCH_STACK) != 0) {
    attr.branch_sample_type &= (PERF_SAMPLE_BRANCH_PRIV_SAVE << 1) - 1;
    header_.features[feature::branch_stack] = "";
  } else {
    attr.branch_sample_type = 0;
  }

  const unsigned tracks = events_.empty() ? 1 : 0;
  attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = tracks;
  attr.context_switch = (options_.feeds & PHOST_FEED_SWITCHES) != 0 ? tracks : 0;
  attr.read_format = PERF_FORMAT_ID;
  attr.sample_id_all = attr.use_clockid = 1;
  attr.clockid = CLOCK_MONOTONIC;
  attr.sigtrap = 0;
  attr.sig_data = extension::mark(role);

  const uint64_t id = events_.size() + 1;
  header_.events.push_back(
      {attr, std::string(reinterpret_cast<const char*>(&attr), attr_size), {id}, name});
  return events_.emplace_back(StoredEvent{attr, id});
}

// A group's members follow their leader.
void StoredEvents::add_groups() {
  ByteWriter groups;
  uint32_t count = 0;
  const std::span samples(options_.samples, options_.sample_count);
  for (size_t leader = 0, end = 1; leader < samples.size(); leader = end++) {
    while (end < samples.size() && samples[end].type->leader == samples[leader].type) {
      ++end;
    }
    if (end - leader > 1) {
      groups.counted("{anon_group}");
      groups.u32(of(samples[leader].type).id - 1);
      groups.u32(end - leader);
      ++count;
    }
  }
  if (count != 0) {
    ByteWriter out;
    out.u32(count);
    header_.features[feature::groups] = out.bytes() + groups.bytes();
  }
}

const StoredEvent& StoredEvents::of(const phost_event_type* type) const {
  const auto found = by_type_.find(type);
  if (found == by_type_.end()) {
    throw Error(PHOST_FAILED, fmt::format("the recorder was not told of {}", type->name));
  }
  return *found->second;
}

const StoredEvent& StoredEvents::syscall(uint32_t event_kind) const {
  if ((options_.feeds & PHOST_FEED_SYSCALLS) == 0) {
    throw Error(PHOST_FAILED, "the recorder was not told of syscalls");
  }
  return events_[event_kind == PHOST_EVENT_SYSCALL_ENTRY ? 0 : 1];
}

}  // namespace phost::file
