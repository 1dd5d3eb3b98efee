#include "cli/values.hpp"

#include <Poco/StringTokenizer.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <phost/cxx/error.hpp>

namespace phost {
namespace {

template <class Number>
bool read_whole(std::string_view text, Number& value) {
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  return problem == std::errc() && end == text.data() + text.size();
}

}  // namespace

uint64_t parse_number(std::string_view text, uint64_t maximum) {
  uint64_t value = 0;
  if (!read_whole(text, value) || value > maximum) {
    throw Error(PHOST_BAD_INPUT,
                fmt::format("'{}' is not a whole number from 0 to {}", text, maximum));
  }
  return value;
}

double parse_decimal(std::string_view text) {
  double value = 0;
  if (!read_whole(text, value) || !(value >= 0 && value < 1e12)) {
    throw Error(PHOST_BAD_INPUT, fmt::format("'{}' is not a number such as 10 or 0.5", text));
  }
  return value;
}

uint64_t parse_size(std::string_view text, uint64_t unit, uint64_t largest) {
  const size_t power =
      text.empty() ? std::string_view::npos : std::string_view("BKMG").find(text.back());
  if (power != std::string_view::npos) {
    unit = uint64_t{1} << (10 * power);
    text.remove_suffix(1);
  }
  return parse_number(text, largest / unit) * unit;
}

uint64_t parse_buffer_size(std::string_view text) {
  return std::max<uint64_t>(parse_size(text, getpagesize(), uint64_t{1} << 30), 1);
}

std::vector<int32_t> parse_ranges(std::string_view text) {
  constexpr uint64_t highest = 65535;
  std::vector<int32_t> numbers;
  for (const std::string& item : split_list(text)) {
    const size_t dash = item.find('-');
    const uint64_t first = parse_number(item.substr(0, dash), highest);
    const uint64_t last =
        dash == std::string::npos ? first : parse_number(item.substr(dash + 1), highest);
    if (last < first) {
      throw Error(PHOST_BAD_INPUT, fmt::format("the range '{}' runs backwards", item));
    }
    for (uint64_t number = first; number <= last; ++number) {
      numbers.push_back(static_cast<int32_t>(number));
    }
  }
  return numbers;
}

size_t parse_choice(std::string_view text, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, text);
  if (found == choices.end()) {
    throw Error(PHOST_BAD_INPUT, fmt::format("'{}' is not known", text),
                fmt::format("choose one of: {}", fmt::join(choices, ", ")));
  }
  return static_cast<size_t>(found - choices.begin());
}

std::vector<std::string> split_list(std::string_view text) {
  const Poco::StringTokenizer items(
      std::string(text), ",",
      Poco::StringTokenizer::TOK_TRIM | Poco::StringTokenizer::TOK_IGNORE_EMPTY);
  return {items.begin(), items.end()};
}

}  // namespace phost
