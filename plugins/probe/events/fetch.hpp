// From a variable, its members and a type to the kernel's syntax for fetching them.
#pragma once

#include <phost/cxx/reader.hpp>

#include "language/definition.hpp"
#include "subjects/variable.hpp"

namespace phost::probe {

struct Fetch {
  std::string source;  // such as "+8(%di)"
  std::string type;    // such as "s32" or "string"
};

// Nothing if the variable is out of a probe's reach here. Throws if the argument does not fit the
// variable's type. `encoding` is that of the probed code.
std::optional<Fetch> compile_fetch(const Variable& variable, const Argument& argument,
                                   Encoding encoding);

}  // namespace phost::probe
