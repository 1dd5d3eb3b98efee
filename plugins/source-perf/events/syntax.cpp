#include "syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace phost::perf {
namespace {

constexpr auto npos = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

// Removes and returns the text before the first of `stops` that is not in single quotes.
std::string_view take_before(std::string_view& text, std::string_view stops, size_t from = 0) {
  size_t end = from;
  for (bool quoted = false; end < text.size() && (quoted || !stops.contains(text[end])); ++end) {
    quoted ^= text[end] == '\'';
  }
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(taken.size());
  return trimmed(taken);
}

bool skip(std::string_view& text, char expected) {
  text = trimmed(text);
  const bool found = text.starts_with(expected);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

// A probe's paths and bit fields hold slashes too, but none that "KEY=" or another slash follows.
size_t probe_length(std::string_view text) {
  size_t at = text.find(':');
  for (; (at = text.find_first_of("/,}", at)) != npos && text[at] == '/'; ++at) {
    const size_t next = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_- ", at + 1);
    if (next == npos || text[next] == '=' || (text[next] == '/' && next == at + 1)) {
      break;
    }
  }
  return std::min(at, text.size());
}

// A slash opens the terms, except in a probe and before a breakpoint's length.
size_t literal_length(std::string_view text) {
  const size_t slash = text.find_first_of("/,}");
  if ((text.starts_with("probe_") || text.starts_with("probe:")) &&
      text.find(':') < text.find(',')) {
    return probe_length(text);
  }
  if (text.starts_with("mem:") && slash < text.size() - 1 && text[slash] == '/' &&
      text[slash + 1] >= '0' && text[slash + 1] <= '9') {
    return slash + 1;
  }
  return 0;
}

EventText take_event(std::string_view& text) {
  text = trimmed(text);
  const std::string_view start = text;
  EventText event;
  event.name = take_before(text, "/,{}", literal_length(text));
  if (event.name.empty()) {
    throw bad_event("an event's name is missing");
  }
  if (skip(text, '/')) {
    event.has_terms = true;
    event.terms = split_terms(take_before(text, "/"));
    if (!skip(text, '/')) {
      throw bad_event(fmt::format("the terms of '{}' have no closing '/'", event.name));
    }
    skip(text, ':');
    event.modifiers = take_before(text, ",{}");
  }
  event.text = trimmed({start.data(), text.data()});
  return event;
}

GroupText take_group(std::string_view& text) {
  GroupText group;
  // A group may have a name, which nothing shows.
  if (const size_t brace = text.find_first_of("{/,:"); brace != npos && text[brace] == '{') {
    text.remove_prefix(brace + 1);
    group.braced = true;
  }
  do {
    group.events.push_back(take_event(text));
  } while (group.braced && skip(text, ','));
  if (group.braced && !skip(text, '}')) {
    throw bad_event("a group has no closing '}'");
  }
  if (group.braced && skip(text, ':')) {
    group.modifiers = take_before(text, ",{}");
  }
  return group;
}

}  // namespace

std::optional<uint64_t> parse_number(std::string_view text, int base) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
    base = 16;
  }
  uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, base);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

uint64_t Term::number() const {
  const std::optional<uint64_t> parsed = parse_number(value.value_or("1"));
  if (!parsed) {
    throw bad_event(fmt::format("the term '{}' needs a number, not '{}'", key, value.value_or("")));
  }
  return *parsed;
}

std::vector<Term> split_terms(std::string_view text) {
  std::vector<Term> terms;
  for (text = trimmed(text); !text.empty(); skip(text, ',')) {
    Term& term = terms.emplace_back(Term{std::string(take_before(text, "=,"))});
    if (term.key.empty()) {
      throw bad_event("a term's name is missing");
    }
    if (skip(text, '=')) {
      std::string value(take_before(text, ","));
      std::erase(value, '\'');
      term.value = std::move(value);
    }
  }
  return terms;
}

std::vector<GroupText> split_events(std::string_view text) {
  std::vector<GroupText> groups;
  do {
    groups.push_back(take_group(text));
  } while (skip(text, ','));
  if (!text.empty()) {
    throw bad_event(fmt::format("unexpected '{}'", text));
  }
  return groups;
}

}  // namespace phost::perf
