// Numbers, named constants and descriptors.
#include <linux/limits.h>

#include <bit>

#include "builtins.hpp"

namespace phost::beauty {
namespace {

constexpr uint32_t word = 0;

const Type& make_number(Parser& parser, uint32_t size, uint32_t style) {
  const bool is_signed = style == PHOST_SIGNED || style == PHOST_TIME;
  return parser.make({size != word ? size : parser.word_size()},
                     [=](const Value& value, Context& context) {
                       context.out.number(is_signed ? value.signed_number() : value.number, style);
                     });
}

template <uint32_t Size, uint32_t Style>
const Type& number(Parser& parser) {
  return make_number(parser, Size, Style);
}

const Type& descriptor(Parser& parser) {
  return parser.make(
      {4},
      [](const Value& value, Context& context) {
        context.out.number(static_cast<int32_t>(value.number), PHOST_DESCRIPTOR);
      },
      [](const Place& place, Planner& planner) {
        planner.add(place.target(PHOST_CAPTURE_DESCRIPTOR, PATH_MAX), place.when);
      });
}

// Prints a number with another type, after changing it.
template <class Change>
const Type& changing(Parser& parser, Change change) {
  const Type& inner = parser.type();
  return parser.make({inner.shape.size}, [=, &inner](Value value, Context& context) {
    value.number = change(value, context);
    inner.print(value, context);
  });
}

const Type& bits(Parser& parser) {
  return changing(parser, [mask = parser.constant()](const Value& value, const Context&) {
    return value.number & mask;
  });
}

const Type& bit_range(Parser& parser) {
  const uint64_t first = parser.constant();
  const uint64_t mask = (uint64_t{1} << parser.constant()) - 1;
  return changing(parser,
                  [=](const Value& value, const Context&) { return value.number >> first & mask; });
}

const Type& network_order(Parser& parser) {
  return changing(parser, [](const Value& value, const Context& context) {
    const bool as_is = context.call.abi->big_endian != 0;
    return as_is ? value.number : std::byteswap(value.number) >> (64 - 8 * value.width);
  });
}

// Numbers C bit fields from the first declared, which big-endian ABIs put in the highest bit.
const Type& bit_fields(Parser& parser) {
  return changing(parser, [](const Value& value, const Context& context) {
    if (context.call.abi->big_endian == 0) {
      return value.number;
    }
    uint64_t mirrored = 0;
    for (uint32_t bit = 0; bit < 8 * value.width; ++bit) {
      mirrored = mirrored << 1 | (value.number >> bit & 1);
    }
    return mirrored;
  });
}

// What a 32-bit member of a 64-bit union holds.
const Type& first_half(Parser& parser) {
  return changing(parser, [](const Value& value, const Context& context) {
    return context.call.abi->big_endian != 0 ? value.number >> 32 : value.number & UINT32_MAX;
  });
}

const Type& sized(Parser& parser) {
  const auto size = static_cast<uint32_t>(parser.constant());
  const Type& inner = parser.type();
  Shape shape = inner.shape;
  shape.size = size;
  return parser.make(
      shape,
      [size, &inner](Value value, Context& context) {
        if (size < value.width) {
          value.width = size;
          value.number = low_bytes(value.number, size);
        }
        inner.print(value, context);
      },
      plan_of(inner));
}

// A file position in two arguments, of which a 64-bit ABI needs only the low one.
const Type& position(Parser& parser) {
  const Operand low = parser.operand();
  const Operand high = parser.operand();
  const bool split = parser.word_size() == 4;
  return parser.make({}, [=](const Value& value, Context& context) {
    const uint64_t upper = split ? high.read(value, context).number << 32 : 0;
    context.out.number(upper | low.read(value, context).number, PHOST_SIGNED);
  });
}

constexpr Builtin builtins[] = {
    {"int", number<4, PHOST_SIGNED>},
    {"uint", number<4, PHOST_UNSIGNED>},
    {"hex", number<4, PHOST_HEX>},
    {"octal", number<4, PHOST_OCTAL>},
    {"long", number<word, PHOST_SIGNED>},
    {"ulong", number<word, PHOST_UNSIGNED>},
    {"xlong", number<word, PHOST_HEX>},
    {"i64", number<8, PHOST_SIGNED>},
    {"u64", number<8, PHOST_UNSIGNED>},
    {"x64", number<8, PHOST_HEX>},
    {"fd", descriptor},
    {"bits", bits},
    {"bit_range", bit_range},
    {"network_order", network_order},
    {"bit_fields", bit_fields},
    {"first_half", first_half},
    {"sized", sized},
    {"position", position},
};

}  // namespace

constinit const std::span<const Builtin> number_types = builtins;

// "REASON" [= TYPE]. The reason is for docs/syscalls.md.
const Type& parse_address(Parser& parser) {
  parser.quoted();
  return parser.accept('=') ? parser.type() : make_number(parser, word, PHOST_POINTER);
}

const Type& make_names(Parser& parser, const NameTable& table) {
  const phost_names names = parser.library.uapi.names(table);
  return parser.make({table.wide ? parser.word_size() : 4},
                     [names, flags = table.flags](const Value& value, Context& context) {
                       if (flags) {
                         context.out.flags(value.number, names);
                       } else {
                         context.out.enumeration(value.number, names);
                       }
                     });
}

}  // namespace phost::beauty
