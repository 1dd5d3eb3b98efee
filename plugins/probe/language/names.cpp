#include "language/names.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <procfs/kernel_file.hpp>

namespace phost::probe {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
         is_digit(letter);
}

// What follows the last "./" or "../", as a compiler's relative paths start from unknown places.
std::string_view settled_part(std::string_view path) {
  const size_t dots = path.rfind("./");
  return dots == std::string_view::npos ? path : path.substr(dots + 2);
}

}  // namespace

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t start = 0; (start = text.find_first_not_of(blanks)) != std::string_view::npos;) {
    text.remove_prefix(start);
    words.push_back(text.substr(0, text.find_first_of(blanks)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

size_t identifier_length(std::string_view text) {
  return text.empty() || is_digit(text[0])
             ? 0
             : std::ranges::find_if_not(text, is_word_letter) - text.begin();
}

std::string as_identifier(std::string_view text, size_t longest) {
  std::string name = text.empty() || is_digit(text[0]) ? "_" : "";
  for (const char letter : text) {
    if (is_word_letter(letter) || !name.ends_with('_')) {
      name += is_word_letter(letter) ? letter : '_';
    }
  }
  return name.substr(0, longest);
}

bool is_glob(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos && !text.contains("operator");
}

bool matches(const std::string& glob, const std::string& text) {
  return ::fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

bool passes(std::string_view filter, const std::string& text) {
  bool any = false;
  while (!filter.empty() && !any) {
    any = true;
    for (std::string_view terms = procfs::take_until(filter, '|'); !terms.empty() && any;) {
      std::string_view term = procfs::take_until(terms, '&');
      const size_t start = std::min(term.find_first_not_of("! "), term.size());
      const bool negated = term.substr(0, start).contains('!');
      term.remove_prefix(start);
      any = matches(std::string(term.substr(0, term.find_last_not_of(' ') + 1)), text) != negated;
    }
  }
  return any;
}

bool same_file(std::string_view one, std::string_view other) {
  one = settled_part(one);
  other = settled_part(other);
  if (one.size() < other.size()) {
    std::swap(one, other);
  }
  return !other.empty() && one.ends_with(other) &&
         (one.size() == other.size() || one[one.size() - other.size() - 1] == '/');
}

}  // namespace phost::probe
