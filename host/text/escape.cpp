#include "text/escape.hpp"

#include <Poco/UTF8Encoding.h>

#include <array>

namespace phost {
namespace {

struct Character {
  int code;
  size_t length;  // 0 if malformed
};

Character first_character(std::string_view text) {
  static const Poco::UTF8Encoding utf8;
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  if (bytes[0] < 0x80) {
    return {bytes[0], 1};
  }
  const int length = utf8.sequenceLength(bytes, 1);
  if (length < 1 || length > 4 || static_cast<size_t>(length) > text.size()) {
    return {0, 0};
  }
  const int code = utf8.queryConvert(bytes, length);
  return {code, code < 0 ? 0 : static_cast<size_t>(length)};
}

// C0 and C1 controls, and the characters that break lines or reorder the text around them.
bool is_control(int code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// The bytes that a syntax copies without a second look: printable ASCII, less its own specials.
using PlainBytes = std::array<bool, 256>;

constexpr PlainBytes ascii_without(std::string_view specials) {
  PlainBytes plain{};
  for (char byte = ' '; byte <= '~'; ++byte) {
    plain[byte] = !specials.contains(byte);
  }
  return plain;
}

constexpr PlainBytes plain_anywhere = ascii_without("");
constexpr PlainBytes plain_in_quotes = ascii_without("\"\\");
constexpr PlainBytes plain_in_brackets = ascii_without("\"\\<>");

// No escape is longer than this for each byte that it stands for.
constexpr size_t longest_escape = 6;

// An escape writes the start of a non-empty text, and says how many bytes that was.
using Escape = size_t(char*& at, std::string_view text);

template <Escape escape>
void put_escaped(TextBuffer& out, std::string_view text, const PlainBytes& plain) {
  char* at = out.room(text.size() * longest_escape);
  for (size_t i = 0; i < text.size();) {
    if (plain[static_cast<uint8_t>(text[i])]) [[likely]] {
      *at++ = text[i++];
    } else {
      i += escape(at, {text.data() + i, text.size() - i});
    }
  }
  out.advance(at);
}

template <Escape escape>
void put_in_quotes(TextBuffer& out, std::string_view text, const PlainBytes& plain) {
  out.put('"');
  put_escaped<escape>(out, text, plain);
  out.put('"');
}

void write_number(char*& at, char letter, unsigned value, int digits) {
  *at++ = '\\';
  *at++ = letter;
  for (int shift = (digits - 1) * 4; shift >= 0; shift -= 4) {
    *at++ = "0123456789abcdef"[value >> shift & 15];
  }
}

// The escapes of one letter that C and JSON share.
bool write_letter(char*& at, char byte) {
  char letter = byte;
  if (byte == '\t' || byte == '\n' || byte == '\f' || byte == '\r') {
    letter = "tn?fr"[byte - '\t'];
  } else if (byte != '"' && byte != '\\') {
    return false;
  }
  *at++ = '\\';
  *at++ = letter;
  return true;
}

bool octal_digit_follows(std::string_view text) {
  return text.size() > 1 && text[1] >= '0' && text[1] <= '7';
}

size_t escape_hex(char*& at, std::string_view text) {
  write_number(at, 'x', static_cast<uint8_t>(text[0]), 2);
  return 1;
}

size_t escape_unprintable(char*& at, std::string_view text) {
  const Character next = first_character(text);
  if (next.length == 0 || is_control(next.code)) {
    return escape_hex(at, text);
  }
  at = std::copy_n(text.data(), next.length, at);
  return next.length;
}

size_t escape_perf(char*& at, std::string_view text) {
  if (text[0] == '\0' && !octal_digit_follows(text)) {
    at = std::copy_n("\\0", 2, at);
    return 1;
  }
  return write_letter(at, text[0]) ? 1 : escape_unprintable(at, text);
}

size_t escape_strace(char*& at, std::string_view text) {
  if (text[0] == '\v') {
    at = std::copy_n("\\v", 2, at);
  } else if (!write_letter(at, text[0])) {
    const auto byte = static_cast<uint8_t>(text[0]);
    *at++ = '\\';
    for (int shift = 6; shift >= 0; shift -= 3) {
      if (shift == 0 || byte >> shift != 0 || octal_digit_follows(text)) {
        *at++ = static_cast<char>('0' + (byte >> shift & 7));
      }
    }
  }
  return 1;
}

size_t escape_json(char*& at, std::string_view text) {
  if (write_letter(at, text[0])) {
    return 1;
  }
  const Character next = first_character(text);
  if (next.length == 0) {
    write_number(at, 'u', 0xdc00 + static_cast<uint8_t>(text[0]), 4);
    return 1;
  }
  if (is_control(next.code)) {
    write_number(at, 'u', next.code, 4);
  } else {
    at = std::copy_n(text.data(), next.length, at);
  }
  return next.length;
}

}  // namespace

size_t utf8_length(std::string_view text) { return first_character(text).length; }

std::string printable(std::string_view text) {
  TextBuffer out;
  put_printable(out, text);
  return std::string(out.view());
}

void put_printable(TextBuffer& out, std::string_view text) {
  put_escaped<escape_unprintable>(out, text, plain_anywhere);
}

void put_quoted(TextBuffer& out, std::string_view text) {
  put_in_quotes<escape_perf>(out, text, plain_in_quotes);
}

void put_hex_quoted(TextBuffer& out, std::string_view bytes) {
  static constexpr PlainBytes none{};
  put_in_quotes<escape_hex>(out, bytes, none);
}

void put_strace_quoted(TextBuffer& out, std::string_view text) {
  put_in_quotes<escape_strace>(out, text, plain_in_quotes);
}

void put_strace_bracketed(TextBuffer& out, std::string_view text) {
  put_escaped<escape_strace>(out, text, plain_in_brackets);
}

void put_json_string(TextBuffer& out, std::string_view text) {
  put_in_quotes<escape_json>(out, text, plain_in_quotes);
}

void put_json_text(TextBuffer& out, std::string_view text) {
  put_escaped<escape_json>(out, text, plain_in_quotes);
}

}  // namespace phost
