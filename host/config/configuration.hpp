// The settings of the system's file and the user's.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace phost {

class Registry;

enum class ConfigScope { both, system, user };

// By name, as they are written. The user's hide the system's. A file that must not be trusted is
// left out, and the user is told.
std::map<std::string, std::string> read_settings(ConfigScope scope, Registry& registry);

// Gives the files' settings to the registry, for options to override.
void apply_settings(Registry& registry);

// Each word is section.name=value. Writes all of them or none, to the user's file unless the scope
// is the system.
void change_settings(ConfigScope scope, const std::vector<std::string>& words, Registry& registry);

}  // namespace phost
