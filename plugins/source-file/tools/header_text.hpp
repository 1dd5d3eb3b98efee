// A recording's header as text.
#pragma once

#include "reading/recording.hpp"

namespace phost::file {

// What `report --header` prints.
std::vector<std::string> header_lines(Recording& recording);

// The members that are not zero, each as its name, `equals` and its value.
std::string attr_text(const perf_event_attr& attr, std::string_view equals);

}  // namespace phost::file
