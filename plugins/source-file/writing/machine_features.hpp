// The header features that describe this machine and this run.
#pragma once

#include "format/header.hpp"

namespace phost::file {

// `command_line` ends with null, or is null.
void add_machine_features(Header& header, const char* const* command_line);

}  // namespace phost::file
