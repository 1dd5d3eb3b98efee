#include <unistd.h>

#include "arch-kit/kernel_check.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

constexpr const char* squeezed = " | sed -E 's/^ *[0-9]+: //; s/ +/ /g'";

// One of the self-tests runs phost under ptrace, where LeakSanitizer does not work.
const int leaks_are_unchecked = setenv("LSAN_OPTIONS", "detect_leaks=0", 1);

// A copy of phost in the scratch folder, whose plugins can be tampered with.
void install(const Scratch& scratch) {
  scratch.output("mkdir bin; cp '" + build_path("bin/phost") + "' bin; cp -r '" +
                 build_path("lib") + "' .; chmod -R go-w .; chmod 755 .");
}

TEST_CASE("no self-test fails on this machine") {
  const Scratch scratch;
  // That one changes ftrace's settings, and runs in a guest.
  const Outcome outcome =
      scratch.run("mkdir tmp; TMPDIR=tmp phost test -s 'function graph' && rmdir tmp");
  INFO(outcome.out << outcome.err);
  CHECK(outcome.status == 0);
  CHECK(lines_of(outcome.out).size() == lines_of(scratch.output("phost test list")).size());
  CHECK_THAT(outcome.out, Contains("Skip (user override)"));
  SKIP_UNLESS(geteuid() == 0, "some need root");
  for (const std::string& line : lines_of(outcome.out)) {
    CHECK_THAT(line, Catch::EndsWith(": Ok") || Contains("this machine is not") ||
                         Contains("user override"));
  }
}

TEST_CASE("an ordinary user gets reasons, not failures") {
  SKIP_UNLESS(geteuid() == 0, "needs root to become another user");
  const Scratch scratch;
  install(scratch);
  CHECK_THAT(scratch.output(std::string("setpriv --reuid 65534 --regid 65534 --clear-groups "
                                        "bin/phost test -s 'function graph'") +
                            squeezed),
             Contains("through BPF : Skip (needs root)") && Contains("ping : Skip (needs root)"));
}

TEST_CASE("each self-test fails when what it checks is broken") {
  SKIP_UNLESS(geteuid() == 0, "some need root");
  const auto [damage, tests] = GENERATE(table<std::string, std::vector<std::string>>({
      {"rm beauty.so", {"BPF", "ptrace"}},
      {"rm source-bpf.so source-ptrace.so source-perf.so", {"exit race", "Tracepoints"}},
      {"rm unwind-dwarf.so", {"DWARF", "inet_pton"}},
      {"strip -g self-tests.so", {"Inline"}},
      {"strip self-tests.so", {"thread", "Pipe", "DWARF"}},
  }));
  const Scratch scratch;
  install(scratch);
  scratch.output("cd lib/phost/plugins; " + damage);
  for (const std::string& test : tests) {
    const Outcome outcome = scratch.run("bin/phost test '" + test + "'");
    CAPTURE(damage, test);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.out, Contains(": FAILED! ("));
  }
}

TEST_CASE("an architecture's self-test fails when its tables are wrong") {
  phost_abi abi = native_abi();
  abi.stack_pointer ^= 1;
  CHECK_THROWS_WITH(arch::check_against_kernel(abi), Contains("is read wrongly"));
  abi.audit_arch ^= 1;
  CHECK_THROWS_WITH(arch::check_against_kernel(abi), Contains("another ABI"));
}

TEST_CASE("a plugin adds self-tests, which are chosen by name or number") {
  const Scratch scratch;
  scratch.output(
      R"(cc -shared -fPIC -I"$SOURCE"/kernel-api/include -o verdicts.so "$SOURCE"/tests/cli/self-tests/programs/verdicts.c)");
  const std::string test = "phost --plugin ./verdicts.so test ";
  // The output would not end while the first test's child lived, as it inherits descriptor 3.
  const Outcome all = scratch.run(test + "OUTSIDE -v 3>&1" + squeezed);
  CHECK(all.status == 1);
  CHECK(
      all.out ==
      "Outside passes : Ok\n a \\x1b[1m detail\nOutside skips : Skip (not for you)\n"
      "Outside fails : FAILED! (it broke; mend it)\nOutside dies : FAILED! (ended by signal 9)\n");
  CHECK(scratch.output(test + "$(" + test + "list passes skips | cut -d: -f1)" + squeezed) ==
        "Outside passes : Ok\nOutside skips : Skip (not for you)\n");
}

TEST_CASE("the workloads are perf's, and spend their time where perf finds it") {
  const Scratch scratch;
  CHECK(scratch.output("phost test --list-workloads | xargs") ==
        "noploop thloop leafloop sqrtloop brstack datasym landlock inlineloop\n");
  SKIP_UNLESS(have_program("perf"), "needs perf");
  for (const auto& [workload, function] : {std::pair{"noploop", "noploop"},
                                           {"thloop", "test_loop"},
                                           {"leafloop", "leaf"},
                                           {"sqrtloop", "sqrtloop"},
                                           {"brstack", "brstack_bench"},
                                           {"datasym", "datasym"},
                                           {"inlineloop", "inline_parent"}}) {
    CHECK_THAT(scratch.output(
                   std::string("perf record -q -B -N --no-bpf-event -e task-clock:u -o - "
                               "phost test -w ") +
                   workload + " 0.1 | perf script -i - -F ip,sym | awk '{ print $2 }' | sort -u"),
               Contains(function + std::string("\n")));
  }
}

TEST_CASE("wrong words are refused before anything is traced") {
  const auto [words, cause] = GENERATE(table<std::string, std::string>({
      {"test 999", "no test matches '999'"},
      {"test list nothing", "no test matches 'nothing'"},
      {"test -w nothing", "no workload 'nothing'"},
      {"test -w noploop soon", "soon"},
      {"test -w noploop 1 2", "unexpected argument '2'"},
      {"ftrace -t wakeup true", "function_graph"},
      {"ftrace -t function -G vfs_read true", "are for function_graph"},
      {"ftrace --func-opts call-graph true", "choose some with -T"},
      {"ftrace profile --graph-opts verbose true", "'verbose' is not one of"},
      {"ftrace profile -s size true", "total"},
      {"ftrace latency true", "name one with -T"},
      {"ftrace latency -T a --min-latency 5 true", "need --bucket-range"},
      {"ftrace latency -T a --bucket-range 1 --max-latency 99999999 true", "10000 buckets"},
  }));
  const Outcome outcome = Scratch().run("phost " + words);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Contains(cause));
}

}  // namespace
}  // namespace phost::test
