// Every stack of a run, traced or sampled.
#include <algorithm>
#include <set>

#include "support/paths.hpp"
#include "support/test.hpp"
#include "traced_stacks.hpp"

namespace phost::test {

TEST_CASE("git status has a whole stack for each call, from the dynamic loader's first on") {
  SKIP_UNLESS(can_trace(), "tracing needs root");
  const Scratch scratch;
  scratch.output("git init -q . && git add .script");
  const std::string style = GENERATE("libdw", "libunwind");
  const auto stacks =
      stacks_of(scratch, "phost --plugin unwind-dwarf trace --format json -o out --unwind-style " +
                             style + " git status");
  REQUIRE(stacks.size() > 50);
  CHECK(stacks[0] == "ld: complete");
  for (const std::string& stack : stacks) {
    REQUIRE_THAT(stack, Catch::EndsWith(": complete"));
  }
  // Only the exec that starts git comes before there is a stack.
  CHECK(scratch.output(R"(jq -r 'select(.type == "syscall" and (.stack | not)) | .name' out)") ==
        "execve\n");
}

TEST_CASE("a probe in libc, with the frames that were inlined into its caller") {
  SKIP_UNLESS(can_trace() && have_program("ping"), "needs root and ping");
  const Scratch scratch;
  // ping's own result does not matter: it has made the call even if there is no IPv6.
  scratch.run(
      "phost trace --no-syscalls -o out -e probe_libc:inet_pton/call-graph=dwarf/ ping -6 -c 1 "
      "::1");
  const std::string frames =
      scratch.output("awk 'NR > 1 { print $1, $2 }' out | sed 's|(/.*/|(|' | tr '\\n' ' '");
  CHECK_THAT(frames, Catch::StartsWith("inet_pton (libc.so.6) ") &&
                         Catch::Contains("gaih_inet (inlined) getaddrinfo (libc.so.6) ") &&
                         Catch::Contains("(ping) __libc_start_call_main (libc.so.6) ") &&
                         Catch::EndsWith("(ping) "));
}

TEST_CASE("a thread's stack is complete from its first instruction on") {
  SKIP_UNLESS(can_trace() && native_abi().name == std::string("x86_64"), "needs root on x86-64");
  const Scratch scratch;
  compile(scratch, "gcc", "shapes.c");
  const auto stacks = stacks_of(scratch, R"(phost record -g -e cpu-clock -F 20000 -o data \
      ./program $(yes thread | head -3000) && phost script -i data --format json |
      jq -c 'select(any(.stack[]; .symbol == "ret_from_fork"))' >out)");
  SKIP_UNLESS(!stacks.empty(), "no sample fell on the start of a thread");
  CHECK(std::set(stacks.begin(), stacks.end()) == std::set<std::string>{"libc: complete"});
}

TEST_CASE("inside an exec, the old program's registers name nothing in the new one") {
  SKIP_UNLESS(can_trace(), "sampling needs root");
  const Scratch scratch;
  scratch.write("next.c", R"(#include <unistd.h>
      int main(int count, char** words) { return count > 1 ? execv(words[1], words + 1) : 0; })");
  scratch.write("decoy.s", ".type decoy, @function\ndecoy: .skip 1 << 20\n.size decoy, 1 << 20\n");
  // The second program has code that never runs where the first has its C library.
  const auto stacks = stacks_of(scratch, R"(gcc -static -o first next.c &&
      gcc -static -o second decoy.s next.c -z noexecstack &&
      phost record -g -e cpu-clock -F 20000 -o data $(yes ./first ./second | head -150) &&
      phost script -i data --format json |
      jq -c 'select(any(.stack[]; .symbol == "load_elf_binary"))' >out)");
  SKIP_UNLESS(!stacks.empty(), "no sample fell inside an exec");
  CHECK(std::ranges::none_of(stacks, [](auto& stack) { return stack.contains("decoy"); }));
}

TEST_CASE("samples in the vdso, the PLT and prologues have their true callers") {
  SKIP_UNLESS(can_trace(), "sampling needs root");
  const auto [record, replay, bottom] = GENERATE(table<std::string, std::string, std::string>({
      {"phost record --call-graph dwarf", "", "main libc _start: complete"},
      {"phost record --call-graph dwarf --unwind-style libunwind", "",
       "main libc _start: complete"},
      {"phost --plugin source-perf record --call-graph dwarf", "", "main libc _start: complete"},
      {"perf record -N --call-graph dwarf", "--unwind-style libunwind",
       "main libc _start: complete"},
      {"phost record --call-graph fp", "", "main libc"},
  }));
  INFO(record);
  const Scratch scratch;
  compile(scratch, "gcc -fno-omit-frame-pointer -fno-builtin -Wl,-z,now", "spinning.c");
  const auto stacks = stacks_of(
      scratch,
      record + " -e task-clock:u -F 4000 -o data ./program && phost script -i data --format json " +
          replay + " >out");
  const std::set<std::string> allowed = {"vdso libc spin ",
                                         "libc spin ",
                                         "clock_gettime@plt spin ",
                                         "libc leaf spin ",
                                         "labs@plt leaf spin ",
                                         "leaf spin ",
                                         "spin "};
  std::set<std::string> seen;
  for (std::string stack : stacks) {
    INFO(stack);
    if (bottom.ends_with("complete")) {
      REQUIRE_THAT(stack, Catch::EndsWith(": complete"));
    }
    if (stack.starts_with("vdso*")) {
      stack.erase(4, stack.find(' ') - 4);
    }
    if (stack.contains("spin") || stack.contains("leaf")) {
      const std::string top = stack.substr(0, stack.find(bottom));
      REQUIRE(allowed.contains(top));
      seen.insert(top);
    }
  }
  CHECK(seen.contains("vdso libc spin "));
  CHECK(seen.size() >= 3);
}

}  // namespace phost::test
