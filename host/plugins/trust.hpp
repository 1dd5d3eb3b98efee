// Whose plugins a privileged phost may load.
#pragma once

#include <string>

namespace phost {

// Whether phost holds rights that an ordinary user lacks.
bool privileged();

// Throws if a user could replace the file who cannot also replace phost's executable. Returns the
// path without links, which is the one to load.
std::string require_trusted(const std::string& path);

}  // namespace phost
