// Making and matching the names of events, functions and files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace phost::probe {

constexpr std::string_view blanks = " \t\r\n\v\f";

std::vector<std::string_view> words_of(std::string_view text);

// The length of the C identifier that starts a text, or 0.
size_t identifier_length(std::string_view text);
inline bool is_identifier(std::string_view text) {
  return !text.empty() && identifier_length(text) == text.size();
}
// The nearest name of at most `longest` letters that the kernel accepts.
std::string as_identifier(std::string_view text, size_t longest);

bool is_glob(std::string_view text);
bool matches(const std::string& glob, const std::string& text);
// A filter joins globs with | and &, and ! turns one round.
bool passes(std::string_view filter, const std::string& text);

// Whether one path is the other, or its last components.
bool same_file(std::string_view one, std::string_view other);

}  // namespace phost::probe
