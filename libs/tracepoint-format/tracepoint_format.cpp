#include "tracepoint_format.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <phost/cxx/error.hpp>

#include "traceevent.hpp"

namespace phost::tracepoint {
namespace {

constexpr size_t max_format_size = 128 << 10;

// An event whose `print fmt` is missing or beyond the parser is kept, and marked as failed.
tep_event* run_parser(tep_handle* parser, std::string_view text) {
  tep_event* event = nullptr;
  const bool parsed = tep_parse_format(parser, &event, text.data(), text.size(), "") == 0;
  return parsed && event != nullptr && event->format.common_fields != nullptr ? event : nullptr;
}

// libtraceevent 1.7 crashes on some damaged expressions, so a child process tries the text first.
bool parser_survives(tep_handle* parser, std::string_view text) {
  const pid_t child = ::fork();
  if (child == 0) {
    ::prctl(PR_SET_DUMPABLE, 0);
    ::close(STDERR_FILENO);
    for (const int fault : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE}) {
      ::signal(fault, SIG_DFL);
    }
    run_parser(parser, text);
    tep_free(parser);
    ::_exit(0);
  }
  int status = 0;
  while (child > 0 && ::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

tep_event* parse(tep_handle* parser, std::string_view text, Encoding encoding, bool trusted) {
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
  for (const std::string_view part : {text, text.substr(0, text.find("print fmt:"))}) {
    if (trusted || parser_survives(parser, part)) {
      if (tep_event* event = run_parser(parser, part)) {
        return event;
      }
    }
  }
  throw Error(PHOST_BAD_INPUT, "a tracepoint's format is malformed");
}

const Format& format_of(const phost_event_type* type) {
  return *static_cast<const Format*>(type->context);
}

}  // namespace

Format::Format(std::string text) : Format(std::move(text), {}, true) {}
Format::Format(std::string text, Encoding encoding) : Format(std::move(text), encoding, false) {}

Format::Format(std::string text, Encoding encoding, bool trusted)
    : text_(std::move(text)),
      encoding_(encoding),
      parser_(tep_alloc(), tep_free),
      event_(parse(parser_.get(), text_, encoding, trusted)),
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
