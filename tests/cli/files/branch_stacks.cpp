// LBR call stacks without the hardware: a program is single-stepped, and a ring of its calls is
// kept as the processor would keep it.
#include <linux/perf_event.h>
#include <phost/draft/recorder.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <filesystem>
#include <phost/cxx/plugin.hpp>
#include <phost/cxx/reader.hpp>
#include <sstream>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Addresses = std::vector<uint64_t>;

// The addresses of each sample in the output of `script -F ip`.
std::vector<Addresses> stacks_in(const std::string& text) {
  std::vector<Addresses> stacks;
  bool inside = false;
  for (const std::string& line : lines_of(text)) {
    if (line.starts_with('\t') && !inside) {
      stacks.emplace_back();
    }
    inside = line.starts_with('\t');
    if (inside) {
      stacks.back().push_back(std::stoull(line, nullptr, 16));
    }
  }
  return stacks;
}

TEST_CASE("the public LBR recording gives the addresses that perf lists") {
  const std::string stem = source_path("../shared/recordings/kdab-lbr-callstack");
  SKIP_UNLESS(std::filesystem::exists(stem + ".data"), "../shared/recordings is absent");
  const Scratch scratch;
  std::vector<Addresses> ours =
      stacks_in(scratch.output("phost script -F tid,time,ip -i '" + stem + ".data'"));
  const std::vector<Addresses> listed =
      stacks_in(scratch.output("cat '" + stem + ".addresses.txt'"));
  REQUIRE(ours.size() == 29);
  REQUIRE(listed.size() == 29);
  const auto in_user = [](uint64_t address) { return address >> 63 == 0; };
  size_t identical = 0;
  for (size_t i = 0; i < ours.size(); ++i) {
    CAPTURE(i);
    identical += ours[i] == listed[i] ? 1 : 0;
    // Where a sample is in the kernel, perf repeats its kernel address as the first user frame.
    // phost shows the user address that entered the kernel.
    const size_t leaf = std::ranges::find_if(ours[i], in_user) - ours[i].begin();
    if (!in_user(listed[i].at(leaf))) {
      ours[i][leaf] = listed[i][leaf];
    }
    CHECK(ours[i] == listed[i]);
  }
  CHECK(identical == 17);
}

#ifdef __x86_64__

constexpr size_t capacity = 16;

struct Sample {
  uint64_t ip;
  std::vector<phost_branch> calls;  // all of them, newest first
  size_t held;                      // how many the ring still has

  [[nodiscard]] Addresses addresses(size_t count) const {
    Addresses result{ip};
    for (size_t i = 0; i < count; ++i) {
      result.push_back(calls[i].from);
    }
    return result;
  }
};

std::vector<Sample> single_step(const std::string& program) {
  const pid_t child = fork();
  if (child == 0) {
    ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    execl(program.c_str(), program.c_str(), nullptr);
    _exit(127);
  }
  std::vector<Sample> samples;
  Sample state{};
  Addresses returns;
  user_regs_struct before{};
  for (int status = 0; waitpid(child, &status, 0) == child && WIFSTOPPED(status);) {
    user_regs_struct now{};
    ptrace(PTRACE_GETREGS, child, nullptr, &now);
    const auto word_at = [&](uint64_t address) -> uint64_t {
      return ptrace(PTRACE_PEEKDATA, child, address, nullptr);
    };
    constexpr uint64_t longest_instruction = 15;
    if (now.rsp == before.rsp - 8 && word_at(now.rsp) - before.rip - 1 < longest_instruction &&
        word_at(now.rsp) != now.rip) {
      state.calls.insert(state.calls.begin(), {before.rip, now.rip});
      state.held = std::min(state.held + 1, capacity);
      returns.push_back(word_at(now.rsp));
    } else if (now.rsp == before.rsp + 8 && !returns.empty() && now.rip == returns.back()) {
      state.calls.erase(state.calls.begin());
      state.held -= state.held != 0 ? 1 : 0;
      returns.pop_back();
    } else if (now.rip == before.rip + 1 && (word_at(before.rip) & 0xff) == 0xcc) {
      state.ip = now.rip;
      samples.push_back(state);
    }
    before = now;
    ptrace(PTRACE_SINGLESTEP, child, nullptr, nullptr);
  }
  return samples;
}

void write_recording(const std::string& path, const std::string& program,
                     const std::vector<Sample>& samples) {
  const perf_event_attr attr{.type = PERF_TYPE_HARDWARE, .sample_period = 1};
  const phost_event_type type{.size = sizeof type,
                              .kind = PHOST_TYPE_COUNTER,
                              .name = "cycles:u",
                              .attr = {reinterpret_cast<const uint8_t*>(&attr), sizeof attr}};
  const phost_sample_request request{&type, {.needs = PHOST_NEED_BRANCH_CALLS}};
  const phost_recorder_options options{.size = sizeof options,
                                       .path = path.c_str(),
                                       .abi = &native_abi(),
                                       .samples = &request,
                                       .sample_count = 1,
                                       .raw_stacks = 1};
  const auto& recorder = require<phost_recorder>(host(), PHOST_RECORDER_ID);
  void* instance = nullptr;
  check(recorder.open, &host(), &options, &instance);

  // A static program that is not position-independent lies at its offsets plus 0x400000.
  const phost_mapped mapped{sizeof mapped, PROT_READ | PROT_EXEC, 0x400000, 0x100000};
  phost_event event{.size = sizeof event,
                    .kind = PHOST_EVENT_MAPPING,
                    .pid = 9,
                    .tid = 9,
                    .comm = "calls",
                    .detail = &mapped,
                    .payload = as_abi(as_bytes(program))};
  check(recorder.write, instance, &event, nullptr, 0, 0);
  for (const Sample& sample : samples) {
    const phost_sample detail{sizeof detail, 0, &type, sample.ip, 1};
    const phost_stack_sample stack{
        .size = sizeof stack,
        .user_chain = &sample.ip,
        .branches = sample.calls.data(),
        .user_chain_count = 1,
        .branch_count = static_cast<uint32_t>(sample.held),
        .branch_index = static_cast<int64_t>(sample.calls.size() % capacity),
        .branch_capacity = capacity};
    event.kind = PHOST_EVENT_SAMPLE;
    event.time_ns += 1000;
    event.detail = &detail;
    event.payload = {};
    event.stack = &stack;
    check(recorder.write, instance, &event, nullptr, 0, 0);
  }
  auto totals = sized<phost_recorder_totals>();
  check(recorder.finish, instance, &totals);
  recorder.close(instance);
}

TEST_CASE("a single-stepped program's branch stacks") {
  const Scratch scratch;
  scratch.output(
      "cp \"$SOURCE\"/tests/cli/files/programs/calls.c . && gcc -O1 -g -static -o calls calls.c");
  const std::vector<Sample> samples = single_step(scratch.path("calls"));
  REQUIRE(samples.size() == 32);
  REQUIRE(samples[30].calls.size() > 2 * capacity);
  write_recording(scratch.path("perf.data"), scratch.path("calls"), samples);

  std::vector<Addresses> held;
  std::vector<Addresses> whole;
  std::string ends;
  for (const Sample& sample : samples) {
    held.push_back(sample.addresses(sample.held));
    whole.push_back(sample.addresses(sample.calls.size()));
    ends += sample.held == sample.calls.size() ? "true\n" : "false\n";
  }
  const std::string completeness = " --format json | jq '.stack_end == \"complete\"'";
  CHECK(stacks_in(scratch.output("phost script -F ip --no-inline")) == held);
  CHECK(scratch.output("phost script" + completeness) == ends);

  // The last sample holds one call, which no earlier sample has seen.
  whole.back() = held.back();
  CHECK(stacks_in(scratch.output("phost script -F ip --no-inline --stitch-lbr")) == whole);
  CHECK(scratch.output("phost script --stitch-lbr" + completeness + " | grep -c true") == "31\n");

  const auto line = [&](const std::string& mark) {
    return "calls.c:" +
           lines_of(scratch.output("grep -n 'line: " + mark + "' calls.c | cut -d: -f1")).at(0);
  };
  CHECK(scratch.output("phost script --fields +srcline | grep -o 'calls.c:.*' | sed -n 1,4p") ==
        line("store") + " (inlined)\n" + line("leaf") + "\n" + line("visit") + " (inlined)\n" +
            line("descend") + "\n");

  SKIP_UNLESS(have_program("perf"), "perf is not installed");
  // The two choose different aliases of __libc_start_main.
  const std::string names = " script -F ip,sym --no-inline | awk 'NF { print substr($2, 1, 17) }'";
  CHECK(scratch.output("perf" + names) == scratch.output("phost" + names));
  CHECK(lines_of(scratch.output("perf script --stitch-lbr -F ip --no-inline")).size() >
        lines_of(scratch.output("perf script -F ip --no-inline")).size());
}

#endif

}  // namespace
}  // namespace phost::test
