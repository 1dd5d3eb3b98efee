#pragma once

#include <string>
#include <string_view>

namespace phost::exports {

// Text from the host, which has no control characters, as a JSON string that is also safe inside
// an HTML script element.
inline std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char character : text) {
    if (character == '<') {
      quoted += "\\u003c";
    } else if (character == '"' || character == '\\') {
      quoted += {'\\', character};
    } else {
      quoted += character;
    }
  }
  return quoted + '"';
}

}  // namespace phost::exports
