#include "syscalls/errors.hpp"

#include <cstring>

namespace phost {

ErrorText describe_error(uint32_t number) {
  // The kernel's own, from <linux/errno.h>, which the C library does not know.
  switch (number) {
    case 512:
      return {"ERESTARTSYS", "To be restarted if SA_RESTART is set", true};
    case 513:
      return {"ERESTARTNOINTR", "To be restarted", true};
    case 514:
      return {"ERESTARTNOHAND", "To be restarted if no handler", true};
    case 515:
      return {"ENOIOCTLCMD", "Unknown error 515"};
    case 516:
      return {"ERESTART_RESTARTBLOCK", "Interrupted by signal", true};
    case 524:
      return {"ENOTSUPP", "Unknown error 524"};
    default:
      break;
  }
  const char* name = strerrorname_np(static_cast<int>(number));
  if (name == nullptr) {
    return {};
  }
  return {name, strerrordesc_np(static_cast<int>(number))};
}

std::string error_name(uint32_t number) {
  const std::string_view name = describe_error(number).name;
  return name.empty() ? std::string("E").append(std::to_string(number)) : std::string(name);
}

}  // namespace phost
