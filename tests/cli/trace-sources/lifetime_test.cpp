// How a trace starts and ends, and that it accounts for every call, with either source.
#include "session.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

// Starts $ticker, with two threads, and defines a check that it is alive and free.
const std::string ticker = R"sh(
    scenes ticks & ticker=$!
    await test -e ready
    switches() { awk '/^voluntary/ { print $2 }' /proc/$ticker/status; }
    has_run_since() { (( $(switches) > $1 + 3 )); }
    is_free() { ! grep -q 'TracerPid:.[1-9]' /proc/$ticker/task/*/status; }
    runs_on() { await is_free; await has_run_since "$(switches)"; }
    )sh";

TEST_CASE("attaching shows every thread and its open descriptors, and leaves it running") {
  FOR_EACH_SOURCE
  CHECK(session(ticker + R"(
      $TRACE --format json -o trace -g -e faccessat,fsync -p $ticker & tracer=$!
      await grep -q '"first"' trace
      await grep -q '"second"' trace
      await grep -q '"fsync"' trace
      kill -TERM $tracer; wait $tracer
      runs_on
      query 'map(.args.filename // .fds["77"]) | unique'
      query 'map(.stack_end) | unique')") == R"(["/dev/zero","first","second"]["complete"])");
}

TEST_CASE("-t attaches to one thread only") {
  FOR_EACH_SOURCE
  CHECK(session(ticker + R"sh(
      json -e faccessat --max-events 10 -t "$(ls /proc/$ticker/task | grep -vx $ticker)"
      runs_on
      query 'map(.args.filename) | [length] + unique')sh") == R"([10,"second"])");
}

TEST_CASE("after kill -9 an attached process runs on, and no program stays loaded") {
  FOR_EACH_SOURCE
  const std::string programs = session(ticker + R"sh(
      $TRACE -o trace -p $ticker & tracer=$!
      await grep -q first trace
      ids=$(cat /proc/$tracer/fdinfo/* | awk '/^prog_id/ { print $2 }' | sort -u)
      kill -9 $tracer
      runs_on
      is_gone() { ! bpftool prog show id $1 >/dev/null; }
      for id in $ids; do await is_gone $id; echo $id; done)sh");
  CHECK(programs.empty() != session.uses_bpf());
}

TEST_CASE("kill -9 at any moment of a live command leaves nothing stopped or behind") {
  const std::string command = GENERATE(
      "--plugin source-ptrace trace -g -o trace", "trace -g -o trace",
      "--plugin source-ptrace trace -e openat -o trace", "record -g", "stat", "top --stdio");
  CAPTURE(command);
  SKIP_UNLESS(geteuid() == 0 || command.starts_with("--plugin"), "needs root");
  // Most moments fall in the first few milliseconds, while phost is setting up.
  CHECK_NOTHROW(Session("ptrace")(ticker + "command='" + command + R"sh('
      RANDOM=1
      is_over() { ! ps -o stat= -s $1 | grep -v Z; }
      is_gone() { ! bpftool prog show id $1 >/dev/null; }
      for target in "-p $ticker" 'storms soak 0'; do
        [[ $command != top* || $target == -p* ]] || continue
        for scale in 4 16 64 256; do
          setsid phost $command $target >/dev/null 2>&1 & tracer=$!
          sleep $((RANDOM % scale)).$((RANDOM % 10))e-3
          ids=$(cat /proc/$tracer/fdinfo/* | awk '/^prog_id/ { print $2 }' || true)
          kill -9 $tracer || true
          wait $tracer || (( $? == 137 ))
          await is_over $tracer
          for id in $ids; do await is_gone $id; done
          runs_on
        done
      done)sh"));
}

TEST_CASE("a workload's calls go on working after phost has ended or been killed") {
  FOR_EACH_SOURCE
  session.write("daemon", "touch started; timeout 100 cat gate; cat daemon >copy && touch done");
  const std::string start = GENERATE(
      "$TRACE -e openat -o trace sh -c 'sh daemon >/dev/null 2>&1 &' | cat",
      "$TRACE -e openat -o trace sh daemon & await test -e started; kill -9 $!; wait $! || true");
  session("mkfifo gate\n" + start + "\n: >gate; await test -e done");
  CHECK(session.read("copy") == session.read("daemon"));
}

TEST_CASE("a failed exec is all that shows of a workload that cannot start") {
  FOR_EACH_SOURCE
  CHECK(session(R"(echo '#!/absent' >script; chmod +x script
      json ./script 2>err || echo -n $?
      query 'map([.name, .errno])')") == R"(127[["execve","ENOENT"]])");
}

TEST_CASE("Ctrl-C ends the workload and phost, with the output flushed") {
  FOR_EACH_SOURCE
  CHECK(session(R"(set -m
      $TRACE --format json -o trace scenes ticks &
      await test -e ready
      kill -INT -- -$!; wait $! || echo -n $?
      query '[any(.name == "creat"), .[-1].type, .[-1].signal]')") ==
        R"(130[true,"exit","SIGINT"])");
}

TEST_CASE("a closed pipe and a full disk end phost") {
  FOR_EACH_SOURCE
  CHECK(session(ticker + R"(
      { $TRACE -o - -e faccessat -p $ticker 2>err || true; } | head -n 3 | wc -l
      runs_on)") == "3\n");
  CHECK_THAT(session("$TRACE -o /dev/full scenes ticks 2>&1 || echo status $?"),
             Contains("No space left on device") && Contains("status 1\n"));
}

TEST_CASE("all calls of 16 processes are printed, however long the reader sleeps") {
  FOR_EACH_SOURCE
  // The reader starts once the workload has ended. ptrace takes some microseconds for each call.
  const std::string calls = session.uses_bpf() ? "1000000" : "64000";
  CHECK(session("$TRACE -o - sh -c 'scenes many-calls " + calls + R"(; touch done' |
                { await test -e done; grep -cE 'scenes/.*getppid\(\) += [0-9]+$|LOST'; })") ==
        calls + "\n");
}

TEST_CASE("with a tiny buffer, printed and lost calls add up, and gaps stand among the calls") {
  SKIP_UNLESS(geteuid() == 0, "BPF needs root");
  CHECK(Session("bpf")(R"($TRACE -m 2 -e getppid -o trace scenes many-calls 1000000 2>err
      awk '/getppid\(/ && !/continued/ { ++calls; inside += gap }
           match($0, /LOST [0-9]+/) { calls += substr($0, RSTART + 5); gap = 1 }
           END { print calls, (inside > 0) }' trace)") == "1000000 1\n");
}

TEST_CASE("two tracers and perf each see all calls") {
  FOR_EACH_SOURCE
  SKIP_UNLESS(geteuid() == 0 && have_program("perf"), "needs root and perf");
  CHECK(session(R"(
      unshare -m perf stat -x, -o counted -e syscalls:sys_enter_getppid \
        phost trace -e getppid -o outer $TRACE -e getppid -o inner scenes many-calls 1600
      grep -cE 'scenes/.*getppid.* = [0-9]' outer inner
      awk -F, '/getppid/ { print ($1 >= 1600) }' counted)") == "outer:1600\ninner:1600\n1\n");
}

// A copy of the installation that any user can read, and a command prefix that drops privilege.
const std::string ordinary_user = R"sh(
    root=$(dirname "$(command -v phost)")/..
    mkdir bin; cp "$root/bin/phost" bin; cp -r "$root/lib" .; chmod 755 .
    (( EUID != 0 )) || USER_ONLY='setpriv --reuid 65534 --regid 65534 --clear-groups'
    )sh";

TEST_CASE("an ordinary user gets ptrace, and is told so in one line") {
  const Session session("ptrace");
  CHECK(session(ordinary_user + R"(
      $USER_ONLY bin/phost trace -g -e openat --format json -o - cat /dev/null >trace 2>err
      query '.[-1] | [.args.filename, .fds[], .stack_end]')") ==
        R"(["/dev/null","/dev/null","complete"])");
  const std::vector<std::string> notes = lines_of(session.read("err"));
  REQUIRE(notes.size() == 1);
  CHECK_THAT(notes[0], Contains("using ptrace"));
}

TEST_CASE("what ptrace cannot trace is refused with a remedy") {
  const Session session("ptrace");
  CHECK_THAT(session("$TRACE -a true 2>&1 || true"), Contains("whole system") && Contains("-p"));
  CHECK_THAT(session("$TRACE -o outer $TRACE true 2>&1 || true"), Contains("already traces it"));
  SKIP_UNLESS(geteuid() == 0, "needs a second user");
  CHECK_THAT(session(ordinary_user + ticker + "$USER_ONLY bin/phost trace -p $ticker 2>&1 || true"),
             Contains("not permitted") && Contains("as root"));
}

}  // namespace
}  // namespace phost::test
