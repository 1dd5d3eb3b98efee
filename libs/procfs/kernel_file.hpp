// The text files of /proc, /sys and tracefs, whose size is known only by reading them.
#pragma once

#include <fcntl.h>

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace phost::procfs {

// A file's content, or its first `limit` bytes or a little more. On failure errno says why.
std::optional<std::string> read_file(const std::string& path, int directory = AT_FDCWD,
                                     size_t limit = SIZE_MAX);

// A one-line file without its newline.
std::optional<std::string> read_line(const std::string& path, int directory = AT_FDCWD);

// The sorted names in a directory, hidden ones aside. Empty if it cannot be read.
std::vector<std::string> list_directory(const std::string& path, int directory = AT_FDCWD);

// Removes and returns the text before the first `separator`, which is dropped too.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

// The number that the text starts with, or 0.
template <class Number>
Number leading_number(std::string_view text, int base = 10) {
  Number value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, base);
  return value;
}

}  // namespace phost::procfs
