// Reading and writing configuration files, which must be trustworthy when phost is privileged.
#pragma once

#include <string>

namespace phost {

// Empty if there is no such file. Throws PHOST_NOT_PERMITTED if phost may not read it, or is
// privileged and someone else could have written it.
std::string read_config_file(const std::string& path);

// Replaces the file at once, or the file that it is a link to.
void write_config_file(const std::string& path, const std::string& text);

}  // namespace phost
