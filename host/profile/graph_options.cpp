#include "profile/graph_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <phost/cxx/error.hpp>

#include "cli/values.hpp"

namespace phost {
namespace {

template <class Enum, class Target>
bool choose(std::string_view word, std::initializer_list<std::string_view> choices,
            Target& target) {
  const auto* found = std::ranges::find(choices, word);
  if (found != choices.end()) {
    target = static_cast<Enum>(found - choices.begin());
  }
  return found != choices.end();
}

}  // namespace

void GraphOptions::parse(std::string_view text) {
  bool has_threshold = false;
  for (const std::string& word : split_list(text)) {
    if (word.find_first_not_of("0123456789.") == std::string::npos) {
      if (std::exchange(has_threshold, true)) {
        most_branches = parse_number(word);
      } else {
        least_percent = parse_decimal(word);
      }
    } else if (!choose<Style>(word, {"graph", "fractal", "flat", "folded", "none"}, style) &&
               !choose<Order>(word, {"caller", "callee"}, order) &&
               !choose<Key>(word, {"function", "srcline", "address"}, key) &&
               !choose<Value>(word, {"percent", "period", "count"}, value)) {
      throw Error(
          PHOST_BAD_INPUT, fmt::format("unknown word '{}'", word),
          "give any of graph|fractal|flat|folded|none, a least percentage, a most branches, "
          "caller|callee, function|srcline|address and percent|period|count");
    }
  }
}

}  // namespace phost
