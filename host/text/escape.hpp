// Traced bytes as text that cannot act on a terminal or break out of a JSON string.
#pragma once

#include <string>
#include <string_view>

namespace phost {

// The length of the well-formed UTF-8 character that starts a non-empty text, or 0.
size_t utf8_length(std::string_view text);

// Keeps printable characters of any script, and writes every other byte as \xNN.
std::string printable(std::string_view text);

}  // namespace phost
