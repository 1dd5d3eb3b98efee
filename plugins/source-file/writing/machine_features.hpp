// The header features that describe this machine and this run.
#pragma once

#include "format/header.hpp"

namespace phost::file {

// `command_line` ends with null, or is null.
void add_machine_features(Header& header, const char* const* command_line);

// The content of feature::cpu_pmu_caps.
std::string branch_capacity_feature(std::string_view capacity);

}  // namespace phost::file
