#include "support/export_feed.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost::test;
using Catch::Contains;

namespace {

// What pprof prints for the events, with runs of spaces squeezed.
std::string read_back(const std::vector<FedEvent>& events, const std::string& options) {
  const Scratch scratch;
  scratch.write("profile.pb.gz", exported("pprof", events));
  return scratch.output("gzip -t profile.pb.gz && go tool pprof " + options +
                        " profile.pb.gz | tr -s ' '");
}

}  // namespace

TEST_CASE("go tool pprof reads the profile") {
  SKIP_UNLESS(have_program("go"), "go is not installed");
  const std::vector<FedEvent> events = {
      {{"main", "parse", "+next"}, 30'000'000},
      {{"main", "parse", "+next"}, 30'000'000},
      {.stack = {"main", "write"}, .weight = 40'000'000, .tid = 8},
      {.weight = 9, .kind = PHOST_EXPORT_LOST}};
  SECTION("weights, inlined frames and lines") {
    CHECK_THAT(read_back(events, "-top -lines"),
               Contains("File: app\nBuild ID: ab0c\n") && Contains("9 events were lost") &&
                   Contains("60ms 60.00% 60.00% 60ms 60.00% next next.c:4 (inline)\n") &&
                   Contains("40ms 40.00% 100% 40ms 40.00% write write.c:5\n") &&
                   Contains("0 0% 100% 100ms 100% main main.c:4\n") &&
                   Contains("0 0% 100% 60ms 60.00% parse parse.c:5\n"));
  }
  SECTION("counts, for one thread") {
    CHECK_THAT(read_back(events, "-top -sample_index=samples -tagfocus=tid=7"),
               Contains("2 66.67% 66.67% 2 66.67% next") && !Contains("write"));
  }
  SECTION("each type is a column") {
    auto mixed = events;
    mixed.push_back({.stack = {"main", "touch"}, .weight = 17, .type = "faults"});
    CHECK_THAT(read_back(mixed, "-top"), Contains("Type: clock") && !Contains("touch"));
    CHECK_THAT(read_back(mixed, "-top -sample_index=faults"),
               Contains("17 100% 100% 17 100% touch") && !Contains("write"));
  }
  SECTION("names stay as they are") {
    CHECK_THAT(read_back({{.stack = {hostile_name}, .comm = hostile_name}}, "-traces"),
               Contains("comm: " + hostile_name) && Contains("1ns " + hostile_name));
  }
  SECTION("more than a buffer of it, and nothing at all") {
    std::vector<FedEvent> many;
    many.reserve(5000);
    for (int index = 0; index < 5000; ++index) {
      many.push_back({.stack = {"main", "f" + std::to_string(index * 7919)}, .type = "faults"});
    }
    CHECK_THAT(read_back(many, "-top"), Contains("5000 100% main"));
    CHECK_THAT(read_back({}, "-raw"), Contains("samples/count"));
  }
}
