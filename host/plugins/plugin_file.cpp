#include "plugins/plugin_file.hpp"

#include <Poco/Exception.h>
#include <Poco/SharedLibrary.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <phost/cxx/error.hpp>

#include "plugins/interface_check.hpp"

namespace phost {

const phost_plugin& load_plugin_file(const std::string& path) {
  constexpr const char* symbol = "phost_plugin_v1";
  if (access(path.c_str(), R_OK) != 0) {
    throw os_error("cannot read it");
  }
  if (!std::filesystem::is_regular_file(path)) {
    throw Error(PHOST_BAD_INPUT, "it is not a file", "name the plugin's shared object");
  }
  // Poco leaves the library loaded when this object ends.
  Poco::SharedLibrary library;
  try {
    library.load(std::filesystem::absolute(path).string(), Poco::SharedLibrary::SHLIB_LOCAL);
  } catch (const Poco::Exception& failure) {
    throw Error(PHOST_BAD_INPUT, failure.message(),
                "reinstall or rebuild the plugin, and install the libraries that it needs");
  }
  if (!library.hasSymbol(symbol)) {
    if (library.hasSymbol("phost_plugin_v2")) {
      throw Error(PHOST_UNSUPPORTED, "it is for version 2 of the plugin ABI", "upgrade phost");
    }
    throw Error(PHOST_BAD_INPUT, fmt::format("it does not export {}", symbol),
                "a plugin defines the constant that <phost/plugin.h> declares");
  }
  const auto& plugin = *static_cast<const phost_plugin*>(library.getSymbol(symbol));
  require_valid(plugin);
  return plugin;
}

}  // namespace phost
