// Traced bytes as text that cannot act on a terminal or break out of a JSON string.
#pragma once

#include <string>
#include <string_view>

#include "text/buffer.hpp"

namespace phost {

// The length of the well-formed UTF-8 character that starts a non-empty text, or 0.
size_t utf8_length(std::string_view text);

// Keeps printable characters of any script, and writes every other byte as \xNN.
std::string printable(std::string_view text);
void put_printable(TextBuffer& out, std::string_view text);

// perf's syntax: printable text in double quotes, with C's escapes.
void put_quoted(TextBuffer& out, std::string_view text);
// In double quotes, every byte as \xNN.
void put_hex_quoted(TextBuffer& out, std::string_view bytes);

// strace's syntax: ASCII in double quotes, with C's escapes and octal ones.
void put_strace_quoted(TextBuffer& out, std::string_view text);
// The same without quotes, for a place between < and >, which it escapes too.
void put_strace_bracketed(TextBuffer& out, std::string_view text);

// A JSON string with its quotes. A byte NN that is not part of a UTF-8 character becomes \udcNN, a
// lone surrogate that no character maps to. That is PEP 383's form, which os.fsencode reverses.
void put_json_string(TextBuffer& out, std::string_view text);
// The same without quotes, for a part of a string.
void put_json_text(TextBuffer& out, std::string_view text);

}  // namespace phost
