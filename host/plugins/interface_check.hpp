// What the host requires of a plugin's constants before it calls anything.
#pragma once

#include <phost/plugin.h>

namespace phost {

// Whether an id lies under "phost.draft.".
bool is_draft(const char* id);
// Whether an id is phost's own and frozen, but from a later release than this one.
bool is_too_new(const char* id);

// Throws unless the plugin, and each table of a frozen interface, has all of version 1. A larger
// size is a later version's, and is fine.
void require_valid(const phost_plugin& plugin);

}  // namespace phost
