// phost short of room, descriptors or a reader, and among unusual names.
#include "session.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

TEST_CASE("a call whose captures do not fit in the buffer keeps its result") {
  SKIP_UNLESS(geteuid() == 0, "BPF needs root");
  const Session session("bpf");
  CHECK(session(R"(json -m 8K --string-limit 30000 -e read dd if=/dev/zero bs=30000 count=1 2>err
      query 'map(select(.args.count == 30000).ret)')") == "[30000]");
  CHECK_THAT(session.read("err"), Contains("1 calls show addresses"));
}

TEST_CASE("LBR stacks are refused for syscalls, and not left out") {
  FOR_EACH_SOURCE
  CHECK_THAT(
      session("$TRACE --call-graph lbr touch ran 2>&1 || ls"),
      Contains("no LBR call stacks") && Contains("--call-graph dwarf") && !Contains("ran\n"));
}

TEST_CASE("repeated signals end a phost whose reader is stuck") {
  FOR_EACH_SOURCE
  CHECK(session(R"(mkfifo stuck; exec 3<>stuck
      $TRACE -o stuck sh -c 'scenes many-calls 16000; touch done' & tracer=$!
      await test -e done
      has_ended() { ! kill $tracer; }
      await has_ended
      wait $tracer || echo $?)") == "143\n");
}

TEST_CASE("no file takes the place of a closed standard descriptor") {
  CHECK(Session("ptrace")(R"($TRACE -o trace sh -c 'readlink /proc/$PPID/fd/2
      test -e /proc/$$/fd/2 || echo closed' <&- 2>&-)") == "/dev/null\nclosed\n");
}

// ptrace holds each process until its mappings have been read, so these have no race.
TEST_CASE("processes that generate code cost no descriptors, in a container or not") {
  const std::string container = GENERATE("env", "unshare -m");
  SKIP_UNLESS(container == "env" || geteuid() == 0, "a container needs root");
  CHECK(Session("ptrace")("$TRACE -g -e getppid -o trace " + container + R"( bash -c '
      for round in 1 2; do
        for _ in {1..5}; do storms generate; done
        ls /proc/$PPID/fd >held$round
      done'
      diff held1 held2 || true)")
            .empty());
}

TEST_CASE("more programs than descriptors cost names, and no events") {
  const Session session("ptrace");
  CHECK(session(R"(for i in {1..80}; do cp /bin/true true$i; done
      (ulimit -n 64; json -g -e exit_group bash -c 'for each in ./true*; do $each; done' 2>err)
      query '[length, .[0].stack_end, .[-1].stack_end, .[-1].stack[0].symbol]')") ==
        R"([81,"complete","complete","_exit"])");
  CHECK_THAT(session.read("err"), Contains("ulimit -Hn"));
}

TEST_CASE("more threads than descriptors cost no names, paths or stacks") {
  FOR_EACH_SOURCE
  CHECK(session(R"sh(cc -O2 -pthread -o many "$SOURCE/tests/bench/programs/many.c"
      (ulimit -n 128; json -g -e read ./many threads 300)
      query 'map(select(.tid != .pid and .args.count == 1) | [.comm, .fds[][:5], .stack_end]) |
             [length, unique[]]')sh") == R"([300,["many","pipe:","complete"]])");
}

TEST_CASE("thousands of threads that wake at once lose no event") {
  SKIP_UNLESS(geteuid() == 0 && Scratch().run("chrt -f 1 true").status == 0,
              "needs root and a real-time priority");
  CHECK(Session("bpf")(R"sh(cc -O2 -pthread -o many "$SOURCE/tests/bench/programs/many.c"
      $TRACE -g -o trace ./many threads 5000 2>err
      grep -c ' getppid(' trace; grep -c 'larger buffer' err || true)sh") == "5000\n0\n");
}

TEST_CASE("a stack pointer in no mapping ends the stack, and not the trace") {
  FOR_EACH_SOURCE
  SKIP_UNLESS(session.run("uname -m").out == "x86_64\n", "the program is x86-64's");
  session.write("adrift.s", R"(.globl _start
      _start: mov $4096, %rsp; mov $231, %eax; xor %edi, %edi; syscall)");
  CHECK(session(R"(cc -nostdlib -static -o adrift adrift.s; json -g -e exit_group ./adrift 2>err
      query 'map(.stack[].object | ltrimstr(env.HOME))')") == R"(["/adrift"])");
}

TEST_CASE("a lease on a mapped file does not hold the trace up") {
  // The kernel would make an open wait for 45 seconds.
  CHECK(Session("ptrace")(R"(cp /bin/true leased
      timeout -s KILL 40 $TRACE -g -o trace storms lease leased && echo ended)") == "ended\n");
}

TEST_CASE("every call of a storm of threads, forks and libraries has a whole stack") {
  FOR_EACH_SOURCE
  const std::string seen = session(R"(json -g -e getppid storms soak 1
      query '[length, (map(.stack_end) | unique[])]')");
  CHECK(seen == "[" + lines_of(session.read("out")).at(0) + R"(,"complete"])");
}

TEST_CASE("paths may have spaces and any script, and the locale changes nothing") {
  FOR_EACH_SOURCE
  CHECK(session(R"sh(folder='Iı 目录 ü'; mkdir "$folder"; cp "$(command -v storms)" "$folder/ب c"
      TMPDIR=$folder phost --plugin source-)sh" +
                source + R"sh( \
        trace record -g -e getppid -o "$folder/r é" "$folder/ب c" soak 0 >/dev/null 2>&1
      phost trace -i "$folder/r é" --format json -o trace
      query '.[0] | [.comm, .stack[1].symbol, (.stack[1].object | ltrimstr(env.HOME))]')sh") ==
        R"(["ب c","make_calls","/Iı 目录 ü/ب c"])");

  SKIP_UNLESS(session.run("localedef -i tr_TR -f ISO-8859-9 ./tr").status == 0, "needs locales");
  CHECK(session(R"sh(show() {
        for command in 'trace -S --duration 0.0001 -o -' script 'report --stdio' 'evlist -v'; do
          env "$@" phost $command -i I*/r*
        done
      }
      show LC_ALL=C >plain
      show LOCPATH="$PWD" LC_ALL=tr >turkish
      cmp plain turkish
      env LOCPATH="$PWD" LC_ALL=tr printf %.1f 1)sh") == "1,0");
}

}  // namespace
}  // namespace phost::test
