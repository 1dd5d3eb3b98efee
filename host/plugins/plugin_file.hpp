// Loading and checking one plugin's shared object.
#pragma once

#include <phost/plugin.h>

#include <string>

namespace phost {

// Whether phost holds rights that an ordinary user lacks.
bool privileged();

// Throws if someone other than root or the executable's owner could replace the file.
void require_trusted(const std::string& path);

// Loads a plugin for the life of the process, or throws.
const phost_plugin& load_plugin_file(const std::string& path);

}  // namespace phost
