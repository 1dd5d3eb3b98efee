#include "field.hpp"

#include <algorithm>
#include <string>

#include "traceevent.hpp"

namespace phost::tracepoint {
namespace {

bool is_number_width(uint32_t width) { return std::has_single_bit(width) && width <= 8; }

bool is_field(const tep_print_arg* argument, std::string_view name) {
  argument = without_casts(argument);
  return argument != nullptr && argument->type == TEP_PRINT_FIELD && argument->field.name == name;
}

// The field itself, or some of its bits.
bool is_masked_field(const tep_print_arg* argument, std::string_view name) {
  argument = without_casts(argument);
  return is_field(is_operator(argument, "&") ? argument->op.left : argument, name);
}

// "u8 mac[6]" and "unsigned char[]" are data, though libtraceevent calls them strings.
bool holds_text(std::string_view type) {
  return type.contains("char") && !type.contains("unsigned");
}

// A probe's array is declared as "s16 sizes[]", with no length to divide its size by.
uint32_t element_width(const tep_format_field& parsed) {
  const std::string_view type = parsed.type;
  for (const uint32_t width : {2, 4, 8}) {
    const std::string rest = std::to_string(8 * width) + "[]";
    if (type == "s" + rest || type == "u" + rest) {
      return width;
    }
  }
  return parsed.elementsize;
}

bool looks_like_address(std::string_view name) {
  return name == "ip" || name == "call_site" || name.ends_with("_ip") || name.ends_with("addr") ||
         name.ends_with("address");
}

}  // namespace

Field::Field(const tep_format_field& parsed)
    : name_(parsed.name), offset_(parsed.offset), size_(parsed.size), width_(parsed.size) {
  const std::string_view type = parsed.type;
  if ((parsed.flags & TEP_FIELD_IS_DYNAMIC) != 0) {
    place_ = (parsed.flags & TEP_FIELD_IS_RELATIVE) != 0 ? Place::relative : Place::dynamic;
  }
  if ((parsed.flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) != 0) {
    width_ = element_width(parsed);
    shape_ = width_ <= 1 && holds_text(type) ? Shape::text : Shape::array;
  }
  if (shape_ != Shape::text &&
      (!is_number_width(width_) || (shape_ == Shape::array && width_ == 1))) {
    shape_ = Shape::binary;
  }

  // A syscall's arguments are all stored as unsigned longs, whatever their declared types.
  const bool is_int = type == "int" || type == "pid_t";
  value_bits_ = 8 * (is_int ? std::min(width_, 4U) : width_);
  if ((parsed.flags & TEP_FIELD_IS_POINTER) != 0) {
    style_ = PHOST_POINTER;
  } else if (is_int || (parsed.flags & TEP_FIELD_IS_SIGNED) != 0) {
    style_ = PHOST_SIGNED;
  } else if (type == "umode_t") {
    style_ = PHOST_OCTAL;
  } else if (looks_like_address(name_)) {
    style_ = PHOST_HEX;
  }
  if (shape_ == Shape::number) {
    find_names(parsed);
  }
}

// Takes the table of the first __print_symbolic or __print_flags that shows this field.
void Field::find_names(const tep_format_field& parsed) {
  if ((parsed.event->flags & TEP_EVENT_FL_FAILED) != 0) {
    return;
  }
  const auto add = [&](Shape shape, const tep_print_flag_sym* entry) {
    for (; entry != nullptr; entry = entry->next) {
      const std::optional<uint64_t> value = number_in(entry->value);
      if (value && entry->str != nullptr) {
        names_.push_back({*value, *value != 0 ? *value : UINT64_MAX, entry->str});
        shape_ = shape;
      }
    }
  };
  walk(parsed.event->print_fmt.args, [&](const tep_print_arg& argument) {
    if (!names_.empty()) {
      return;
    }
    if (argument.type == TEP_PRINT_SYMBOL && is_field(argument.symbol.field, name_)) {
      add(Shape::enumeration, argument.symbol.symbols);
    } else if (argument.type == TEP_PRINT_FLAGS && is_masked_field(argument.flags.field, name_)) {
      add(Shape::flags, argument.flags.flags);
    } else if (is_operator(&argument, ":")) {
      // bits ? __print_flags(bits, ...) : "none"
      const tep_print_arg* some = argument.op.left;
      const tep_print_arg* none = argument.op.right;
      if (some != nullptr && some->type == TEP_PRINT_FLAGS && none != nullptr &&
          none->type == TEP_PRINT_ATOM && is_masked_field(some->flags.field, name_)) {
        add(Shape::flags, some->flags.flags);
        if (none->atom.atom != nullptr && *none->atom.atom != '\0') {
          names_.push_back({0, UINT64_MAX, none->atom.atom});
        }
      }
    }
  });
}

uint64_t Field::read_number(Reader& bytes) const {
  const uint32_t unused = 64 - value_bits_;
  const uint64_t high = bytes.number(width_) << unused;
  return style_ == PHOST_SIGNED && shape_ != Shape::flags
             ? static_cast<uint64_t>(static_cast<int64_t>(high) >> unused)
             : high >> unused;
}

void Field::print_number(uint64_t value, phost_emitter& out) const {
  const phost_names names = {.names = names_.data(), .count = names_.size()};
  if (shape_ == Shape::flags) {
    out.flags(&out, value, &names);
  } else if (shape_ == Shape::enumeration &&
             std::ranges::find(names_, value, &phost_name::value) != names_.end()) {
    out.enumeration(&out, value, &names);
  } else {
    out.number(&out, value, style_);
  }
}

void Field::print(const Reader& payload, phost_emitter& out) const {
  Reader at = payload.at(offset_);
  // An array of no size runs to the end of the payload.
  uint64_t length = size_ != 0 ? size_ : at.remaining();
  if (place_ != Place::fixed) {
    const uint32_t location = at.u32();
    if (!at.ok()) {
      return;
    }
    length = location >> 16;
    at = payload.at((place_ == Place::relative ? at.position() : 0) + (location & 0xffff));
  }
  Reader bytes(at.take(length), payload.encoding());
  if (!at.ok()) {
    return;
  }
  out.key(&out, name_, 0);
  if (shape_ == Shape::text) {
    const std::string_view text = bytes.padded_text(length);
    out.bytes(&out, text.data(), text.size(), PHOST_PATH);
  } else if (shape_ == Shape::binary) {
    out.bytes(&out, bytes.rest().data(), length, PHOST_BINARY);
  } else if (shape_ == Shape::array) {
    out.begin(&out, PHOST_ARRAY, nullptr);
    while (bytes.remaining() >= width_) {
      out.number(&out, read_number(bytes), style_);
    }
    out.end(&out);
  } else {
    print_number(read_number(bytes), out);
  }
}

}  // namespace phost::tracepoint
