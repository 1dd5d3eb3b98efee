// The types that are written in C++, a file for each kind.
#pragma once

#include "language/parser.hpp"

namespace phost::beauty {

extern const std::span<const Builtin> number_types;
extern const std::span<const Builtin> pointer_types;
extern const std::span<const Builtin> text_types;
extern const std::span<const Builtin> container_types;
extern const std::span<const Builtin> choice_types;
extern const std::span<const Builtin> set_types;
extern const std::span<const Builtin> notation_types;

// The bodies of the `address` and `struct` statements.
const Type& parse_address(Parser& parser);
const Type& parse_struct(Parser& parser);

const Type& make_names(Parser& parser, const NameTable& table);
// Reads members, which print in a container.
const Type& make_list(Parser& parser, uint32_t container);

}  // namespace phost::beauty
