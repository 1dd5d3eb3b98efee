// perf's JSON files of metrics.
#pragma once

#include "definitions.hpp"

namespace phost::metrics {

// The file is an array of objects. Those that describe events are passed over.
std::vector<Definition> read_metrics_file(const std::string& path);

}  // namespace phost::metrics
