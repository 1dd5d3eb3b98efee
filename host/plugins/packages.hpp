// Where to get a plugin that is missing.
#pragma once

#include <string>
#include <string_view>

namespace phost {

class Registry;

// Advice to install a plugin, such as "unwind-fp", or those of a family, such as "arch-". It is
// empty unless phost's own release has such a plugin and it is not installed.
std::string install_advice(const Registry& registry, std::string_view name);

}  // namespace phost
