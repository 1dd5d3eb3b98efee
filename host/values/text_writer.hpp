// Values in perf's syntax or strace's.
#pragma once

#include "values/captures.hpp"
#include "values/emitter.hpp"
#include "values/nesting.hpp"
#include "values/style.hpp"

namespace phost {

// Writes one list of values at a time, between `open` and `close`, without its brackets.
class TextWriter : public Emitter<TextWriter> {
 public:
  enum class List : uint8_t {
    arguments,  // strace's syntax hides their names
    fields,
    result,  // what follows the first value goes in parentheses
  };

  // Descriptors are looked up in `captures`, if there are any.
  explicit TextWriter(Style style, const Captures* captures = nullptr)
      : strace_(style.syntax != Syntax::perf),
        captures_(style.descriptor_paths ? captures : nullptr) {
    traits = strace_ ? PHOST_EMITS_C : 0;
  }

  void open(TextBuffer& out, List list);
  // Starts the next argument, whose name needs no escapes. It is hidden if no value follows.
  void argument(std::string_view name);
  // Ends whatever is still open, and returns how many values the list has.
  uint32_t close();

  void on_key(Name name);
  void on_number(uint64_t value, uint32_t style);
  void on_bytes(std::string_view data, uint32_t style, bool cut);
  void on_enumeration(uint64_t value, const phost_names& names);
  void on_flags(uint64_t bits, const phost_names& names);
  void on_word(Name name);
  void on_begin(uint32_t container, std::string_view name);
  void on_end();
  void on_truncated();
  void on_remark(std::string_view text);

 private:
  void separate();
  void start_value();
  void unwind();
  void put_name(Name name);
  void put_descriptor(int32_t fd);
  void put_date(uint64_t seconds);
  void put_unknown(const phost_names& names);
  [[nodiscard]] bool at_top_of(List list) const { return nesting_.depth() == 0 && list_ == list; }

  bool strace_;
  const Captures* captures_;
  TextBuffer* out_ = nullptr;
  List list_ = List::arguments;
  // A decoder that names an argument's first value itself wants the names shown, as for clone.
  bool names_shown_ = false;
  Nesting nesting_;
};

}  // namespace phost
