// libtraceevent, whose header lacks C linkage in some versions, and walks over its expressions.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

extern "C" {
#include <event-parse.h>
}

namespace phost::tracepoint {

inline const tep_print_arg* without_casts(const tep_print_arg* argument) {
  while (argument != nullptr && argument->type == TEP_PRINT_TYPE) {
    argument = argument->typecast.item;
  }
  return argument;
}

inline bool is_operator(const tep_print_arg* argument, std::string_view symbol) {
  return argument != nullptr && argument->type == TEP_PRINT_OP && argument->op.op != nullptr &&
         argument->op.op == symbol;
}

// Nothing for the name of an enumerator that the kernel did not expand.
inline std::optional<uint64_t> number_in(const char* text) {
  char* end = nullptr;
  const uint64_t value = text != nullptr ? std::strtoull(text, &end, 0) : 0;
  return text != nullptr && end != text ? std::optional(value) : std::nullopt;
}

// Calls `visit` for each of a list of arguments and for each of their parts.
template <class Visit>
void walk(const tep_print_arg* argument, const Visit& visit) {
  for (; argument != nullptr; argument = argument->next) {
    visit(*argument);
    switch (argument->type) {
      case TEP_PRINT_OP:
        walk(argument->op.left, visit);
        walk(argument->op.right, visit);
        break;
      case TEP_PRINT_TYPE:
        walk(argument->typecast.item, visit);
        break;
      case TEP_PRINT_FLAGS:
        walk(argument->flags.field, visit);
        break;
      case TEP_PRINT_SYMBOL:
        walk(argument->symbol.field, visit);
        break;
      case TEP_PRINT_DYNAMIC_ARRAY:
        walk(argument->dynarray.index, visit);
        break;
      default:
        break;
    }
  }
}

}  // namespace phost::tracepoint
