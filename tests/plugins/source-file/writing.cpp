// What the recorder writes, read back by phost and by perf.
#include <sys/stat.h>

#include <future>
#include <phost/cxx/error.hpp>

#include "replay.hpp"
#include "scenario.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

const std::vector<std::string> unwound_types = {"raw_syscalls:sys_enter 2 fp - fields",
                                                "raw_syscalls:sys_exit 2 no - fields",
                                                "task-clock 1 fp - -",
                                                "page-faults:u 1 no task-clock -",
                                                "made:tick 2 no - fields",
                                                "probe_libc:inet_pton 3 no - fields"};

// Leaves what was written in the file "data".
void record(const Scratch& scratch, const Scenario& scenario, bool piped, int level) {
  if (!piped) {
    scenario.record(scratch.path("data"), level);
    return;
  }
  REQUIRE(mkfifo(scratch.path("fifo").c_str(), 0600) == 0);
  [[maybe_unused]] const auto reader =
      std::async(std::launch::async, [&] { scratch.run("cat fifo > data"); });
  scenario.record(scratch.path("fifo"), level);
}

TEST_CASE("a replay gives back exactly what was recorded") {
  const auto kind = GENERATE(Scenario::unwound, Scenario::oversized, Scenario::raw);
  const bool piped = GENERATE(false, true);
  const int level = GENERATE(0, 3);
  CAPTURE(kind, piped, level);
  const Scratch scratch;
  const Scenario scenario(kind);
  record(scratch, scenario, piped, level);

  const Replay result = replay(scratch.path("data"), every_feed);
  CHECK(result.error.empty());
  CHECK(result.events == scenario.expected());
  if (kind == Scenario::unwound) {
    CHECK(result.types == unwound_types);
  } else if (kind == Scenario::raw) {
    CHECK(result.types == std::vector<std::string>{"task-clock 1 dwarf - -", "cycles 1 lbr - -"});
  }
}

TEST_CASE("a recording of format version 1 still reads") {
  const Replay result =
      replay(source_path("tests/plugins/source-file/fixtures/version-1.data"), every_feed);
  CHECK(result.error.empty());
  CHECK(result.types == unwound_types);
  SKIP_UNLESS(std::endian::native == std::endian::little, "payloads keep their byte order");
  CHECK(result.events == Scenario(Scenario::unwound).expected());
}

TEST_CASE("perf reads what phost wrote") {
  SKIP_UNLESS(have_program("perf"), "perf is not installed");
  const bool piped = GENERATE(false, true);
  const int level = GENERATE(0, 3);
  CAPTURE(piped, level);
  const Scratch scratch;
  record(scratch, Scenario(Scenario::unwound), piped, level);
  const std::string input = piped ? " -i - < data" : " -i data";

  const std::string text = scratch.output("perf script --show-lost-events" + input);
  CHECK_THAT(text, Contains("renamed") && Contains("250 ") && Contains("task-clock:") &&
                       Contains("(/opt/made up)") && Contains("made:tick: count=77") &&
                       Contains("probe_libc:inet_pton: (400008)") && Contains("lost 12345") &&
                       Contains("sys_enter: NR 257 (1, 2, 3, 4, 5, ffffffffffffffff)") &&
                       Contains("sys_exit: NR 257 = -2") && Contains("sys_exit: NR 11 = 0"));
  if (!piped) {
    CHECK_THAT(scratch.output("perf evlist -g" + input), Contains("{task-clock,page-faults:u}"));
    CHECK_THAT(scratch.output("perf report --header-only" + input),
               Contains("record made up") && Contains("nrcpus online"));
  }
}

TEST_CASE("phost's additions survive perf inject") {
  SKIP_UNLESS(have_program("perf"), "perf is not installed");
  const Scenario scenario(GENERATE(Scenario::unwound, Scenario::oversized));
  const Scratch scratch;
  record(scratch, scenario, false, 0);
  scratch.output("perf inject -i data -o copy");
  CHECK(replay(scratch.path("copy"), every_feed).events == scenario.expected());
}

TEST_CASE("syscalls are samples unless they are asked for") {
  const Scratch scratch;
  Scenario(Scenario::unwound).record(scratch.path("data"));
  CHECK(replay(scratch.path("data")).samples == 10);
  CHECK(replay(scratch.path("data"), every_feed).samples == 6);
}

TEST_CASE("a recording that was never finished keeps its events, names and formats") {
  const Scratch scratch;
  const Scenario scenario(Scenario::unwound);
  scenario.record(scratch.path("data"), GENERATE(0, 1), false);
  const Replay result = replay(scratch.path("data"), every_feed);
  CHECK(result.types == unwound_types);
  CHECK(result.events == scenario.expected());
  CHECK_THAT(result.error, Contains("offset " + std::to_string(scratch.read("data").size())) &&
                               Contains("not finished"));
}

TEST_CASE("a recording is private, and the previous one is kept") {
  const Scratch scratch;
  scratch.output("echo previous > data; echo linked > target; ln -s target link");
  const Scenario scenario(Scenario::unwound);
  scenario.record(scratch.path("data"));
  scenario.record(scratch.path("link"));
  CHECK(scratch.read("data.old") == "previous\n");
  CHECK(scratch.output("stat -c %a data target") == "600\n600\n");
  CHECK_THROWS_WITH(scenario.record(scratch.path("no/data")), Contains("cannot create"));
  CHECK_THROWS_WITH(scenario.record(scratch.path("data"), 23), Contains("level 23"));
  CHECK_THROWS_WITH(scenario.record("/dev/full"), Contains("No space left"));
}

}  // namespace
}  // namespace phost::test
