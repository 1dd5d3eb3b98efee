// The options and the output of `trace`. What the two sources must agree on is in trace-sources.
#include <unistd.h>

#include <algorithm>

#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Catch::Contains;
using Catch::Matches;
using Lines = std::vector<std::string>;

#define NEEDS_ROOT SKIP_UNLESS(geteuid() == 0, "BPF and tracepoints need root")

// What a jq filter makes of the array of a trace's objects.
std::string query(const std::string& arguments, const std::string& filter) {
  return Scratch().output("phost trace --format json -o trace " + arguments +
                          " >/dev/null 2>&1; jq -jsc '" + filter + "' trace");
}

std::string text(const std::string& arguments) {
  return Scratch().output("phost trace -o trace " + arguments + " >/dev/null 2>&1; cat trace");
}

TEST_CASE("a call is one line, with its path and its result buffer") {
  NEEDS_ROOT
  const Scratch scratch;
  const Outcome traced =
      scratch.run("printf 12345 >file; chmod 644 file; phost trace -e statx stat file");
  CHECK_THAT(
      lines_of(traced.err).at(0),
      Matches(
          R"(     0\.000 \( *\d+\.\d{3} ms\): stat/\d+ statx\(dfd: CWD, filename: "file", )"
          R"(flags: SYMLINK_NOFOLLOW\|NO_AUTOMOUNT, mask: TYPE\|MODE\|NLINK\|UID\|GID\|ATIME\|MTIME\|CTIME\|INO\|SIZE\|BLOCKS\|BTIME, )"
          R"(buffer: \{ mode: IFREG\|0644, size: 5, \.\.\. \}\) = 0)"));
  CHECK_THAT(traced.out, Contains("Size: 5"));
}

TEST_CASE("a probe on libc needs no set-up, and its stack has inlined frames") {
  NEEDS_ROOT
  const std::string probe = "--no-syscalls -e probe_libc:inet_pton/";
  const std::string ping = "/ ping -c 1 -W 1 -6 ::1";
  Lines lines = lines_of(text(probe + "call-graph=dwarf" + ping));
  // Newer pings call inet_pton themselves before getaddrinfo does.
  const auto last_hit = std::find_if(lines.rbegin(), lines.rend(),
                                     [](const std::string& line) { return line.ends_with("()"); });
  REQUIRE(last_hit != lines.rend());
  lines.erase(lines.begin(), std::prev(last_hit.base()));
  REQUIRE(lines.size() >= 9);
  CHECK_THAT(lines[0], Matches(R"( +\d+\.\d{3} ping/\d+ probe_libc:inet_pton\(\))"));
  CHECK_THAT(lines[1], Matches(R"( {39}inet_pton \(/.*/libc\.so\.6\))"));
  CHECK_THAT(lines[3], Matches(R"( {39}gaih_inet \(inlined\))"));
  CHECK_THAT(lines[4], Contains(" getaddrinfo (/"));
  CHECK_THAT(lines.back(), Matches(R"( {39}\[0x[0-9a-f]+\] \(/usr/bin/ping\))"));
  CHECK(query(probe + "max-stack=3" + ping,
              "last | [(.stack | map(select(.inlined | not)) | length), .stack_end]") ==
        R"([3,"max-stack"])");
}

TEST_CASE("a process's last event is not lost to its exit") {
  NEEDS_ROOT
  const Lines lines = lines_of(Scratch().output(
      "for i in $(seq 20); do phost trace --no-comm -e syscalls:sys_enter_exit_group "
      "sh -c 'echo \"     0.000 $$ syscalls:sys_enter_exit_group()\"' 2>&1; done"));
  REQUIRE(lines.size() == 40);
  for (size_t i = 0; i < lines.size(); i += 2) {
    CHECK(lines[i + 1] == lines[i]);
  }
}

TEST_CASE("-e chooses by name, glob, class and exclusion") {
  const std::string names = "map(select(.type == \"syscall\").name) | unique";
  CHECK(query("-e brk,exit_group true", names) == R"(["brk","exit_group"])");
  CHECK(query("-e 'exit_*' -e munmap true", names) == R"(["exit_group","munmap"])");
  CHECK(query("-e %memory -e '!brk,munmap' true", names) == R"(["mmap","mprotect"])");
  CHECK(query("-e '!close' true", names + " | [index(\"close\"), index(\"brk\") != null]") ==
        "[null,true]");
}

TEST_CASE("filters") {
  CHECK(query("--failure cat /nonexistent",
              "map(select(.type == \"syscall\") | .errno != null) | unique") == "[true]");
  CHECK(query("--duration 150 -e '*sleep,close' sleep 0.2",
              "map(.name) | index(\"clock_nanosleep\") != null") == "true");
  CHECK(query("--duration 150 sleep 0.2",
              "map(select(.type == \"syscall\").duration_ns > 150e6) | unique") == "[true]");
  CHECK(query("-P /etc/passwd -e openat,close cat /etc/passwd", "map(.name)") ==
        R"(["openat","close"])");
  CHECK(query("--max-events 3 sleep 100", "length") == "3");
  CHECK(query("--min-stack 9 ls",
              "map(select(.type == \"syscall\").stack | length >= 9) | unique") == "[true]");
  CHECK(query("-D 1 -e execve sh -c 'sleep 0.1; exec /bin/true'", "last.args.filename") ==
        "/bin/true");
  CHECK(query("-D 100000 true", "length") == "0");
  CHECK(query("--no-inherit sh -c '/bin/true; /bin/true'", "map(.pid) | unique | length") == "1");
}

TEST_CASE("calls of several processes come whole and in order of time") {
  CHECK(query("sh -c 'ls /usr & ls /etc & wait'",
              "map(select((.duration_ns // 0) < 1e9).time_ns) | [. == sort, length > 100]") ==
        "[true,true]");
}

TEST_CASE("a call shows while it blocks") {
  const Lines lines = lines_of(Scratch().output(R"(
    mkfifo pipe; exec 3<>pipe; touch trace
    phost trace -o trace -P "$PWD/pipe" -e read head -c 2 <pipe >/dev/null 2>&1 &
    until grep -q '\.\.\.$' trace; do sleep 0.02; done
    printf hi >&3; wait; cat trace)"));
  REQUIRE(lines.size() == 2);
  CHECK_THAT(lines[0], Matches(R"(.* \(         \): head/\d+ read\(fd: 0<.*/pipe>, .*\) \.\.\.)"));
  CHECK_THAT(lines[1],
             Matches(R"(.* ms\): head/\d+  \.\.\. \[continued\]: read\(buf: "hi"\) += 2)"));
}

TEST_CASE("a call that was blocked before phost attached shows too, with its stack") {
  NEEDS_ROOT
  const Lines lines = lines_of(Scratch().output(R"(
    mkfifo pipe; exec 3<>pipe; touch trace
    head -c 2 <pipe >/dev/null & subject=$!
    until grep -q pipe_read /proc/$subject/wchan; do sleep 0.02; done
    phost trace -g -o trace -e read -p $subject &
    until grep -q __libc_start_main trace; do sleep 0.02; done
    printf hi >&3; wait; cat trace)"));
  CHECK_THAT(lines.front(), Matches(R"(.* read\(fd: 0<.*/pipe>, buf: 0x\w+, count: 2\) \.\.\.)"));
  CHECK(std::ranges::any_of(lines,
                            [](const std::string& line) { return line.contains(" read (/"); }));
  CHECK_THAT(lines.back(), Matches(R"(.*\[continued\]: read\(buf: "hi"\) += 2)"));
}

TEST_CASE("signals and exits show, and phost exits as the workload did") {
  const std::string others =
      "map(select(.type != \"syscall\") | [.type, .name // .signal // .status])";
  CHECK(query("sh -c 'trap \"exit 3\" USR1; kill -USR1 $$'", others) ==
        R"([["signal","SIGUSR1"],["exit",3]])");
  CHECK(query("sh -c 'kill $$'", others) == R"([["signal","SIGTERM"],["exit","SIGTERM"]])");
  CHECK(query("-e kill sh -c 'kill $$'", others) == "[]");
  CHECK(query("-e kill --exits sh -c 'kill $$'", others) == R"([["exit","SIGTERM"]])");
  CHECK(Scratch().run("phost trace sh -c 'exit 3'").status == 3);
  CHECK(Scratch().run("phost trace sh -c 'kill $$'").status == 128 + 15);
}

TEST_CASE("tracepoints and page faults stand among the calls in order of time") {
  NEEDS_ROOT
  CHECK(query("-e execve,exit_group,sched:sched_process_exec /bin/true",
              "map([.name, .args.filename])") ==
        R"([["execve","/bin/true"],["sched:sched_process_exec","/bin/true"],["exit_group",null]])");
  CHECK(query("-e syscalls:sys_enter_write --filter 'count == 2' sh -c 'echo a; echo bb; echo c'",
              "map(.args.count)") == "[2,2]");
  CHECK(query("-g -e sched:sched_process_exec true",
              ".[0].stack | [first.object, last.object != first.object]") ==
        R"(["[kernel.kallsyms]",true])");
  CHECK_THAT(text("--no-syscalls -F min true"),
             Contains(" minfault [_dl_start+0x") && Contains("] => 0x"));
}

TEST_CASE("a summary counts the same in the kernel as from the calls") {
  const std::string workload =
      " sh -c 'dd if=/dev/zero of=/dev/null bs=1 count=300; cat /no /such'";
  const std::string counts =
      "map(select(.type == \"summary\" and (.name == \"read\" or .name == \"openat\")) | [.name, "
      ".calls, .errnos]) | sort";
  const std::string counted = query("-s --summary-mode total" + workload, counts);
  CHECK(counted == query("-S --summary-mode total" + workload, counts));
  CHECK(counted == query("-e read,openat" + workload,
                         "group_by(.name) | map([.[0].name, length, (map(.errno // empty) | "
                         "group_by(.) | map({(.[0]): length}) | add // {})])"));
  // A child has its parent's name until its exec, and is listed under the later one.
  CHECK(query("-s sh -c 'for i in $(seq 30); do /bin/true; done'",
              "unique_by(.tid) | map(select(.comm == \"true\")) | length") == "30");
  CHECK(query("-s" + workload,
              "map([.min_ns, .p50_ns, .p90_ns, .p99_ns, .max_ns] | . == sort) | unique") ==
        "[true]");
  CHECK_THAT(text("--errno-summary -e openat cat /no"),
             Contains(" Summary of events:") && Contains("   openat ") && Contains("\tENOENT: "));
}

TEST_CASE("a replay prints what the live trace did") {
  const Lines lines = lines_of(Scratch().output(R"(
    mask() { sed -E 's/^[^:]*: ([a-z]+)\/[0-9]+/\1/; s/0x[0-9a-f]{8,}//g; s/ +=/ =/' "$1" | md5sum; }
    echo content >file
    phost trace -g -e openat,read,close -o live cat file >/dev/null
    phost trace record -q -g -e openat,read,close -o data cat file >/dev/null
    phost trace -i data -o replay
    mask live; mask replay; grep -c '"content\\n"' replay)"));
  REQUIRE(lines.size() == 3);
  CHECK(lines[0] == lines[1]);
  CHECK(lines[2] == "1");
}

TEST_CASE("colour is for a terminal without NO_COLOR") {
  const auto has_colour = [](const std::string& environment, const std::string& options) {
    return Scratch()
        .output("TERM=xterm " + environment + " script -qec 'phost trace -e brk " + options +
                " true' /dev/null; cat trace || true")
        .contains('\x1b');
  };
  CHECK(has_colour("NO_COLOR=", ""));
  CHECK_FALSE(has_colour("NO_COLOR=1", ""));
  CHECK_FALSE(has_colour("NO_COLOR=", "-o trace"));
}

TEST_CASE("a trace is a private file, also in place of one that was not") {
  CHECK(Scratch().output("touch old; chmod 644 old; for f in old new; do phost trace -o $f true; "
                         "done; stat -c %a old new") == "600\n600\n");
}

TEST_CASE("a call's processor can be shown, and a summary cut short") {
  NEEDS_ROOT
  const std::string pinned = "--show-cpu --expr exit_group taskset -c 0 true";
  CHECK_THAT(text(pinned), Contains("     0.000 [000] ("));
  CHECK(query(pinned, "map(.cpu)") == "[0]");
  CHECK(query("-s --max-summary 3 --sort-events true", "length") == "3");
}

}  // namespace
}  // namespace phost::test
