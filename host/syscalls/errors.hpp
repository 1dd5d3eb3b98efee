// Names and messages of errno values, in the numbering that all supported architectures share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace phost {

struct ErrorText {
  std::string_view name;  // empty if unknown
  std::string_view message;
  bool restarts = false;  // the program never sees it: the kernel repeats the call or gives EINTR
};

ErrorText describe_error(uint32_t number);
// "ENOENT", or "E" and the number.
std::string error_name(uint32_t number);

}  // namespace phost
