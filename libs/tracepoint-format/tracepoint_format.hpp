// A tracepoint's format file, and the printing of payloads that it describes.
#pragma once

#include <phost/draft/event.h>
#include <phost/emitter.h>

#include <memory>
#include <phost/cxx/reader.hpp>
#include <string>
#include <vector>

#include "field.hpp"
#include "print_format.hpp"

namespace phost::tracepoint {

class Format {
 public:
  // From the running kernel, and from a recording, whose kernel had this `encoding`. Both throw if
  // the text is no format.
  // libtraceevent's parser has global state, so only one thread at a time may construct.
  explicit Format(std::string text);
  Format(std::string text, Encoding encoding);
  Format(const Format&) = delete;
  Format& operator=(const Format&) = delete;

  [[nodiscard]] uint64_t id() const;
  [[nodiscard]] std::string_view name() const;  // without its system
  // Those that are printed: not the common ones, a syscall's number or a probe's address.
  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }

  // Sets a type's format, print_fields, print_text and context. This must outlive the type.
  void describe(phost_event_type& type) const;

  // A key and a value for each field. A field that lies outside the payload is left out.
  void print_fields(Bytes payload, phost_emitter& out) const;
  // One string, laid out by the format's `print fmt`.
  void print_text(Bytes payload, phost_emitter& out) const;

 private:
  Format(std::string text, Encoding encoding, bool trusted);

  std::string text_;
  Encoding encoding_;
  std::unique_ptr<tep_handle, void (*)(tep_handle*)> parser_;
  tep_event* event_;
  std::vector<Field> fields_;
  PrintFormat print_format_;
};

}  // namespace phost::tracepoint
