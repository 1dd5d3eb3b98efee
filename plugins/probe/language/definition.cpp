#include "language/definition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "language/names.hpp"

namespace phost::probe {
namespace {

constexpr auto npos = std::string_view::npos;
// The kernel's limits.
constexpr size_t longest_definition = 4000;
constexpr size_t longest_event = 63;
constexpr size_t longest_argument_name = 32;

bool skip(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

bool drop(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  text.remove_suffix(found ? suffix.size() : 0);
  return found;
}

// Removes and returns what follows a position, if there is one.
std::optional<std::string_view> cut_after(std::string_view& text, size_t position) {
  if (position == npos) {
    return std::nullopt;
  }
  const std::string_view tail = text.substr(position + 1);
  text = text.substr(0, position);
  return tail;
}

template <class Number>
Number number_in(std::string_view text, const char* what) {
  std::string_view digits = text;
  const int base = skip(digits, "0x") ? 16 : 10;
  Number value = 0;
  const auto result = std::from_chars(digits.begin(), digits.end(), value, base);
  if (result.ec != std::errc() || result.ptr != digits.end()) {
    throw bad_probe(fmt::format("{} must be a number in range, not '{}'", what, text));
  }
  return value;
}

uint32_t line_in(std::string_view text) {
  const auto line = number_in<int32_t>(text, "a line");
  if (line < 0) {
    throw bad_probe("a line cannot be negative");
  }
  return line;
}

std::string name_in(std::string_view text, size_t longest) {
  if (!is_identifier(text) || text.size() > longest) {
    throw bad_probe(
        fmt::format("the name '{}' is not a C identifier of at most {} letters", text, longest));
  }
  return std::string(text);
}

// A doubled colon is part of a C++ name.
size_t lone_colon(std::string_view text) {
  const size_t at = text.rfind(':');
  return at != npos && at > 0 && text[at - 1] == ':' ? npos : at;
}

// The names of Go's functions, of a compiler's copies and of symbol versions have dots too.
bool is_source_name(std::string_view text) {
  return std::ranges::any_of(
      words_of(".c .h .cc .hh .cpp .hpp .cxx .hxx .tcc .inc .C .S .s .rs .go .zig .f90 .y .l"),
      [&](std::string_view ending) { return text.ends_with(ending); });
}

void read_function_and_file(std::string_view text, Point& point) {
  if (const size_t at = text.rfind('@'); at != npos && (at == 0 || is_source_name(text))) {
    point.file = *cut_after(text, at);
    point.function = text;
  } else {
    (is_source_name(text) ? point.file : point.function) = text;
  }
  std::erase(point.function, '\\');  // perf wants one before a version's '@'
  if (point.function.empty() && point.file.empty()) {
    throw bad_probe("it names no function and no file");
  }
}

bool read_marker(std::string_view text, Point& point) {
  const bool marked = skip(text, "%");
  const bool prefixed = skip(text, "sdt_");
  const auto name = cut_after(text, lone_colon(text));
  // "sdt_init:3" is a line of a function.
  if (!marked && !(prefixed && name && name->find_first_of("0123456789") != 0)) {
    return false;
  }
  point.provider = name ? text : "*";
  point.marker = name.value_or(text);
  if (point.provider.empty() || point.marker.empty()) {
    throw bad_probe("a marker needs a provider and a name");
  }
  return true;
}

Point parse_point(std::string_view text) {
  Point point{.text = std::string(text)};
  if (read_marker(text, point)) {
    return point;
  }
  const auto pattern = cut_after(text, text.find(';'));
  point.pattern = pattern.value_or("");
  point.at_return = drop(text, "%return");
  if (const auto line = cut_after(text, lone_colon(text))) {
    point.line = line_in(*line);
  } else if (const size_t plus = text.rfind('+');
             plus != npos && plus + 1 < text.size() && !is_source_name(text)) {
    point.offset = number_in<uint64_t>(*cut_after(text, plus), "an offset");
  }
  if (text.starts_with("0x") && !pattern && !point.line && point.offset == 0) {
    point.offset = number_in<uint64_t>(text, "an address");
    return point;
  }
  read_function_and_file(text, point);
  if (pattern && pattern->empty()) {
    throw bad_probe("no pattern follows the ';'");
  }
  if (int{pattern.has_value()} + int{point.line.has_value()} + int{point.offset != 0} +
          int{point.at_return} >
      1) {
    throw bad_probe("a line, an offset, a pattern and %return exclude each other");
  }
  if (point.function.empty() && !point.line && !pattern) {
    throw bad_probe("a file needs a line or a pattern");
  }
  return point;
}

std::string take_identifier(std::string_view& text, const char* what) {
  std::string name(text.substr(0, identifier_length(text)));
  if (name.empty()) {
    throw bad_probe(fmt::format("expected {} at '{}'", what, text));
  }
  text.remove_prefix(name.size());
  return name;
}

std::vector<Step> parse_steps(std::string_view text) {
  std::vector<Step> steps;
  while (!text.empty()) {
    if (skip(text, "->") || skip(text, ".")) {
      steps.push_back({take_identifier(text, "a member")});
    } else if (const size_t end = text.find(']'); end != npos && text[0] == '[') {
      steps.push_back({.index = number_in<int32_t>(text.substr(1, end - 1), "an index")});
      text.remove_prefix(end + 1);
    } else {
      throw bad_probe(fmt::format("expected ->MEMBER, .MEMBER or [INDEX] at '{}'", text));
    }
  }
  return steps;
}

Argument parse_argument(std::string_view text, bool at_return) {
  Argument argument;
  if (const size_t length = identifier_length(text); text.substr(length).starts_with('=')) {
    argument.name = name_in(text.substr(0, length), longest_argument_name);
    text.remove_prefix(length + 1);
  }
  argument.text = text;
  if (text == "$vars" || text == "$params") {
    if (!argument.name.empty()) {
      throw bad_probe(fmt::format("{} cannot be given a name", text));
    }
    argument.variable = text;
    return argument;
  }
  if (text.starts_with("$retval") && !at_return) {
    throw bad_probe("$retval needs a probe at FUNCTION%return");
  }
  if (text.starts_with("$retval->") || text.starts_with("$retval[")) {
    argument.variable = "$retval";
    skip(text, argument.variable);
  } else if (text.find_first_of("%@$+-\\") == 0) {
    return argument;
  } else {
    argument.variable = take_identifier(text, "a variable");
  }
  argument.in_user_memory = drop(text, "@user");
  const auto type = cut_after(text, text.find(':'));
  if (type && type->empty()) {
    throw bad_probe("no type follows the ':'");
  }
  argument.type = type.value_or("");
  argument.steps = parse_steps(text);
  return argument;
}

std::vector<std::string_view> checked_words(std::string_view text) {
  if (text.size() > longest_definition) {
    throw bad_probe(fmt::format("it is longer than {} bytes", longest_definition));
  }
  if (text.contains('#')) {
    throw bad_probe("the kernel takes '#' for the start of a comment");
  }
  std::vector<std::string_view> words = words_of(text);
  if (words.empty()) {
    throw bad_probe("it is empty");
  }
  return words;
}

}  // namespace

bool Definition::names_variables() const {
  return std::ranges::any_of(arguments,
                             [](const Argument& each) { return !each.variable.empty(); });
}

Definition parse_definition(std::string_view text) try {
  const std::vector<std::string_view> words = checked_words(text);
  Definition definition;
  std::string_view point = words[0];
  // A pattern or an operator's name can hold '=' too.
  if (const size_t equals = point.find('=');
      equals < point.find(';') && equals < point.find("::operator")) {
    std::string_view name = point;
    point = *cut_after(name, equals);
    const auto event = cut_after(name, name.find(':'));
    definition.group = event ? name_in(name, longest_event) : "";
    definition.event = name_in(event.value_or(name), longest_event);
  }
  definition.point = parse_point(point);
  for (size_t i = 1; i < words.size(); ++i) {
    definition.arguments.push_back(parse_argument(words[i], definition.point.at_return));
  }
  return definition;
} catch (const Error& error) {
  throw error.context("bad probe definition")
      .with_remedy(
          "write [[GROUP:]EVENT=]POINT [[NAME=]VARIABLE[:TYPE]...], where POINT is FUNCTION, "
          "FUNCTION:LINE, FUNCTION+OFFSET, FUNCTION%return, FILE:LINE or %sdt_PROVIDER:MARKER");
}

LineRange parse_line_range(std::string_view text) try {
  const std::vector<std::string_view> words = checked_words(text);
  if (words.size() > 1) {
    throw bad_probe(fmt::format("unexpected '{}'", words[1]));
  }
  text = words[0];
  LineRange range;
  if (auto lines = cut_after(text, lone_colon(text))) {
    const size_t sign = lines->find_first_of("+-");
    const bool counted = sign != npos && (*lines)[sign] == '+';
    const auto end = cut_after(*lines, sign);
    range.first = line_in(*lines);
    if (end) {
      const int64_t last = line_in(*end) + (counted ? int64_t{range.first} - 1 : 0);
      if (last < range.first) {
        throw bad_probe("it ends before it starts");
      }
      range.last = last;
    }
  }
  read_function_and_file(text, range.point);
  return range;
} catch (const Error& error) {
  throw error.context("bad range of lines")
      .with_remedy("write FUNCTION or FILE, and perhaps :FIRST, :FIRST-LAST or :FIRST+COUNT");
}

}  // namespace phost::probe
