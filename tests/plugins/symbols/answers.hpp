// What the symbols plugin and llvm-symbolizer say about the same addresses.
#pragma once

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {

using Answer = std::vector<std::string>;  // a function and a place for each location

struct Answers {
  std::vector<Answer> ours;
  std::vector<Answer> theirs;
};

inline std::vector<Answer> answers_in(const std::string& text) {
  std::vector<Answer> answers(1);
  for (const std::string& line : lines_of(text)) {
    line.empty() ? (void)answers.emplace_back() : answers.back().push_back(line);
  }
  answers.pop_back();
  return answers;
}

// llvm-symbolizer reads `reference`, which has the same code as `file`. Version 14 repeats a
// relative compilation folder in a DWARF 5 path.
inline Answers name_random_addresses(const Scratch& scratch, const std::string& file,
                                     const std::string& reference, size_t count,
                                     const std::string& names = "linkage") {
  const std::string tool = build_path("tests/bin/symbolize") + " " + file;
  Answers answers{
      answers_in(scratch.output(tool + " " + std::to_string(count) + " >addresses && " + tool +
                                " <addresses")),
      answers_in(scratch.output(
          "llvm-symbolizer --no-demangle --functions=" + names + " -e " + reference +
          R"( <addresses | c++filt -p -i | sed -E 's/:[0-9]+$//; s#^(\./[^/]+/)\1#\1#')"))};
  REQUIRE(answers.ours.size() == count);
  REQUIRE(answers.theirs.size() == count);
  return answers;
}

}  // namespace phost::test
