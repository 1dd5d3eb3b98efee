#include "values/json_writer.hpp"

#include "text/escape.hpp"
#include "values/constants.hpp"
#include "values/socket_text.hpp"

namespace phost {
namespace {

bool is_object(uint32_t container) {
  return container == PHOST_STRUCT || container == PHOST_CHANGE;
}

}  // namespace

void JsonWriter::open_arguments(TextBuffer& out) {
  out_ = &out;
  out.put("\"args\":{");
  in_result_ = false;
  argument_length_ = 0;
  nesting_.reset({PHOST_STRUCT});
}

void JsonWriter::argument(std::string_view name) {
  unwind();
  nesting_.start_key(*out_);
  separate();
  const size_t start = out_->size();
  char* at = out_->room(name.size() + 3);
  *at = '"';
  out_->advance(std::copy_n("\":", 2, std::copy(name.begin(), name.end(), at + 1)));
  remember_argument(start);
}

void JsonWriter::close_arguments() {
  unwind();
  nesting_.drop_key(*out_);
  out_->put('}');
}

void JsonWriter::open_result() {
  result_start_ = out_->size();
  out_->put(",\"result\":");
  const size_t opener = out_->size();
  out_->put("{\"value\":");
  in_result_ = true;
  argument_length_ = 0;
  nesting_.reset({PHOST_STRUCT, 0, opener, out_->size()});
}

void JsonWriter::close_result() {
  unwind();
  nesting_.drop_key(*out_);
  const Nesting::Level level = nesting_.top();
  if (level.count > 1) {
    out_->put('}');
  } else if (level.count == 1 && std::strchr("\"[{", out_->view()[level.content]) != nullptr) {
    unwrap(level);
  } else {
    out_->truncate(result_start_);
  }
}

void JsonWriter::put_notes() {
  put_note(",\"fds\":{", descriptors_, '}');
  put_note(",\"truncated\":[", truncated_, ']');
  put_note(",\"unreadable\":[", unreadable_, ']');
  noted_descriptors_.clear();
}

// Each of the members follows a comma.
inline void JsonWriter::put_note(std::string_view opener, TextBuffer& members, char closer) {
  if (!members.empty()) {
    out_->put(opener);
    out_->put(members.view().substr(1));
    out_->put(closer);
    members.clear();
  }
}

inline void JsonWriter::unwind() {
  while (parts_depth_ != 0 || nesting_.depth() != 0) {
    on_end();
  }
}

// Removes the opening text of a container that has one value.
void JsonWriter::unwrap(const Nesting::Level& level) {
  char* const start = out_->room(0) - out_->size();
  out_->advance(std::copy(start + level.content, start + out_->size(), start + level.opener));
}

inline void JsonWriter::separate() {
  if (nesting_.top().count++ != 0) {
    out_->put(',');
  }
}

inline void JsonWriter::start_value() {
  if (nesting_.use_key()) {
    return;
  }
  const Nesting::Level level = nesting_.top();
  separate();
  if (level.container == PHOST_CHANGE && level.count < 2) {
    out_->put(level.count == 0 ? "\"before\":" : "\"after\":");
  } else if (is_object(level.container) &&
             !(in_result_ && nesting_.depth() == 0 && level.count == 0)) {
    out_->put("\"_");
    out_->put_decimal(level.count);
    out_->put("\":");
  }
}

// The key that starts there, and ends with a colon, has just been written.
inline void JsonWriter::remember_argument(size_t start) {
  argument_start_ = start;
  argument_length_ = out_->size() - start - 1;
}

void JsonWriter::note_argument(TextBuffer& names) {
  if (argument_length_ == 0) {
    return;
  }
  const std::string_view name = out_->view().substr(argument_start_, argument_length_);
  if (!names.view().ends_with(name)) {
    names.put(',');
    names.put(name);
  }
}

void JsonWriter::note_descriptor(int32_t fd) {
  const uint32_t when = in_result_ ? PHOST_AT_EXIT : PHOST_AT_ENTRY;
  const phost_capture* target = captures_ != nullptr ? captures_->descriptor(fd, when) : nullptr;
  if (target == nullptr || std::ranges::count(noted_descriptors_, fd) != 0) {
    return;
  }
  noted_descriptors_.push_back(fd);
  descriptors_.put(",\"");
  descriptors_.put_signed(fd);
  descriptors_.put("\":");
  if (target->kind == PHOST_CAPTURE_SOCKET) {
    socket_text_.clear();
    put_socket(socket_text_, content_of(*target));
    put_json_string(descriptors_, socket_text_.view());
  } else {
    put_json_string(descriptors_, as_text(content_of(*target)));
  }
}

void JsonWriter::on_key(Name name) {
  const bool top = nesting_.depth() == 0;
  if (parts_depth_ != 0 || !is_object(nesting_.top().container) ||
      (top && in_result_ && nesting_.top().count == 0)) {
    return;
  }
  nesting_.start_key(*out_);
  separate();
  const size_t start = out_->size();
  put_json_string(*out_, name.text);
  out_->put(':');
  if (top) {
    remember_argument(start);
  }
}

void JsonWriter::on_number(uint64_t value, uint32_t style) {
  if (parts_depth_ != 0) {
    return parts_.on_number(value, style);
  }
  start_value();
  switch (style) {
    case PHOST_SIGNED:
    case PHOST_TIME:
      return out_->put_signed(static_cast<int64_t>(value));
    case PHOST_DESCRIPTOR:
      note_descriptor(static_cast<int32_t>(value));
      return out_->put_signed(static_cast<int32_t>(value));
    case PHOST_POINTER:
    case PHOST_UNREADABLE:
      if (style == PHOST_UNREADABLE && value != 0) {
        note_argument(unreadable_);
      }
      out_->put("\"0x");
      out_->put_hex(value);
      return out_->put('"');
    default:
      return out_->put_decimal(value);
  }
}

void JsonWriter::on_bytes(std::string_view data, uint32_t style, bool cut) {
  if (parts_depth_ != 0) {
    return parts_.on_bytes(data, style, cut);
  }
  start_value();
  if (style == PHOST_ABSTRACT) {
    put_json_string(*out_, std::string(1, '\0').append(data));
  } else {
    put_json_string(*out_, data);
  }
  if (cut) {
    note_argument(truncated_);
  }
}

void JsonWriter::on_enumeration(uint64_t value, const phost_names& names) {
  if (parts_depth_ != 0) {
    parts_.on_enumeration(value, names);
  } else if (const phost_name* name = find_constant(value, names)) {
    on_word({name->text});
  } else {
    on_number(value, PHOST_UNSIGNED);
  }
}

void JsonWriter::on_flags(uint64_t bits, const phost_names& names) {
  if (parts_depth_ != 0) {
    return parts_.on_flags(bits, names);
  }
  start_value();
  out_->put('"');
  put_flags<put_json_text>(*out_, bits, names, false);
  out_->put('"');
}

void JsonWriter::on_word(Name name) {
  if (parts_depth_ != 0) {
    return parts_.on_word(name);
  }
  start_value();
  put_json_string(*out_, name.text);
}

void JsonWriter::on_begin(uint32_t container, std::string_view name) {
  if (parts_depth_ != 0 || container == PHOST_OR) {
    if (parts_depth_++ == 0) {
      parts_text_.clear();
      parts_.open(parts_text_, TextWriter::List::fields);
    }
    return parts_.on_begin(container, name);
  }
  if (!nesting_.enter()) {
    return;
  }
  start_value();
  const size_t opener = out_->size();
  if (container == PHOST_MACRO || container == PHOST_COMPLEMENT) {
    out_->put('{');
    put_json_string(*out_, container == PHOST_MACRO ? name : "all_but");
    out_->put(':');
  }
  out_->put(is_object(container) ? '{' : '[');
  nesting_.push({container, 0, opener, out_->size()});
}

void JsonWriter::on_end() {
  if (parts_depth_ != 0) {
    parts_.on_end();
    if (--parts_depth_ == 0) {
      on_word({parts_text_.view()});
    }
    return;
  }
  if (!nesting_.leave()) {
    return;
  }
  nesting_.drop_key(*out_);
  const Nesting::Level level = nesting_.pop();
  // htons(80) and a pointer to 80 are both just 80.
  if (level.count == 1 && (level.container == PHOST_MACRO || level.container == PHOST_REFERENCE)) {
    unwrap(level);
  } else if (level.container == PHOST_MACRO || level.container == PHOST_COMPLEMENT) {
    out_->put("]}");
  } else {
    out_->put(is_object(level.container) ? '}' : ']');
  }
}

void JsonWriter::on_truncated() { note_argument(truncated_); }

}  // namespace phost
