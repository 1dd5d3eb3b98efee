// Loading one plugin's shared object.
#pragma once

#include <phost/plugin.h>

#include <string>

namespace phost {

// Loads a plugin for the life of the process, or throws.
const phost_plugin& load_plugin_file(const std::string& path);

}  // namespace phost
