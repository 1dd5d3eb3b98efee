#include "plugins/packages.hpp"

#include <Poco/StringTokenizer.h>
#include <fmt/core.h>

#include "plugins/registry.hpp"

namespace phost {

std::string install_advice(const Registry& registry, std::string_view name) {
  std::string choices;
  for (const std::string& shipped : Poco::StringTokenizer(PHOST_SHIPPED_PLUGINS, ",")) {
    const bool meant = name.ends_with('-') ? shipped.starts_with(name) : shipped == name;
    if (meant && !registry.is_installed(shipped)) {
      choices +=
          fmt::format("{0}{1} (package phost-plugin-{1})", choices.empty() ? "" : " or ", shipped);
    }
  }
  return choices.empty() ? "" : "install the plugin " + choices;
}

}  // namespace phost
