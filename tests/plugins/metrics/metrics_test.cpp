#include <phost/draft/metrics.h>

#include <cmath>
#include <map>
#include <phost/cxx/plugin.hpp>
#include <random>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost;
using namespace phost::test;
using Catch::Contains;

namespace {

std::string entry(const std::string& name, const std::string& expression) {
  std::string text = R"({"MetricName": ")" + name + R"(", "MetricExpr": ")";
  for (const char letter : expression) {
    text.append(letter == '\\' ? 2 : 1, letter);
  }
  return text + "\"}";
}

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  while (times-- > 0) {
    all += text;
  }
  return all;
}

struct Files : Scratch {
  // The value of the metric "m" in a file. `events` become those that it needs.
  double of_file(const std::string& text) {
    write("metrics.json", text);
    set_setting("stat.metrics-files", path("metrics.json"));
    const Instance<phost_metrics> metrics(host(), PHOST_METRICS_ID);
    const phost_target target{.size = sizeof target, .kind = PHOST_TARGET_WORKLOAD};
    const phost_metric* const* selected = nullptr;
    uint64_t count = 0;
    check(metrics->select, metrics.get(), "m", &target, &selected, &count);
    const phost_metric& metric = *selected[0];
    events.assign(metric.events, metric.events + metric.event_count);
    const std::map<std::string, double> counts{
        {"a", 6}, {"b", 4}, {"zero", 0}, {"duration_time", 2e9}};
    std::vector<double> values;
    values.reserve(events.size());
    for (const std::string& event : events) {
      values.push_back(counts.contains(event) ? counts.at(event) : NAN);
    }
    return metric.evaluate(&metric, values.data());
  }
  double of(const std::string& expression) { return of_file("[" + entry("m", expression) + "]"); }

  std::vector<std::string> events;
};

}  // namespace

TEST_CASE_METHOD(Files, "expressions have perf's operators and functions") {
  const std::pair<const char*, double> cases[] = {
      {"a - b - 1", 1},
      {"1+a*b/2", 13},
      {"-(a + b) * -.5e1", 50},
      {"a % b", 2},
      {"a > b & b > a | 1 < 2", 1},
      {"a ^ b", 0},
      {"min(a, b) + max(a, b * 2)", 12},
      {"d_ratio(a, zero) + d_ratio(a, b)", 1.5},
      {"1 if zero else 2 if a < b else 3", 3},
      {"a if b else missing", 6},
      {"a / duration_time", 3},
      {"has_event(task\\-clock) + 2 * has_event(no_such) + 4 * source_count(cs)", 5},
      {"#num_cpus > 0 & #NUM_CPUS_ONLINE > 0", 1},
  };
  for (const auto& [expression, value] : cases) {
    CAPTURE(expression);
    CHECK(of(expression) == value);
  }
  for (const char* expression :
       {"a / zero", "a % zero", "min(missing, 1)", "1 if missing else 2"}) {
    CHECK(std::isnan(of(expression)));
  }
}

TEST_CASE_METHOD(Files, "a metric needs only the events that can matter, each once") {
  of("(unused if #target_cpu else iffy) + cpu@event\\=0x3c\\,umask\\=1@k / iffy + 4k.pages:u");
  CHECK(events == std::vector<std::string>{"iffy", "cpu/event=0x3c,umask=1/k", "4k.pages:u"});
}

TEST_CASE_METHOD(Files, "metrics build on each other, at no cost for naming one often") {
  std::string text = "[\r\n" + entry("m0", "a / 6");
  for (int i = 1; i <= 60; ++i) {
    const std::string earlier = "M" + std::to_string(i - 1);
    text += ",\r\n\r\n " +
            entry("m" + std::to_string(i), std::string(earlier).append("+").append(earlier));
  }
  CHECK(of_file(text + R"(, {"EventName": "x", "Other": [1, {"MetricName": 2}]},
      {"MetricName": " m ", "MetricExpr": "m60", "ScaleUnit": "0.5 things"}])") == 0x1p59);
}

TEST_CASE_METHOD(Files, "bad files and those past a limit are refused with the cause") {
  const std::pair<std::string, const char*> expressions[] = {
      {"a +", "at its end"},
      {"(a b", "')' at 'b'"},
      {"a if b", "'else'"},
      {"sqrt(a)", "no function 'sqrt'"},
      {"#nothing", "'#nothing'"},
      {repeated("(", 100000), "nests more"},
      {repeated("-", 100000), "nests more"},
      {repeated("1 if a else ", 1000) + "1", "nests more"},
      {repeated("a+", 60000) + "a", "terms"},
  };
  for (const auto& [expression, cause] : expressions) {
    CHECK_THROWS_WITH(of(expression), Contains(cause) && Contains("'m'"));
  }
  const std::pair<std::string, const char*> files[] = {
      {"[" + entry("m", "n") + "," + entry("n", "m") + "]", "in terms of itself"},
      {"", "not JSON"},
      {"[" + entry("m", "1") + ",", "not JSON"},
      {entry("m", "1"), "not an array"},
      {R"([{}, {"MetricName": "m"}])", "entry 2 has no MetricExpr"},
      {R"([{"MetricName": "m", "MetricExpr": 1}])", "should be a string"},
      {R"([{"x": )" + repeated("[", 100000), "nests more"},
      {std::string((16 << 20) + 1, ' '), "16 MiB"},
  };
  for (const auto& [text, cause] : files) {
    CHECK_THROWS_WITH(of_file(text), Contains(cause));
  }
}

TEST_CASE_METHOD(Files,
                 "any run of tokens gives the same value with and without brackets, or an error") {
  constexpr const char* tokens[] = {"a", "b", "2", "zero", "+", "-", "/", "<", "(", ")", "\\", ","};
  std::mt19937 random(1);
  int valid = 0;
  for (int round = 0; round < 400; ++round) {
    std::string expression;
    for (auto length = random() % 4 + 1; length > 0; --length) {
      expression.append(tokens[random() % std::size(tokens)]).append(" ");
    }
    CAPTURE(expression);
    double value = 0;
    try {
      value = of(expression);
    } catch (const Error& error) {
      REQUIRE(error.status() == PHOST_BAD_INPUT);
      continue;
    }
    const double bracketed = of("(" + expression + ") * 1");
    REQUIRE((bracketed == value || (std::isnan(bracketed) && std::isnan(value))));
    ++valid;
  }
  CHECK(valid > 20);
}
