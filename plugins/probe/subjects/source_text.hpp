// The text of a source file that DWARF names.
#pragma once

#include <string>
#include <vector>

namespace phost::probe {

// Its lines, after an empty one that stands for line 0. If `folder` is not null, the file is
// looked for there first, under ever shorter ends of its path. Throws if it cannot be read.
std::vector<std::string> read_source(const std::string& path, const char* folder);

}  // namespace phost::probe
