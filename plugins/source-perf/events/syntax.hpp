// perf's event syntax, before any name is looked up.
#pragma once

#include <optional>
#include <phost/cxx/error.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace phost::perf {

struct Term {
  std::string key;
  std::optional<std::string> value;

  // A bare key means 1. Throws unless the value is a number.
  [[nodiscard]] uint64_t number() const;
};

// NAME[/TERMS/][[:]MODIFIERS]. Without terms, `name` still holds the modifiers, since only a
// look-up tells "cycles:u" from a tracepoint.
struct EventText {
  std::string text;
  std::string name;
  std::vector<Term> terms;
  bool has_terms = false;
  std::string modifiers;
};

// {EVENT,...}[:MODIFIERS], or one event.
struct GroupText {
  std::vector<EventText> events;
  std::string modifiers;
  bool braced = false;
};

std::vector<GroupText> split_events(std::string_view text);
std::vector<Term> split_terms(std::string_view text);

// The whole text as a decimal number, or a hexadecimal one after "0x".
std::optional<uint64_t> parse_number(std::string_view text, int base = 10);

inline Error bad_event(std::string cause, std::string remedy = {}) {
  return {PHOST_BAD_INPUT, std::move(cause), std::move(remedy)};
}

}  // namespace phost::perf
