// The words and punctuation of one declaration.
#pragma once

#include <phost/cxx/error.hpp>
#include <string_view>

namespace phost::beauty {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) { skip(0); }

  [[nodiscard]] char next() const { return rest_.empty() ? '\0' : rest_.front(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  // Whether another parameter follows.
  [[nodiscard]] bool has_more() const { return next() != ')' && next() != '\0'; }

  bool accept(char mark) {
    const bool found = next() == mark;
    if (found) {
      skip(1);
    }
    return found;
  }
  void expect(char mark) {
    if (!accept(mark)) {
      fail(std::string("expected ") + mark);
    }
  }

  // A name or a number. Empty if neither is next.
  std::string_view word() {
    size_t length = 0;
    while (length < rest_.size() && in_word(rest_[length])) {
      ++length;
    }
    return take(length);
  }
  bool accept(std::string_view keyword) {
    Scanner ahead = *this;
    const bool found = ahead.word() == keyword;
    if (found) {
      *this = ahead;
    }
    return found;
  }

  // The text between the double quotes that come next.
  std::string_view quoted() {
    const size_t end = rest_.find('"', 1);
    if (next() != '"' || end == std::string_view::npos) {
      fail("expected text in quotes");
    }
    return take(end + 1).substr(1, end - 1);
  }

  // The text up to the next comma or closing bracket that no bracket encloses.
  std::string_view item() {
    size_t length = 0;
    for (int depth = 0; length < rest_.size(); ++length) {
      const char mark = rest_[length];
      const bool closes = mark == ')' || mark == ']' || mark == '}';
      if (depth == 0 && (closes || mark == ',')) {
        break;
      }
      depth += (mark == '(' || mark == '[' || mark == '{' ? 1 : 0) - (closes ? 1 : 0);
    }
    return take(length);
  }

  [[noreturn]] void fail(const std::string& problem) const {
    throw Error(PHOST_FAILED, problem + " before \"" + std::string(rest_.substr(0, 40)) + '"',
                "correct plugins/beauty/syscalls, then run scripts/generate-tables");
  }

 private:
  static bool in_word(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '.';
  }
  std::string_view take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    skip(length);
    return taken;
  }
  void skip(size_t length) {
    while (length < rest_.size() && rest_[length] <= ' ') {
      ++length;
    }
    rest_.remove_prefix(length);
  }

  std::string_view rest_;
};

}  // namespace phost::beauty
