#include "text/escape.hpp"

#include <Poco/UTF8Encoding.h>
#include <fmt/core.h>

namespace phost {
namespace {

struct Character {
  int code;
  size_t length;  // 0 if malformed
};

Character first_character(std::string_view text) {
  static const Poco::UTF8Encoding utf8;
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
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

}  // namespace

size_t utf8_length(std::string_view text) { return first_character(text).length; }

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const Character next = lead < 0x80 ? Character{lead, 1} : first_character(text);
    if (next.length == 0 || is_control(next.code)) {
      result += fmt::format("\\x{:02x}", lead);
      text.remove_prefix(1);
    } else {
      result += text.substr(0, next.length);
      text.remove_prefix(next.length);
    }
  }
  return result;
}

}  // namespace phost
