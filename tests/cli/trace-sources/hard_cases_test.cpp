// What both sources must get right about the traced program.
#include <algorithm>

#include "session.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

bool has_namespaces() { return Scratch().run("unshare -pf --mount-proc true").status == 0; }

TEST_CASE("strings at a page's edge or in pages that are not resident, and bad pointers") {
  FOR_EACH_SOURCE
  CHECK(session(R"(json -e faccessat scenes strings
                   query 'map([.args.filename, .errno, .unreadable[0]] | join(" "))')") ==
        R"(["across ENOENT ","edge ENOENT ","cold ENOENT ","0x8 EFAULT filename"])");
  CHECK(
      session("json -e execve scenes strings; query '.[1] | [.args.filename, .args.argv, .ret]'") ==
      R"(["/bin/true",["true","cold word"],0])");
}

TEST_CASE("an exec from a thread returns, and the new program is followed") {
  FOR_EACH_SOURCE
  const std::string options = GENERATE("", "-e execve,write --exits");
  CHECK(session("json " + options + R"( scenes exec-from-thread
      query '.[0].pid as $pid | map(select(.name == "execve" or .name == "write"))[1:] |
             map([.name, .pid == $pid, .ret])'
      query 'map(select(.name == "write"))[0] | [.comm, .tid == .pid]'
      query '.[-1] | [.type, .status]')") ==
        R"([["execve",true,0],["write",true,14]]["echo",true]["exit",0])");
}

TEST_CASE("short-lived children of vfork are all seen, with whole stacks") {
  FOR_EACH_SOURCE
  CHECK(session(R"(json -g -e execve,exit_group,wait4 scenes vforks 50
      query 'map(select(.name == "wait4").ret) == map(select(.comm == "true" and
                                                             .name == "exit_group").pid)'
      query '.[1:] | group_by(.name) | map([.[0].name, length, (map(.stack_end) | unique[])])')") ==
        R"(true[["execve",50,"complete"],["exit_group",51,"complete"],["wait4",50,"complete"]])");
}

TEST_CASE("a restarted call shows its interruption, the signal and its result") {
  FOR_EACH_SOURCE
  CHECK(session(R"(json -e read --signals scenes restart
      query 'map(select(.args.fd == 77 or .type == "signal") | .errno // .args.buf // .name)')") ==
        R"(["ERESTARTSYS","SIGALRM","x"])");
}

TEST_CASE("SIGCHLD tells how long the child has run") {
  FOR_EACH_SOURCE
  // The child spins until its own limit of a second of processor time ends it.
  CHECK(session(
            R"(json -e kill --signals bash -c '(ulimit -c 0 -t 1; while :; do :; done); true' 2>err
      query 'map(select(.name == "SIGCHLD").args | .si_utime + .si_stime | . > 50 and . < 500)')") ==
        "[true]");
}

TEST_CASE("stops and continues reach a traced child as they would an untraced one") {
  FOR_EACH_SOURCE
  const std::string options = GENERATE("", "-e kill --signals");
  CHECK_THAT(session("json " + options + " scenes job-control; query 'map(.name)'"),
             Contains("SIGSTOP"));
}

TEST_CASE("in a PID namespace ids are the user's, and a reused one inherits nothing") {
  FOR_EACH_SOURCE
  SKIP_UNLESS(has_namespaces(), "cannot make a PID namespace");
  CHECK(session(R"(unshare -pf --mount-proc $TRACE --format json -o trace -e fsync scenes reuse-pid
                   query 'map([.pid, .tid, .comm, .fds["77"]])')") ==
        R"([[500,500,"first","/dev/null"],[500,500,"second","/dev/zero"]])");
}

TEST_CASE("a process in a nested PID namespace has the id that phost's user sees") {
  FOR_EACH_SOURCE
  SKIP_UNLESS(has_namespaces(), "cannot make a PID namespace");
  CHECK(session(R"(json -e clone,getpid unshare -pf sh -c :
      query '(map(select(.name == "clone"))[0].ret) as $child |
             map(select(.comm == "sh"))[0] | [.pid == $child, .ret]')") == "[true,1]");
}

TEST_CASE("each call gets the names and layouts of its own ABI") {
  FOR_EACH_SOURCE
  SKIP_UNLESS(session.run("echo 'int main() {}' | $GCC32 -xc - && ./a.out").status == 0,
              "cannot build and run i386 programs");
  CHECK(session(R"(json -e getpid,writev scenes both-abis
                   query 'map([.name, .errno // .ret == .pid])')") ==
        R"([["getpid",true],["writev","EBADF"]])");
  CHECK(session(R"($GCC32 -o writes "$SOURCE/tests/cli/trace-sources/programs/writes.c"
      json -g -e writev,mmap2 ./writes
      query 'map(select(.name == "writev"))[0] | [.args.vec[].iov_base, .ret, .stack_end]'
      query 'map(select(.name == "mmap2").ret > 0) | unique')") ==
        R"(["one","three",8,"complete"][true])");
}

TEST_CASE("sockets show their endpoints") {
  FOR_EACH_SOURCE
  const std::string shown = session(R"(json -e fsync scenes sockets; jq -r '.fds[]' trace)");
  CHECK(lines_of(shown).size() == 3);
  CHECK(shown == session.read("out"));
}

TEST_CASE("stacks go on from an alternate signal stack, in any thread") {
  FOR_EACH_SOURCE
  CHECK(session(R"(json -g -e faccessat scenes alternate-stacks
      query 'map([.args.filename, .stack_end, any(.stack[]; .symbol == "interrupted")]) |
             [length] + unique')") ==
        R"([4,["handler","complete",true],["plain","complete",true]])");
}

TEST_CASE("traced bytes stay text, and JSON keeps each of them") {
  FOR_EACH_SOURCE
  for (const std::string format : {"text", "strace", "json"}) {
    const std::string trace =
        session("$TRACE -y -e creat,fsync -o - --format " + format + " scenes hostile-bytes");
    CHECK(std::ranges::count_if(trace, [](char c) { return c < ' ' || c > '~'; }) ==
          (format == "strace" ? 3 : 2));  // the ends of lines; strace's syntax shows the exit too
    if (format == "json") {
      CHECK_THAT(trace, Contains(R"("comm":"\u001b[2J\n\udcff")") &&
                            Contains(R"("a\u001b]0;x\u0007\udcff\u009b\"\n")"));
    }
  }
}

TEST_CASE("both sources give the same calls and the same stacks") {
  SKIP_UNLESS(geteuid() == 0, "BPF needs root");
  const Session session("bpf");
  const std::string lines = session(R"(
      for source in bpf ptrace; do
        phost --plugin source-$source trace --format json -o trace -g tar cf out /etc/passwd
        jq -c '[.name, .comm, .errno, .args.filename, .args.flags, .fds, .stack_end,
                (select(.fds[]? == "/etc/passwd") | .args.buf), (.stack[]? | [.symbol, .offset])]
              ' trace | sed -E 's,(/proc/|:\[)[0-9]+,,g' >$source
      done
      diff bpf ptrace >&2
      wc -l <bpf)");
  CHECK(std::stoi(lines) > 50);
}

}  // namespace
}  // namespace phost::test
