// Strings, buffers and the string arrays of execve.
#include <fmt/format.h>
#include <linux/limits.h>

#include "builtins.hpp"

namespace phost::beauty {
namespace {

void print_limited(Bytes bytes, bool cut, uint32_t limit, uint32_t style, Context& context) {
  const bool more = cut || bytes.size() > limit;
  context.out.bytes(bytes.first(std::min<size_t>(bytes.size(), limit)),
                    style | (more ? PHOST_CUT : 0));
}

template <uint32_t Style>
const Type& buffer(Parser& parser) {
  const uint32_t limit = parser.byte_limit();
  return parser.make(memory_shape(0, limit), [limit](const Value& value, Context& context) {
    print_limited(value.bytes, value.cut(), limit, Style, context);
  });
}

// A buffer that often holds a string, so C leaves out one NUL at its end.
const Type& c_buffer(Parser& parser) {
  const uint32_t limit = parser.byte_limit();
  return parser.make(memory_shape(0, limit + 1), [limit](const Value& value, Context& context) {
    const bool ended =
        context.out.spells_c() && !value.cut() && as_text(value.bytes).ends_with('\0');
    print_limited(value.bytes.first(value.bytes.size() - (ended ? 1 : 0)), value.cut(), limit,
                  PHOST_BUFFER, context);
  });
}

// Characters in place, up to a NUL if there is one.
template <uint32_t Style>
const Type& text(Parser& parser) {
  return parser.make(memory_shape(0, PATH_MAX), [](const Value& value, Context& context) {
    const size_t end = as_text(value.bytes).find('\0');
    const bool ended = end != std::string_view::npos;
    print_limited(ended ? value.bytes.first(end) : value.bytes, !ended && value.cut(), PATH_MAX,
                  Style, context);
  });
}

// The name of a Unix socket: a path, or after a NUL the bytes of an abstract name.
const Type& socket_path(Parser& parser) {
  const Type& path = text<PHOST_PATH>(parser);
  return parser.make(memory_shape(0, 0), [&path](const Value& value, Context& context) {
    if (value.bytes.empty() || value.bytes.front() != 0) {
      path.print(value, context);
    } else {
      context.out.bytes(value.bytes.subspan(1), PHOST_ABSTRACT);
    }
  });
}

// One byte more than shows is captured, to tell a string that fits from one that does not.
const Type& make_string(Parser& parser, uint32_t limit, uint32_t style) {
  return parser.make(
      {parser.word_size()},
      [=](const Value& value, Context& context) {
        const auto* capture = context.captured(PHOST_AT_ENTRY, PHOST_CAPTURE_STRING, value.number);
        if (capture == nullptr) {
          context.out.number(value.number, value.number != 0 ? PHOST_UNREADABLE : PHOST_POINTER);
        } else {
          print_limited(bytes_of(capture), (capture->flags & PHOST_CAPTURE_CUT) != 0, limit, style,
                        context);
        }
      },
      [=](const Place& place, Planner& planner) {
        planner.add(place.target(PHOST_CAPTURE_STRING, limit + 1), PHOST_AT_ENTRY);
      });
}

const Type& string(Parser& parser) {
  return make_string(parser, parser.byte_limit(), PHOST_STRING);
}
const Type& path(Parser& parser) { return make_string(parser, PATH_MAX - 1, PHOST_PATH); }

// The pointers at an address, or nothing after printing the address.
const phost_capture* pointers_at(uint64_t address, Context& context) {
  const auto* capture = context.captured(PHOST_AT_ENTRY, PHOST_CAPTURE_POINTERS, address);
  if (capture == nullptr) {
    context.out.number(address, address != 0 ? PHOST_UNREADABLE : PHOST_POINTER);
  }
  return capture;
}

constexpr uint32_t most_strings = 1024;

const Type& strings(Parser& parser) {
  const Type& element = string(parser);
  const uint32_t word = parser.word_size();
  const uint32_t limit = std::min(parser.element_limit(), most_strings);
  return parser.make(
      {word},
      [=, &element](const Value& value, Context& context) {
        const phost_capture* capture = pointers_at(value.number, context);
        if (capture == nullptr) {
          return;
        }
        Reader pointers = context.reader(bytes_of(capture));
        context.out.begin(PHOST_ARRAY);
        for (uint32_t shown = 0; shown < limit && pointers.remaining() >= word; ++shown) {
          element.print({pointers.word(), word}, context);
        }
        if (pointers.remaining() != 0 || (capture->flags & PHOST_CAPTURE_CUT) != 0) {
          context.out.truncated();
        }
        context.out.end();
      },
      [=, &element](const Place& place, Planner& planner) {
        Origin array = place.target(PHOST_CAPTURE_POINTERS, (limit + 1) * word);
        array.stride = word;
        element.plan({{Operand::From::field, false, word}, PHOST_AT_ENTRY, &array}, planner);
      });
}

void remark_count(uint64_t count, bool more, std::string_view noun, Context& context) {
  char remark[48] = {};
  fmt::format_to_n(remark, sizeof remark - 1, "{}{} {}", count, more ? "+" : "", noun);
  context.out.remark(remark);
}

const Type& string_count(Parser& parser) {
  const uint32_t word = parser.word_size();
  return parser.make(
      {word},
      [=](const Value& value, Context& context) {
        if (const phost_capture* capture = pointers_at(value.number, context)) {
          context.out.number(value.number, PHOST_POINTER);
          remark_count(capture->length / word, (capture->flags & PHOST_CAPTURE_CUT) != 0,
                       capture->length == word ? "var" : "vars", context);
        }
      },
      [=](const Place& place, Planner& planner) {
        planner.add(place.target(PHOST_CAPTURE_POINTERS, most_strings * word), PHOST_AT_ENTRY);
      });
}

// The address of the directory entries that a call returned, and how many they are. Its parameter
// is the offset of an entry's 16-bit length.
const Type& entry_count(Parser& parser) {
  const uint64_t length_offset = parser.constant();
  return parser.make(
      {parser.word_size()},
      [=](const Value& value, Context& context) {
        context.out.number(value.number, PHOST_POINTER);
        if (!context.succeeded()) {
          return;
        }
        const Reader entries = context.reader(
            bytes_of(context.captured(PHOST_AT_EXIT, PHOST_CAPTURE_BYTES, value.number)));
        uint64_t count = 0;
        uint64_t offset = 0;
        for (; const uint16_t length = entries.at(offset + length_offset).u16(); offset += length) {
          ++count;
        }
        remark_count(count, offset < static_cast<uint64_t>(context.call.result), "entries",
                     context);
      },
      [](const Place& place, Planner& planner) {
        Origin entries = place.target(PHOST_CAPTURE_BYTES, PHOST_MAX_CAPTURE);
        entries.rule.length = {PHOST_FROM_RESULT};
        planner.add(entries, PHOST_AT_EXIT);
      });
}

constexpr Builtin builtins[] = {
    {"buffer", buffer<PHOST_BUFFER>},
    {"binary", buffer<PHOST_BINARY>},
    {"c_buffer", c_buffer},
    {"text", text<PHOST_STRING>},
    {"path_text", text<PHOST_PATH>},
    {"socket_path", socket_path},
    {"string", string},
    {"path", path},
    {"strings", strings},
    {"string_count", string_count},
    {"entry_count", entry_count},
};

}  // namespace

constinit const std::span<const Builtin> text_types = builtins;

}  // namespace phost::beauty
