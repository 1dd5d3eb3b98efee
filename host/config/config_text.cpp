#include "config/config_text.hpp"

#include <Poco/String.h>
#include <fmt/core.h>

#include <algorithm>
#include <phost/cxx/error.hpp>

namespace phost {
namespace {

constexpr std::string_view spaces = " \t\r";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

Error bad_syntax(const std::string& cause) {
  return {PHOST_BAD_INPUT, cause, "write [section] on a line, and name = value on those below it"};
}

// Text that is pasted from a web page has no-break spaces.
size_t length_of_space(std::string_view text) {
  return text.starts_with("\xc2\xa0") ? 2 : text.substr(0, 1).find_first_of(spaces) == 0 ? 1 : 0;
}

void skip_spaces(std::string_view& text) {
  while (const size_t length = length_of_space(text)) {
    text.remove_prefix(length);
  }
}

bool skip(std::string_view& text, char expected) {
  const bool found = text.starts_with(expected);
  text.remove_prefix(found ? 1 : 0);
  skip_spaces(text);
  return found;
}

bool is_over(std::string_view text) { return text.empty() || text[0] == '#' || text[0] == ';'; }

bool is_name_letter(char letter) {
  return Poco::Ascii::isAlphaNumeric(letter) || letter == '-' || letter == '_' || letter == '.';
}

std::string take_name(std::string_view& text) {
  const std::string name(text.begin(), std::ranges::find_if_not(text, is_name_letter));
  text.remove_prefix(name.size());
  skip_spaces(text);
  return Poco::toLower(name);
}

std::string parse_value(std::string_view text) {
  std::string value;
  size_t kept = 0;  // without the spaces at the end
  bool quoted = false;
  for (; !text.empty() && (quoted || !is_over(text)); text.remove_prefix(1)) {
    if (const size_t length = length_of_space(text)) {
      value += text.substr(0, length);
      text.remove_prefix(length - 1);
      continue;
    }
    if (text[0] == '"') {
      quoted = !quoted;
    } else if (text.starts_with("\\\"") || text.starts_with("\\\\")) {
      text.remove_prefix(1);
      value += text[0];
    } else {
      value += text[0];
    }
    kept = value.size();
  }
  if (quoted) {
    throw bad_syntax("a quote is not closed");
  }
  return value.substr(0, kept);
}

std::string written(const std::string& value) {
  if (value.find_first_of("#;\"\\ \t") == std::string::npos) {
    return value;
  }
  return '"' + Poco::replace(Poco::replace(value, "\\", "\\\\"), "\"", "\\\"") + '"';
}

bool has_controls(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char byte) { return byte < ' ' && byte != '\t'; });
}

}  // namespace

std::string canonical_key(const std::string& key) {
  const std::string name = Poco::trim(key);
  if (!name.contains('.') || name.starts_with('.') || name.ends_with('.') ||
      !std::ranges::all_of(name, is_name_letter)) {
    throw Error(PHOST_BAD_INPUT, fmt::format("'{}' is not the name of a setting", key),
                "write it as section.name, such as call-graph.record-mode");
  }
  return Poco::toLower(name);
}

ConfigText::ConfigText(std::string_view text) {
  text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    try {
      add_line(line);
    } catch (const Error& error) {
      throw error.context(fmt::format("line {}", number));
    }
  }
}

void ConfigText::add_line(std::string_view text) {
  Line line{std::string(text), lines_.empty() ? "" : lines_.back().section};
  text = text.substr(0, text.find_last_not_of(spaces) + 1);
  skip_spaces(text);
  if (has_controls(text)) {
    throw Error(PHOST_BAD_INPUT, "it holds control characters",
                "save the file as UTF-8 text, with LF or CRLF at the ends of its lines");
  }
  if (skip(text, '[')) {
    line.section = take_name(text);
    if (line.section.empty() || !skip(text, ']') || !is_over(text)) {
      throw bad_syntax("this is not a section's name in brackets");
    }
  } else if (!is_over(text)) {
    const std::string name = take_name(text);
    if (name.empty() || !(is_over(text) || text[0] == '=')) {
      throw bad_syntax("this is not a name and a value");
    }
    // Above the first section, names are whole, as `config -l` prints them.
    line.key = canonical_key(line.section.empty() ? name : line.section + "." + name);
    line.value = skip(text, '=') ? parse_value(text) : "true";
  }
  lines_.push_back(std::move(line));
}

std::string ConfigText::text() const {
  std::string all;
  for (const Line& line : lines_) {
    all += line.text + "\n";
  }
  return all;
}

void ConfigText::set(const std::string& key, const std::string& value) {
  if (has_controls(value)) {
    throw Error(PHOST_BAD_INPUT, fmt::format("the value of {} holds control characters", key));
  }
  const char* ending = !lines_.empty() && lines_.front().text.ends_with('\r') ? "\r" : "";
  std::string section = key.substr(0, key.find('.'));
  auto place = std::ranges::find(lines_, key, &Line::key) - lines_.begin();
  if (place != std::ssize(lines_)) {
    section = lines_[place].section;
  } else if (const auto heading = std::ranges::find(lines_, section, &Line::section);
             heading != lines_.end()) {
    place = heading + 1 - lines_.begin();
  } else if (!value.empty()) {
    lines_.push_back({fmt::format("[{}]{}", section, ending), section});
    ++place;
  }
  std::erase_if(lines_, [&](const Line& line) { return line.key == key; });
  if (!value.empty()) {
    const std::string name = key.substr(section.empty() ? 0 : section.size() + 1);
    lines_.insert(lines_.begin() + place,
                  {fmt::format("\t{} = {}{}", name, written(value), ending), section, key, value});
  }
}

}  // namespace phost
