#include "values/text_writer.hpp"

#include <ctime>

#include "text/escape.hpp"
#include "values/constants.hpp"
#include "values/socket_text.hpp"

namespace phost {
namespace {

struct Punctuation {
  std::string_view opener;
  std::string_view separator;
  std::string_view closer;
};

// By container, from PHOST_STRUCT to PHOST_REFERENCE.
constexpr Punctuation punctuation[] = {{"{", ", ", "}"}, {"[", ", ", "]"}, {"[", " ", "]"},
                                       {"~[", " ", "]"}, {"", "|", ""},    {"(", ", ", ")"},
                                       {"", " => ", ""}, {"[", ", ", "]"}};

}  // namespace

void TextWriter::open(TextBuffer& out, List list) {
  out_ = &out;
  list_ = list;
  names_shown_ = list != List::arguments;
  nesting_.reset({PHOST_ARRAY});
}

void TextWriter::argument(std::string_view name) {
  unwind();
  nesting_.start_key(*out_);
  separate();
  names_shown_ = false;
  if (!strace_) {
    char* at = out_->room(name.size() + 2);
    out_->advance(std::copy_n(": ", 2, std::copy(name.begin(), name.end(), at)));
  }
}

uint32_t TextWriter::close() {
  unwind();
  nesting_.drop_key(*out_);
  if (list_ == List::result && nesting_.top().count > 1) {
    out_->put(')');
  }
  return nesting_.top().count;
}

void TextWriter::unwind() {
  while (nesting_.depth() != 0) {
    on_end();
  }
}

inline void TextWriter::separate() {
  Nesting::Level& level = nesting_.top();
  const uint32_t before = level.count++;
  if (before == 0) {
    if (level.container == PHOST_STRUCT && !strace_) {
      out_->put(' ');
    }
  } else if (nesting_.depth() != 0) {
    out_->put(punctuation[level.container].separator);
  } else if (before == 1 && list_ == List::result) {
    out_->put(" (");
  } else {
    out_->put(", ");
  }
}

inline void TextWriter::start_value() {
  if (!nesting_.use_key()) {
    separate();
  }
}

void TextWriter::put_name(Name name) {
  put_printable(*out_, strace_ ? name.text : name.shortened());
}

void TextWriter::on_key(Name name) {
  const bool top = nesting_.depth() == 0;
  names_shown_ = names_shown_ || (top && nesting_.keyed());
  nesting_.start_key(*out_);
  separate();
  if (!strace_) {
    put_name(name);
    out_->put(": ");
  } else if (!top || names_shown_) {
    put_name(name);
    out_->put(at_top_of(List::result) ? ' ' : '=');
  }
}

void TextWriter::on_number(uint64_t value, uint32_t style) {
  start_value();
  switch (style) {
    case PHOST_SIGNED:
      return out_->put_signed(static_cast<int64_t>(value));
    case PHOST_UNSIGNED:
      return out_->put_decimal(value);
    case PHOST_OCTAL:
      out_->put('0');
      return out_->put_octal(value, 2);
    case PHOST_POINTER:
    case PHOST_UNREADABLE:
      return value == 0 ? out_->put("NULL") : put_c_hex(*out_, value);
    case PHOST_DESCRIPTOR:
      return put_descriptor(static_cast<int32_t>(value));
    case PHOST_TIME:
      out_->put_signed(static_cast<int64_t>(value));
      return put_date(value);
    default:
      return put_c_hex(*out_, value);
  }
}

void TextWriter::put_descriptor(int32_t fd) {
  out_->put_signed(fd);
  const uint32_t when = list_ == List::result ? PHOST_AT_EXIT : PHOST_AT_ENTRY;
  const phost_capture* target = captures_ != nullptr ? captures_->descriptor(fd, when) : nullptr;
  if (target == nullptr) {
    return;
  }
  const std::string_view path = as_text(content_of(*target));
  out_->put('<');
  if (target->kind == PHOST_CAPTURE_SOCKET) {
    put_socket(*out_, content_of(*target));
  } else if (!strace_) {
    put_printable(*out_, path);
  } else if (const std::string_view name = without_deleted_mark(path); name.size() != path.size()) {
    put_strace_bracketed(*out_, name);
    return out_->put(">(deleted)");
  } else {
    put_strace_bracketed(*out_, path);
  }
  if ((target->flags & PHOST_CAPTURE_CUT) != 0) {
    out_->put("...");
  }
  out_->put('>');
}

void TextWriter::put_date(uint64_t seconds) {
  const auto time = static_cast<time_t>(seconds);
  tm parts{};
  char text[64];
  if (strace_ && seconds != 0 && localtime_r(&time, &parts) != nullptr) {
    on_remark({text, strftime(text, sizeof text, "%FT%T%z", &parts)});
  }
}

void TextWriter::on_bytes(std::string_view data, uint32_t style, bool cut) {
  start_value();
  if (style == PHOST_ABSTRACT) {
    out_->put('@');
  }
  if (style == PHOST_BINARY) {
    put_hex_quoted(*out_, data);
  } else if (strace_) {
    put_strace_quoted(*out_, data);
  } else {
    put_quoted(*out_, data);
  }
  if (cut) {
    out_->put("...");
  }
}

void TextWriter::put_unknown(const phost_names& names) {
  if (strace_ && names.unknown != nullptr) {
    on_remark(names.unknown);
  }
}

void TextWriter::on_enumeration(uint64_t value, const phost_names& names) {
  start_value();
  if (const phost_name* name = find_constant(value, names)) {
    put_name({name->text, name->prefix});
  } else {
    put_c_hex(*out_, value);
    put_unknown(names);
  }
}

void TextWriter::on_flags(uint64_t bits, const phost_names& names) {
  // Among the parts of one number, flags that are not set add nothing.
  const Nesting::Level& level = nesting_.top();
  if (bits == 0 && level.container == PHOST_OR && level.count != 0 &&
      find_constant(0, names) == nullptr) {
    return;
  }
  start_value();
  if (!put_flags<put_printable>(*out_, bits, names, !strace_) && bits != 0 &&
      level.container != PHOST_OR) {
    put_unknown(names);
  }
}

void TextWriter::on_word(Name name) {
  start_value();
  put_name(name);
}

void TextWriter::on_begin(uint32_t container, std::string_view name) {
  if (nesting_.enter()) {
    start_value();
    put_printable(*out_, name);
    out_->put(punctuation[container].opener);
    nesting_.push({container});
  }
}

void TextWriter::on_end() {
  if (!nesting_.leave()) {
    return;
  }
  nesting_.drop_key(*out_);
  const Nesting::Level level = nesting_.pop();
  if (level.container == PHOST_STRUCT && level.count != 0 && !strace_) {
    out_->put(' ');
  } else if (level.container == PHOST_OR && level.count == 0) {
    out_->put('0');
  }
  out_->put(punctuation[level.container].closer);
}

void TextWriter::on_truncated() {
  start_value();
  out_->put("...");
}

void TextWriter::on_remark(std::string_view text) {
  if (nesting_.keyed() || nesting_.top().count == 0) {
    return;
  }
  if (at_top_of(List::result)) {
    return on_word({text});
  }
  out_->put(" /* ");
  put_printable(*out_, text);
  out_->put(" */");
}

}  // namespace phost
