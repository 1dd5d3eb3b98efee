// Recordings from other architectures, which tests/guest/make-snapshot made.
#include <filesystem>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

std::vector<std::string> snapshots() {
  std::vector<std::string> found;
  for (const auto& plugin : std::filesystem::directory_iterator(source_path("tests/plugins"))) {
    if (exists(plugin.path() / "snapshot")) {
      found.push_back(plugin.path() / "snapshot");
    }
  }
  return found;
}

std::string output_in(const std::string& snapshot, const std::string& script) {
  return Scratch().output("cp -r '" + snapshot + "'/. . && " + script);
}

TEST_CASE("raw stacks that perf recorded elsewhere are unwound and named") {
  const std::string snapshot = GENERATE(from_range(snapshots()));
  CAPTURE(snapshot);
  CHECK(output_in(snapshot, R"sh(phost script --symfs . -i perf.data --format json |
      jq -r '"\([.stack[].symbol | values] | join(" ")) (\(.stack_end))"')sh") ==
        "call begin _start (complete)\n"
        "call folded with_alloca begin _start (complete)\n"
        "crowded with_alloca begin _start (complete)\n"
        "call begin _start (complete)\n"
        "call begin _start (complete)\n"
        "call handle restorer call begin _start (complete)\n"
        "restorer call begin _start (complete)\n"
        "call begin _start (complete)\n");
}

TEST_CASE("syscalls that phost recorded elsewhere read as strace showed them there") {
  const std::string snapshot = GENERATE(from_range(snapshots()));
  CAPTURE(snapshot);
  const std::string expected = output_in(snapshot, "tr -s ' ' <strace.txt");
  REQUIRE(lines_of(expected).size() == 3);
  CHECK(output_in(snapshot,
                  "phost trace --symfs . -i phost.data --format strace -o all && "
                  "grep -E '^([0-9]+ +)?(faccessat|rt_sigaction|nanosleep)' all | "
                  "sed -E 's/^[0-9]+ +//' | tr -s ' '") == expected);
}

}  // namespace
}  // namespace phost::test
