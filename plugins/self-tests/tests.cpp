#include "tests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <phost/cxx/self_test.hpp>
#include <set>

#include "procfs/kernel_file.hpp"
#include "requirements.hpp"

namespace phost::self_tests {
namespace {

using Lines = std::vector<std::string>;
using Parts = std::vector<std::string>;

Lines lines_of(const char* file, size_t logged) {
  const std::string text = procfs::read_file(file).value_or("");
  Lines lines;
  for (std::string_view rest = text; !rest.empty();) {
    lines.emplace_back(procfs::take_until(rest, '\n'));
    if (lines.size() <= logged) {
      fmt::print(stderr, "{}\n", lines.back());
    }
  }
  return lines;
}

// Runs a shell command in which `phost` is this phost, and gives its output.
Lines run(const std::string& command) {
  fmt::print(stderr, "$ {}\n", command);
  const std::string script =
      fmt::format(R"(phost() {{ "$PHOST" "$@"; }}; {{ {}; }} >output 2>errors)", command);
  const int status = std::system(script.c_str());
  const Lines errors = lines_of("errors", SIZE_MAX);
  Lines output = lines_of("output", 5);
  const auto complaint =
      std::ranges::find_if(errors, [](const auto& line) { return line.starts_with("phost: "); });
  fail_unless(status == 0, complaint != errors.end() ? *complaint : "a command failed");
  return output;
}

// How many lines hold these parts, in this order.
size_t count_with(const Lines& lines, const Parts& parts) {
  return std::ranges::count_if(lines, [&](const std::string& line) {
    size_t position = 0;
    for (const std::string& part : parts) {
      position = line.find(part, position);
    }
    return position != std::string::npos;
  });
}

std::string frame(std::string_view symbol) { return fmt::format(R"("symbol":"{}")", symbol); }

constexpr const char* is_inlined = R"("inlined":true)";
constexpr const char* is_complete = R"("stack_end":"complete")";

std::string record(std::string_view options, std::string_view workload) {
  return fmt::format(R"(phost record -q -e task-clock:u -F 999 {} "$PHOST" test -w {} 0.2)",
                     options, workload);
}

Lines samples_of(std::string_view options, std::string_view workload) {
  run(record(fmt::format("{} -o perf.data", options), workload));
  return run("phost script -i perf.data --format json");
}

// Every sample in the first frame's function must have the whole of that stack.
void require_stacks(const Lines& samples, const Parts& stack, const std::string& otherwise) {
  const size_t there = count_with(samples, {stack.front()});
  const size_t whole = count_with(samples, stack);
  fail_unless(there != 0, otherwise);
  fail_unless(whole == there, fmt::format("{} of {} stacks are wrong", there - whole, there));
}

void traces_syscalls(std::string_view source) {
  const Lines calls = run(fmt::format(
      R"(phost --plugin source-{} trace -o - -e landlock_add_rule "$PHOST" test -w landlock)",
      source));
  fail_unless(calls.size() == 2, fmt::format("saw {} lines for 2 calls", calls.size()));
  fail_unless(
      count_with(calls, {"landlock_add_rule(", "11", "READ_FILE", "parent_fd", "14"}) == 1 &&
          count_with(calls, {"landlock_add_rule(", "11", "CONNECT_TCP", "port", "19"}) == 1,
      "the calls' arguments are wrong");
}

}  // namespace

void traces_syscalls_with_bpf(const phost_host& /*host*/) {
  require_bpf();
  traces_syscalls("bpf");
}

void traces_syscalls_with_ptrace(const phost_host& /*host*/) {
  require_ptrace();
  traces_syscalls("ptrace");
}

// The last call of a short program is still in the buffer when phost learns that it has ended.
void sees_every_exit(const phost_host& /*host*/) {
  try {
    require_bpf();
  } catch (const Error&) {
    require_ptrace();
  }
  constexpr int runs = 5;
  for (int i = 1; i <= runs; ++i) {
    fail_unless(count_with(run("phost trace -o - -e exit_group true"), {"exit_group("}) == 1,
                fmt::format("run {} of {} did not show one exit_group", i, runs));
  }
}

void traces_tracepoints(const phost_host& /*host*/) {
  require_tracepoints();
  const Lines events = run("phost trace -o - -e sched:sched_process_exec sh -c 'exec env true'");
  fail_unless(count_with(events, {"sched:sched_process_exec", "filename", "/true"}) == 1,
              "the exec of 'true' did not show once");
}

void samples_threads(const phost_host& /*host*/) {
  require_perf_events();
  run(record("-o perf.data", "thloop"));
  const Lines samples = run("phost script -i perf.data -F tid,ip,sym");
  std::set<int> threads;
  for (const std::string& sample : samples) {
    if (sample.ends_with(" test_loop")) {
      threads.insert(std::stoi(sample));
    }
  }
  fail_unless(threads.size() == 2,
              fmt::format("{} of 2 threads have samples in test_loop", threads.size()));
}

void records_to_a_pipe(const phost_host& /*host*/) {
  require_perf_events();
  const Lines rows = run(record("-o -", "noploop") + " | phost report --stdio -i -");
  fail_unless(count_with(rows, {"%", "noploop"}) != 0, "the report has no row for noploop");
}

void unwinds_with_dwarf(const phost_host& /*host*/) {
  require_perf_events();
  require_stacks(samples_of("--call-graph dwarf", "leafloop"),
                 {frame("leaf"), frame("parent"), frame("leafloop"), is_complete},
                 "no sample is in the function leaf");
}

void names_inlined_frames(const phost_host& /*host*/) {
  require_perf_events();
  require_stacks(samples_of("--call-graph dwarf", "inlineloop"),
                 {frame("inline_leaf"), is_inlined, frame("inline_middle"), is_inlined,
                  frame("inline_parent"), frame("inlineloop")},
                 "no sample is in inline_leaf; self-tests.so must keep its debug information");
}

// ping looks the address up before it finds that there is no such interface, so it sends nothing.
void probes_inet_pton(const phost_host& /*host*/) {
  require_uprobes();
  skip_unless(count_with(run("ping -V || true"), {"iputils"}) != 0, "needs ping from iputils");
  const Lines events =
      run("phost trace -o - --format json --call-graph dwarf -e probe_libc:inet_pton "
          "ping -c 1 -I phost-none ::1 || test $? = 2");
  fail_unless(count_with(events, {"probe_libc:inet_pton"}) != 0, "the probe was not hit");
  fail_unless(
      count_with(events, {"\"stack\"", "inet_pton", "getaddrinfo", "/ping\"", is_complete}) != 0,
      "no whole stack leads from inet_pton through getaddrinfo to ping");
}

}  // namespace phost::self_tests
