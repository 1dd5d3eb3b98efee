// Values as JSON.
#pragma once

#include <vector>

#include "values/text_writer.hpp"

namespace phost {

// Writes members of an event's object. What has no place in a plain value is gathered on the way
// and written by `put_notes`: "fds" says what descriptors refer to, and "truncated" and
// "unreadable" name the arguments that are shown in part or as an address.
class JsonWriter : public Emitter<JsonWriter> {
 public:
  // Descriptors are looked up in `captures`, if there are any.
  explicit JsonWriter(Style style, const Captures* captures = nullptr)
      : captures_(style.descriptor_paths ? captures : nullptr) {}

  // Writes `"args":{`.
  void open_arguments(TextBuffer& out);
  // Starts the next argument, whose name needs no escapes. It is hidden if no value follows.
  void argument(std::string_view name);
  void close_arguments();
  // Writes `,"result":` and the values up to `close_result`, unless they are one plain number.
  void open_result();
  void close_result();
  // Each note follows a comma.
  void put_notes();

  void on_key(Name name);
  void on_number(uint64_t value, uint32_t style);
  void on_bytes(std::string_view data, uint32_t style, bool cut);
  void on_enumeration(uint64_t value, const phost_names& names);
  void on_flags(uint64_t bits, const phost_names& names);
  void on_word(Name name);
  void on_begin(uint32_t container, std::string_view name);
  void on_end();
  void on_truncated();
  void on_remark(std::string_view /*text*/) {}

 private:
  void separate();
  void start_value();
  void unwind();
  void unwrap(const Nesting::Level& level);
  void remember_argument(size_t start);
  void note_argument(TextBuffer& names);
  void note_descriptor(int32_t fd);
  void put_note(std::string_view opener, TextBuffer& members, char closer);

  const Captures* captures_;
  TextBuffer* out_ = nullptr;
  Nesting nesting_;
  bool in_result_ = false;
  size_t result_start_ = 0;
  size_t argument_start_ = 0;  // the current argument's quoted name, in the output
  size_t argument_length_ = 0;

  // The parts of a PHOST_OR make one string, which is their text in strace's syntax.
  TextWriter parts_{{Syntax::strace}};
  uint32_t parts_depth_ = 0;
  TextBuffer parts_text_;

  std::vector<int32_t> noted_descriptors_;
  TextBuffer socket_text_;
  TextBuffer descriptors_;
  TextBuffer truncated_;
  TextBuffer unreadable_;
};

}  // namespace phost
