#include <Poco/String.h>
#include <fmt/core.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/values.hpp"
#include "commands/test/test_process.hpp"
#include "plugins/registry.hpp"
#include "target/interruption.hpp"
#include "text/escape.hpp"
#include "text/output.hpp"

namespace phost {
namespace {

struct NumberedTest {
  size_t number;
  std::string title;
  const phost_self_test* table;

  // A number, or a part of the title in either case.
  [[nodiscard]] bool matches(const std::string& word) const {
    if (word.find_first_not_of("0123456789") == std::string::npos) {
      return word == std::to_string(number);
    }
    return Poco::toLower(title).contains(Poco::toLower(word));
  }
  [[nodiscard]] bool matches_any(const Words& words) const {
    return std::ranges::any_of(words, [this](const std::string& word) { return matches(word); });
  }
};

std::vector<NumberedTest> select_tests(Registry& registry, const Words& words) {
  std::vector<NumberedTest> tests;
  for (const phost_interface* test : registry.all(PHOST_SELF_TEST_ID)) {
    tests.push_back({tests.size() + 1, printable(test->name),
                     static_cast<const phost_self_test*>(test->table)});
  }
  for (const std::string& word : words) {
    if (std::ranges::none_of(tests, [&](const NumberedTest& test) { return test.matches(word); })) {
      throw Error(PHOST_BAD_INPUT, fmt::format("no test matches '{}'", word),
                  "'phost test list' lists them");
    }
  }
  std::erase_if(
      tests, [&](const NumberedTest& test) { return !words.empty() && !test.matches_any(words); });
  return tests;
}

std::string describe(const TestResult& result) {
  if (result.verdict == TestResult::Verdict::ok) {
    return "Ok";
  }
  return fmt::format("{} ({})", result.verdict == TestResult::Verdict::skipped ? "Skip" : "FAILED!",
                     printable(result.reason));
}

void print_log(std::string_view log) {
  while (!log.empty()) {
    const std::string_view line = log.substr(0, log.find('\n'));
    print(fmt::format("       {}\n", printable(line)));
    log.remove_prefix(std::min(log.size(), line.size() + 1));
  }
}

class Test : public Command {
 public:
  explicit Test(Registry& registry) : registry_(registry) {}

  void define(Options& options) override {
    options.allow_anywhere();
    options.flag({'v', "verbose"}, "show what each test runs and prints", verbose_);
    options.list({'s', "skip"}, "TESTS", "skip these", skipped_);
    options.text({'w', "workload"}, "NAME", "run this workload for SECONDS (1), not the tests",
                 workload_);
    options.flag({0, "list-workloads"}, "list the workloads", lists_workloads_);
  }

  int run(const Words& words) override {
    if (lists_workloads_) {
      require_no_words(words);
      for (const phost_interface* workload : registry_.all(PHOST_WORKLOAD_ID)) {
        print(printable(workload->name) + "\n");
      }
    } else if (!workload_.empty()) {
      run_workload(words);
    } else {
      return run_tests(select_tests(registry_, words));
    }
    return 0;
  }

 private:
  void run_workload(const Words& words) {
    constexpr double longest_seconds = 1e6;
    if (words.size() > 1) {
      require_no_words({words[1]});
    }
    const double seconds = words.empty() ? 1 : parse_decimal(words[0]);
    if (seconds > longest_seconds) {
      throw Error(PHOST_BAD_INPUT, "a workload runs for a million seconds at most");
    }
    for (const phost_interface* workload : registry_.all(PHOST_WORKLOAD_ID)) {
      if (workload->name == workload_) {
        check(static_cast<const phost_workload*>(workload->table)->run,
              static_cast<uint64_t>(seconds * 1e9));
        return;
      }
    }
    throw Error(PHOST_BAD_INPUT, fmt::format("there is no workload '{}'", workload_),
                "'phost test --list-workloads' lists them");
  }

  int run_tests(const std::vector<NumberedTest>& tests) {
    size_t width = 0;
    for (const NumberedTest& test : tests) {
      width = std::max(width, test.title.size());
    }
    catch_interruptions();
    int status = 0;
    for (const NumberedTest& test : tests) {
      print(fmt::format("{:3}: {:<{}} : ", test.number, test.title, width));
      const TestResult result = test.matches_any(skipped_)
                                    ? TestResult{TestResult::Verdict::skipped, "user override"}
                                    : run_self_test(registry_, *test.table);
      print(describe(result) + "\n");
      if (verbose_) {
        print_log(result.log);
      }
      if (interruption().count != 0) {
        return 128 + interruption().signal;
      }
      status = result.verdict == TestResult::Verdict::failed ? 1 : status;
    }
    return status;
  }

  Registry& registry_;
  Words skipped_;
  std::string workload_;
  bool verbose_ = false;
  bool lists_workloads_ = false;
};

class TestList : public Command {
 public:
  explicit TestList(Registry& registry) : registry_(registry) {}

  void define(Options& /*options*/) override {}

  int run(const Words& words) override {
    for (const NumberedTest& test : select_tests(registry_, words)) {
      print(fmt::format("{:3}: {}\n", test.number, test.title));
    }
    return 0;
  }

 private:
  Registry& registry_;
};

const bool registered =
    register_command<Test>("test", "[OPTIONS] [NUMBER|NAME]... | -w NAME [SECONDS]",
                           "Check whether this machine can trace") &&
    register_command<TestList>("test list", "[NUMBER|NAME]...", "List the self-tests");

}  // namespace
}  // namespace phost
