#include "tracepoint_format.hpp"

#include <phost/cxx/error.hpp>

#include "traceevent.hpp"

namespace phost::tracepoint {
namespace {

// The kernel's longest is near 20 KB. libtraceevent's parser recurses once for each bracket.
constexpr size_t max_format_size = 128 << 10;

tep_event* parse(tep_handle* parser, const std::string& text, Encoding encoding) {
  if (parser == nullptr) {
    throw std::bad_alloc();
  }
  if (text.size() > max_format_size) {
    throw Error(PHOST_BAD_INPUT, "a tracepoint's format is longer than 128 KB");
  }
  tep_set_loglevel(TEP_LOG_NONE);
  tep_set_long_size(parser, encoding.word_size);
  tep_set_file_bigendian(parser, encoding.big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  tep_set_local_bigendian(parser, Encoding{}.big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  // An event whose `print fmt` is beyond the parser is kept, and marked as failed.
  tep_event* event = nullptr;
  if (tep_parse_format(parser, &event, text.data(), text.size(), "") != 0 || event == nullptr ||
      event->format.common_fields == nullptr) {
    throw Error(PHOST_BAD_INPUT, "a tracepoint's format is malformed");
  }
  return event;
}

const Format& format_of(const phost_event_type* type) {
  return *static_cast<const Format*>(type->context);
}

}  // namespace

Format::Format(std::string text, Encoding encoding)
    : text_(std::move(text)),
      encoding_(encoding),
      parser_(tep_alloc(), tep_free),
      event_(parse(parser_.get(), text_, encoding)),
      print_format_(*event_) {
  for (const tep_format_field* field = event_->format.fields; field != nullptr;
       field = field->next) {
    const std::string_view key = field->name;
    if (key != "__syscall_nr" && !key.starts_with("__probe_")) {
      fields_.emplace_back(*field);
    }
  }
}

uint64_t Format::id() const { return event_->id; }
std::string_view Format::name() const { return event_->name; }

void Format::describe(phost_event_type& type) const {
  type.format = as_abi(as_bytes(text_));
  type.context = this;
  type.print_fields = [](const phost_event_type* self, phost_bytes payload, phost_emitter* out) {
    format_of(self).print_fields(as_span(payload), *out);
  };
  type.print_text = [](const phost_event_type* self, phost_bytes payload, phost_emitter* out) {
    format_of(self).print_text(as_span(payload), *out);
  };
}

void Format::print_fields(Bytes payload, phost_emitter& out) const {
  const Reader reader(payload, encoding_);
  for (const Field& field : fields_) {
    field.print(reader, out);
  }
}

void Format::print_text(Bytes payload, phost_emitter& out) const {
  print_format_.print(Reader(payload, encoding_), out);
}

}  // namespace phost::tracepoint
