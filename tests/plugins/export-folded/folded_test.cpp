#include <map>
#include <random>

#include "support/export_feed.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost::test;

TEST_CASE("stacks with the same names are one line, whatever is inlined") {
  CHECK(exported("folded", {{{"main", "parse", "+next"}, 3},
                            {{"main", "parse", "next"}, 4},
                            {.stack = {"main"}, .weight = 5, .tid = 8},
                            {.stack = {"main"}, .weight = 6, .comm = "other"},
                            {.weight = 9, .kind = PHOST_EXPORT_LOST},
                            {.stack = {"main"}, .kind = 99}}) ==
        "app;main 5\napp;main;parse;next 7\nother;main 6\n");
  CHECK(exported("folded", {}).empty());
}

TEST_CASE("the weights of different types stay apart") {
  CHECK(exported("folded", {{{"main"}, 3}, {.stack = {"main"}, .weight = 4, .type = "faults"}}) ==
        "clock;app;main 3\nfaults;app;main 4\n");
}

TEST_CASE("a name cannot add a frame") {
  CHECK(exported("folded", {{.stack = {"Lfoo;run 12"}, .comm = "a;b"}}) == "a:b;Lfoo:run 12 1\n");
}

TEST_CASE("random stacks add up as they do by hand") {
  std::mt19937 random(5);
  std::vector<FedEvent> events(2000);
  std::map<std::string, uint64_t> expected;
  for (FedEvent& event : events) {
    std::string line = event.comm = random() % 2 == 0 ? "left" : "right";
    for (size_t depth = 1 + random() % 6; depth > 0; --depth) {
      const std::string name(1, static_cast<char>('a' + random() % 3));
      event.stack.push_back(!event.stack.empty() && random() % 3 == 0 ? "+" + name : name);
      line += ";" + name;
    }
    expected[line] += event.weight = 1 + random() % 100;
  }
  std::map<std::string, uint64_t> actual;
  for (const std::string& line : lines_of(exported("folded", events))) {
    const size_t space = line.rfind(' ');
    actual[line.substr(0, space)] = std::stoull(line.substr(space));
  }
  CHECK(actual == expected);
}
