#include "traced_stacks.hpp"

#include <unistd.h>

#include "support/test.hpp"

namespace phost::test {

void compile(const Scratch& scratch, const std::string& compiler, const std::string& source,
             const std::string& output) {
  scratch.output(compiler +
                 " -O2 -fno-optimize-sibling-calls -fno-stack-clash-protection -pthread" +
                 " $SOURCE/tests/cli/stacks/programs/" + source + " -o " + output);
}

std::vector<std::string> stacks_of(const Scratch& scratch, const std::string& command) {
  scratch.write("stacks.jq", R"jq(
    def name: (.object // "") as $object
      | (if .guessed then "?" else "" end)
      + if $object | test("/libc[.]so") then "libc"
        elif $object | test("/ld-|/ld64") then "ld"
        elif $object == "[vdso]" then "vdso"
        else .symbol // "unnamed" end;
    def runs: reduce .[] as $name ([]; if .[-1][0] == $name then .[-1][1] += 1 else . + [[$name, 1]] end);
    select(.stack) | . as $event
    | [.stack[] | select((.inlined or (.object // "" | startswith("[kernel"))) | not) | name]
    | runs | map(if .[1] == 1 or (.[0] | test("^(libc|ld)$")) then .[0] else "\(.[0])*\(.[1])" end)
    | join(" ") + ": " + $event.stack_end)jq");
  return lines_of(scratch.output("{ " + command + "; } >/dev/null && jq -rf stacks.jq out"));
}

std::vector<std::string> traced_stacks(const Scratch& scratch, const std::string& workload) {
  const auto under = [&](const std::string& style) {
    return stacks_of(
        scratch, "phost trace --format json -o out -e getppid --call-graph dwarf --unwind-style " +
                     style + " -- " + workload);
  };
  std::vector<std::string> stacks = under("libdw");
  CHECK(under("libunwind") == stacks);
  return stacks;
}

bool can_trace() { return geteuid() == 0; }

}  // namespace phost::test
