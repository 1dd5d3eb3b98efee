// The word that a user probably meant.
#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace phost {

// Levenshtein's distance.
inline size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

// Empty if no known word is near enough for a slip.
inline std::string_view nearest(std::string_view word, const std::vector<std::string_view>& known) {
  std::string_view best;
  size_t bound = std::min<size_t>(word.size() / 2 + 1, 4);
  for (const std::string_view candidate : known) {
    if (const size_t distance = edit_distance(word, candidate); distance < bound) {
      best = candidate;
      bound = distance;
    }
  }
  return best;
}

}  // namespace phost
