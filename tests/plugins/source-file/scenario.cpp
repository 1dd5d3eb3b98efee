#include "scenario.hpp"

#include <linux/perf_event.h>
#include <sys/mman.h>

#include <algorithm>
#include <numeric>
#include <phost/cxx/arch.hpp>
#include <phost/cxx/plugin.hpp>
#include <phost/cxx/reader.hpp>
#include <random>

#include "replay.hpp"
#include "support/paths.hpp"

namespace phost::test {
namespace {

constexpr int32_t pid = 100;
constexpr uint64_t code = 0x400000;
constexpr uint64_t kernel_code = 0xffffffff81000000;
constexpr uint32_t stacks = PHOST_NEED_REGISTERS | PHOST_NEED_MEMORY | PHOST_NEED_KERNEL_CHAIN;
constexpr std::string_view format =
    "name: tick\nID: 1\nformat:\n"
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
    "\tfield:int count;\toffset:8;\tsize:4;\tsigned:1;\n\n"
    "print fmt: \"count=%d\", REC->count\n";

}  // namespace

Scenario::Scenario(Kind kind) : kind_(kind), abi_(abi_of_machine(host(), "x86_64")) {
  add_processes();
  if (kind == unwound) {
    add_samples();
    add_syscalls();
  } else if (kind == oversized) {
    add_oversized();
  } else {
    add_raw();
  }
  add(PHOST_EVENT_GONE);
}

Scenario::Step& Scenario::add(uint32_t kind) {
  const phost_event event{.size = sizeof event,
                          .kind = kind,
                          .time_ns = 1'000'000'000 + steps_.size() * 1000,
                          .pid = pid,
                          .tid = pid,
                          .cpu = -1};
  return steps_.emplace_back(Step{event});
}

template <class Detail>
Scenario::Step& Scenario::add(uint32_t kind, Detail detail) {
  detail.size = sizeof detail;
  Step& step = add(kind);
  step.event.detail = &keep(detail);
  return step;
}

phost_event_type& Scenario::add_type(const char* name, uint32_t kind, uint32_t needs,
                                     uint64_t fields) {
  const auto& attr = keep(perf_event_attr{
      .type = kind == PHOST_TYPE_COUNTER ? PERF_TYPE_SOFTWARE : PERF_TYPE_TRACEPOINT,
      .config = 1,
      .sample_period = 1,
      .sample_type = fields});
  auto& type =
      keep(phost_event_type{.size = sizeof(phost_event_type),
                            .kind = kind,
                            .name = name,
                            .attr = {reinterpret_cast<const uint8_t*>(&attr), sizeof attr}});
  types_.push_back({&type, {.needs = needs}});
  return type;
}

void Scenario::give_chain(Step& step, uint32_t kernel, uint32_t user, uint32_t end, bool guessed) {
  auto& addresses = keep(std::vector<uint64_t>());
  auto& flags = keep(std::vector<uint8_t>(user, PHOST_FRAME_RETURN));
  flags.front() = 0;
  flags.back() |= guessed ? PHOST_FRAME_GUESSED : 0;
  for (uint32_t i = 0; i < kernel + user; ++i) {
    addresses.push_back((i < kernel ? kernel_code : code) + i);
    step.frames.push_back({.address = addresses.back(),
                           .flags = i < kernel ? uint32_t{PHOST_FRAME_KERNEL} : flags[i - kernel]});
  }
  step.end = end;
  step.event.stack = &keep(phost_stack_sample{.size = sizeof(phost_stack_sample),
                                              .user_chain_end = end,
                                              .kernel_chain = addresses.data(),
                                              .user_chain = addresses.data() + kernel,
                                              .user_chain_flags = guessed ? flags.data() : nullptr,
                                              .kernel_chain_count = kernel,
                                              .user_chain_count = user});
}

phost_bytes Scenario::noise(size_t size) {
  auto& bytes = keep(std::vector<uint8_t>(size));
  std::generate(bytes.begin(), bytes.end(), std::minstd_rand(size + 1));
  return as_abi(bytes);
}

phost_bytes Scenario::captures(std::initializer_list<uint32_t> lengths) {
  std::string& bytes = keep(std::string());
  for (const uint32_t length : lengths) {
    const phost_capture capture{0x7000 + length, length, PHOST_AT_ENTRY, PHOST_CAPTURE_BYTES};
    bytes.append(reinterpret_cast<const char*>(&capture), sizeof capture);
    bytes.append(as_text(as_span(noise(length)))).append(-length % 8, '\0');
  }
  return as_abi(as_bytes(bytes));
}

void Scenario::add_processes() {
  add(PHOST_EVENT_FORK, phost_fork{.parent_pid = 1, .parent_tid = 2});
  std::string_view("made up").copy(add(PHOST_EVENT_EXEC).event.comm, 15);
  const auto map = [&](std::string_view path, phost_mapped mapped) -> phost_event& {
    mapped.protection = PROT_READ | PROT_EXEC;
    mapped.length = 0x10000;
    phost_event& event = add(PHOST_EVENT_MAPPING, mapped).event;
    event.payload = as_abi(as_bytes(path));
    return event;
  };
  map("/opt/made up", {.start = code, .offset = 0x1000, .build_id = {16, {1, 2, 3}}});
  map("/opt/plain.so", {.start = 0x500000, .device = 0x801, .inode = 42});
  map("//anon", {.start = 0x600000, .namespace_pid = 7});
  phost_event& kernel =
      map("[kernel.kallsyms]_text", {.start = kernel_code, .offset = kernel_code});
  kernel.pid = kernel.tid = -1;
  std::string_view("renamed").copy(add(PHOST_EVENT_COMM).event.comm, 15);
}

void Scenario::add_samples() {
  const auto& clock = add_type("task-clock", PHOST_TYPE_COUNTER, stacks);
  auto& faults = add_type("page-faults:u", PHOST_TYPE_COUNTER, 0, PERF_SAMPLE_ADDR);
  faults.leader = &clock;
  auto& tick = add_type("made:tick", PHOST_TYPE_TRACEPOINT, 0);
  tick.format = as_abi(as_bytes(format));
  const auto& probe = add_type("probe_libc:inet_pton", PHOST_TYPE_PROBE, 0);

  const phost_sample in_user{.type = &clock, .ip = code, .period = 250};
  give_chain(add(PHOST_EVENT_SAMPLE, in_user), 0, 5, PHOST_STACK_COMPLETE);
  give_chain(add(PHOST_EVENT_SAMPLE, phost_sample{0, PHOST_SAMPLE_KERNEL, &clock, kernel_code, 9}),
             2, 3, PHOST_STACK_NO_UNWIND_INFO, true);
  add(PHOST_EVENT_SAMPLE, in_user);
  add(PHOST_EVENT_LOST, phost_lost{.count = 12345});
  add(PHOST_EVENT_SAMPLE, phost_sample{.type = &faults, .ip = code, .period = 1, .address = 0xbad});
  phost_event& ticked = add(PHOST_EVENT_SAMPLE, phost_sample{.type = &tick, .period = 1}).event;
  ticked.payload = as_abi(keep(std::vector<uint8_t>{1, 0, 0, 0, pid, 0, 0, 0, 77, 0, 0, 0}));
  ticked.cpu = 1;
  add(PHOST_EVENT_SAMPLE, phost_sample{.type = &probe, .ip = code + 8, .period = 1}).event.cpu = 0;
  add(PHOST_EVENT_SWITCH, phost_switch{.flags = PHOST_SWITCH_OUT | PHOST_SWITCH_PREEMPTED});
}

void Scenario::add_syscalls() {
  Step& open = add(PHOST_EVENT_SYSCALL_ENTRY, phost_syscall_entry{0, 257, {1, 2, 3, 4, 5, ~0UL}});
  open.event.payload = captures({11, 0});
  give_chain(open, 0, 4, PHOST_STACK_COPY_TOO_SHORT);
  add(PHOST_EVENT_LATE_CAPTURES).event.payload = captures({3});
  add(PHOST_EVENT_SYSCALL_EXIT, phost_syscall_exit{0, pid, -2}).event.payload = captures({144});

  phost_event& exec = add(PHOST_EVENT_SYSCALL_ENTRY, phost_syscall_entry{0, 11}).event;
  exec.tid = pid + 1;
  exec.abi = abi_->compat;
  add(PHOST_EVENT_SYSCALL_EXIT, phost_syscall_exit{0, pid + 1, 0}).event.abi = abi_->compat;
  std::string_view("signalled")
      .copy(add(PHOST_EVENT_SIGNAL, phost_signal{0, 11, 1, 2, 3, 4, 0xdead}).event.comm, 15);
  add(PHOST_EVENT_STATUS, phost_status_change{.wait_status = 139, .last = 1});
}

void Scenario::add_oversized() {
  const auto& clock = add_type("task-clock", PHOST_TYPE_COUNTER, stacks);
  for (const uint32_t depth : {2048, 2049, 6000, 30000}) {
    give_chain(add(PHOST_EVENT_SAMPLE, phost_sample{.type = &clock, .ip = code}), 3, depth,
               PHOST_STACK_COMPLETE, true);
  }
  for (uint32_t second = 32500; second <= 32736; second += 4) {
    add(PHOST_EVENT_SYSCALL_ENTRY, phost_syscall_entry{0, 1}).event.payload =
        captures({32768, second});
    add(PHOST_EVENT_LATE_CAPTURES).event.payload = captures({32768, second});
  }
}

void Scenario::add_raw() {
  const auto& copied = add_type("task-clock", PHOST_TYPE_COUNTER, stacks);
  constexpr uint64_t stack_pointer = 0x7ffc0000;
  auto& registers = keep(phost_registers{.pc = code, .valid = 0xffff});
  std::iota(registers.value, registers.value + 16, 0xa0);
  registers.value[abi_->stack_pointer] = stack_pointer;
  for (const size_t size : {5, 8192, 65300, 65536, 300000}) {
    auto& memory =
        keep(std::vector<phost_memory>{{stack_pointer - size / 65300 * 16, noise(size)}});
    if (size == 8192) {
      memory.push_back({0x5000, noise(100)});
    }
    add(PHOST_EVENT_SAMPLE, phost_sample{.type = &copied, .ip = code}).event.stack =
        &keep(phost_stack_sample{.registers = &registers,
                                 .memory = memory.data(),
                                 .kernel_chain = &kernel_code,
                                 .memory_count = static_cast<uint32_t>(memory.size()),
                                 .kernel_chain_count = 1,
                                 .replaced_returns = &code,
                                 .replaced_return_count = 1});
  }

  const auto& calls = add_type("cycles", PHOST_TYPE_COUNTER, PHOST_NEED_BRANCH_CALLS);
  add(PHOST_EVENT_SAMPLE, phost_sample{.type = &calls, .ip = code}).event.stack = &keep(
      phost_stack_sample{.user_chain = &code,
                         .branches = keep(std::vector<phost_branch>{{1, 2, 3}, {4, 5, 6}}).data(),
                         .user_chain_count = 1,
                         .branch_count = 2,
                         .branch_index = 17});
}

void Scenario::record(const std::string& path, int level, bool finish) const {
  const auto& recorder = require<phost_recorder>(host(), PHOST_RECORDER_ID);
  const char* const words[] = {"phost", "record", "made up", nullptr};
  const phost_recorder_options options{.size = sizeof options,
                                       .feeds = kind_ != raw ? every_feed : 0,
                                       .path = path.c_str(),
                                       .abi = abi_,
                                       .command_line = words,
                                       .samples = types_.data(),
                                       .sample_count = types_.size(),
                                       .syscall_stack = {.needs = stacks},
                                       .raw_stacks = kind_ == raw ? 1U : 0U,
                                       .compression_level = level};
  void* opened = nullptr;
  check(recorder.open, &host(), &options, &opened);
  const std::unique_ptr<void, void (*)(void*)> instance(opened, recorder.close);
  for (const Step& step : steps_) {
    check(recorder.write, opened, &step.event, step.frames.data(), step.frames.size(), step.end);
  }
  auto totals = sized<phost_recorder_totals>();
  finish ? check(recorder.finish, opened, &totals) : check(recorder.flush, opened);
}

std::vector<std::string> Scenario::expected() const {
  std::vector<std::string> lines;
  lines.reserve(steps_.size());
  for (const Step& step : steps_) {
    lines.push_back(text_of(step.event));
  }
  return lines;
}

}  // namespace phost::test
