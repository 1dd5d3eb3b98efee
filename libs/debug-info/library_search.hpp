// From a short name, such as the "libc" of probe_libc:malloc, to files.
#pragma once

#include <elf-object/file.hpp>

namespace phost::symbols {

using Files = std::vector<std::unique_ptr<elf::File>>;

// `name` is a path, or a file's name up to a dot or a dash. It is looked for in `program` (which
// may be null) and the libraries that it would load, then among the libraries that it could open,
// then on PATH. Several files result if the loader chooses among builds by processor. Throws if
// there is none.
Files find_object(const std::string& name, const char* program);

}  // namespace phost::symbols
