#include "cli/options.hpp"

#include <unistd.h>

#include <phost/cxx/error.hpp>

#include "cli/values.hpp"
#include "support/test.hpp"

namespace phost {
namespace {

using Words = std::vector<std::string>;

struct Parsed {
  bool all = false;
  bool raw = false;
  bool comm = true;
  bool no_inherit = false;
  uint32_t stack = 0;
  uint32_t events = 0;
  std::string output;
  std::string faults = "unset";
  Words rest;

  explicit Parsed(const Words& words, bool anywhere = false) {
    Options options;
    options.flag({'a', "all"}, "", all);
    options.flag({'R', "all-raw"}, "", raw);
    options.flag({0, "comm"}, "", comm);
    options.flag({0, "no-inherit"}, "", no_inherit);
    options.number({0, "max-stack"}, "", stack);
    options.number({0, "max-events"}, "", events);
    options.text({'o', "output"}, "FILE", "", output);
    options.optional_value(
        {'F', "pf"}, "KIND", "", [this](const std::string& text) { faults = text; },
        [](const std::string& word) { return word == "min"; });
    if (anywhere) {
      options.allow_anywhere();
    }
    rest = options.parse(words);
  }
};

TEST_CASE("letters cluster in any order, and the last may take a value") {
  const Parsed parsed(GENERATE(Words{"-aRofile"}, Words{"-Rao", "file"},
                               Words{"-a", "-R", "--output=file"},
                               Words{"--all", "--all-r", "--out", "file"}));
  CHECK((parsed.all && parsed.raw));
  CHECK(parsed.output == "file");
}

TEST_CASE("options end at the workload") {
  const Parsed parsed({"-R", "ls", "-a"});
  CHECK_FALSE(parsed.all);
  CHECK(parsed.rest == Words{"ls", "-a"});
  CHECK(Parsed({"--", "-a"}).rest == Words{"-a"});
  CHECK(Parsed({"file", "-a"}, true).all);
}

TEST_CASE("every flag has its opposite") {
  CHECK_FALSE(Parsed({"--no-comm"}).comm);
  CHECK(Parsed({"--no-inherit"}).no_inherit);
  CHECK_FALSE(Parsed({"--no-inherit", "--inherit"}).no_inherit);
}

TEST_CASE("an optional value takes the next word only if it fits") {
  CHECK(Parsed({"-F", "min", "ls"}).faults == "min");
  CHECK(Parsed({"-F", "ls"}).faults.empty());
  CHECK(Parsed({"-F", "ls"}).rest == Words{"ls"});
}

TEST_CASE("a mistake is named") {
  CHECK_THROWS_WITH(Parsed({"--nonsense"}), "unknown option --nonsense");
  CHECK_THROWS_WITH(Parsed({"--no-output"}), "unknown option --no-output");
  CHECK_THROWS_WITH(Parsed({"-aZ"}), "unknown option -Z");
  CHECK_THROWS_WITH(Parsed({"--max"}), "several options start with --max");
  CHECK_THROWS_WITH(Parsed({"-o"}), "--output needs a value, FILE");
  CHECK_THROWS_WITH(Parsed({"--all=1"}), "--all takes no value");
  CHECK_THROWS_WITH(Parsed({"--max-stack", "-1"}), Catch::StartsWith("--max-stack: '-1' is not"));
}

TEST_CASE("values") {
  CHECK(parse_buffer_size("2M") == 2 << 20);
  CHECK(parse_buffer_size("2") == 2UL * getpagesize());
  CHECK_THROWS_AS(parse_buffer_size("2G"), Error);
  CHECK(parse_ranges("0, 2-4") == std::vector<int32_t>{0, 2, 3, 4});
  CHECK_THROWS_AS(parse_ranges("4-2"), Error);
  CHECK(parse_decimal("0.25") == 0.25);
  CHECK_THROWS_AS(parse_decimal("nan"), Error);
}

}  // namespace
}  // namespace phost
