// Running one self-test apart from phost, so that a crash or a hang is only a result.
#pragma once

#include <phost/draft/self_tests.h>

#include <string>

namespace phost {

struct TestResult {
  enum class Verdict : uint8_t { ok, skipped, failed };
  Verdict verdict;
  std::string reason;
  std::string log;  // what it printed
};

// Provides what phost_self_test promises.
TestResult run_self_test(const phost_host& host, const phost_self_test& test);

}  // namespace phost
