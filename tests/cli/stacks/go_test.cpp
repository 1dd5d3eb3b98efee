// Go's stacks, which are in its heap, and between which it switches.
#include <algorithm>

#include "support/paths.hpp"
#include "support/test.hpp"
#include "traced_stacks.hpp"

#define NEED_GO()                                                                              \
  SKIP_UNLESS(can_trace() && native_abi().name == std::string("x86_64") && have_program("go"), \
              "needs root and Go on x86-64")

namespace phost::test {

using Lines = std::vector<std::string>;

TEST_CASE("Go, with and without its DWARF and symbols") {
  NEED_GO();
  const Scratch scratch;
  const std::string flags = GENERATE("", "-w", "-s");
  scratch.output("go build -ldflags=" + flags +
                 " -o program $SOURCE/tests/cli/stacks/programs/goroutines.go");
  const std::string end =
      flags == "-s" ? "runtime.goexit: complete" : "runtime.goexit.abi0: complete";
  const Lines stacks = traced_stacks(scratch, "./program");
  REQUIRE(stacks.size() == 2);
  CHECK_THAT(stacks[0], Catch::EndsWith(" main.mark main.main runtime.main " + end));
  CHECK_THAT(stacks[1], Catch::Contains(" main.mark main.worker") && Catch::EndsWith(end));
}

TEST_CASE("Go's runtime starts a stack, also where C's main has called it") {
  NEED_GO();
  const Scratch scratch;
  scratch.output(
      "go build -ldflags=-linkmode=external -o program "
      "$SOURCE/tests/cli/stacks/programs/goroutines.go");
  const Lines stacks =
      stacks_of(scratch, "phost trace -g -e sched_getaffinity --format json -o out ./program");
  CHECK(std::ranges::any_of(stacks, [](const std::string& stack) {
    return stack.ends_with(" runtime.rt0_go.abi0: complete");
  }));
}

TEST_CASE("Go's stacks go on past a switch to the system stack, and only they are copied") {
  NEED_GO();
  const Scratch scratch;
  scratch.output("go build -o program $SOURCE/tests/cli/stacks/programs/switches.go");
  const std::string source = GENERATE("bpf", "ptrace");
  // The buffer has no room for one copy that runs on to the limit.
  const Lines stacks = stacks_of(scratch, "phost --plugin source-" + source + R"( trace -g -m 512K \
      -e mmap --format json -o all ./program && jq -c 'select(.args.len >= 200e6)' all >out)");
  CHECK(std::ranges::any_of(stacks, [](const std::string& stack) {
    return stack.contains(" runtime.systemstack.abi0 ?") &&
           stack.ends_with(" main.grow main.main runtime.main runtime.goexit.abi0: complete");
  }));
}

TEST_CASE("stacks go from Go through C, and back into Go") {
  NEED_GO();
  const Scratch scratch;
  scratch.output("go build -o program $SOURCE/tests/cli/stacks/programs/calls_c.go");
  const std::string source = GENERATE("bpf", "ptrace");
  const Lines stacks =
      stacks_of(scratch, "phost --plugin source-" + source +
                             " trace -g -e getppid --format json -o out ./program");
  REQUIRE(stacks.size() == 4);
  // cgo's wrapper, whose name ends in that of the function, may make a tail call.
  const std::string in_c = R"(\S*in_c runtime.asmcgocall.abi0 .* main.mark )";
  const std::string callback = ".* main.called_back .*crosscall2 called_back (in_c )?";
  const std::string end = " .*runtime.goexit.abi0: complete";
  CHECK_THAT(stacks[0], Catch::Matches("(in_c )?" + in_c + "main.main" + end));
  CHECK_THAT(stacks[1], Catch::Matches(callback + in_c + "main.main" + end));
  CHECK_THAT(stacks[2], Catch::Matches("(in_c )?" + in_c + "main.worker" + end));
  CHECK_THAT(stacks[3], Catch::Matches(callback + in_c + "main.worker" + end));
}

TEST_CASE("samples in the vdso lead back to the goroutine") {
  NEED_GO();
  const Scratch scratch;
  scratch.output("go build -o program $SOURCE/tests/cli/stacks/programs/clock.go");
  Lines stacks = stacks_of(scratch, R"(phost record -g -e cpu-clock:u -o data ./program &&
      phost script --format json -i data >out)");
  std::erase_if(stacks, [](const std::string& stack) { return !stack.contains("nanotime1"); });
  const size_t whole = std::ranges::count_if(
      stacks, [](const std::string& stack) { return stack.ends_with(": complete"); });
  // Not all: a signal's handler can interrupt the vdso.
  CHECK(whole * 100 > stacks.size() * 98);
}

}  // namespace phost::test
