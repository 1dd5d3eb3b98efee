// Named values, such as a tracepoint's fields, in any syntax.
#pragma once

#include <phost/draft/event.h>

#include "values/json_writer.hpp"

namespace phost {

// Writes `a: 1, b: "x"` for perf, `a=1, b="x"` for strace and `"args":{"a":1,"b":"x"}` for JSON.
class FieldPrinter {
 public:
  explicit FieldPrinter(Style style)
      : is_json_(style.syntax == Syntax::json), text_(style), json_(style) {}

  // `emit` is given a phost_emitter*, and emits a key and a value for each field.
  template <class Emit>
  void put(TextBuffer& out, Emit emit) {
    if (is_json_) {
      json_.open_arguments(out);
      emit(&json_);
      json_.close_arguments();
      json_.put_notes();
    } else {
      text_.open(out, TextWriter::List::fields);
      emit(&text_);
      text_.close();
    }
  }

  // The fields of a sample's payload.
  void put(TextBuffer& out, const phost_event_type& type, phost_bytes payload) {
    put(out, [&](phost_emitter* fields) {
      if (type.print_fields != nullptr) {
        type.print_fields(&type, payload, fields);
      }
    });
  }

 private:
  bool is_json_;
  TextWriter text_;
  JsonWriter json_;
};

}  // namespace phost
