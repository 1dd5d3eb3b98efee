// Signals as text, in the numbering that all supported architectures share.
#pragma once

#include <string>

#include "values/field_printer.hpp"

namespace phost {

// "SIGINT", "SIGRT_2", or the number.
std::string signal_name(int32_t number);

class SignalPrinter {
 public:
  explicit SignalPrinter(Style style) : syntax_(style.syntax), fields_(style) {}

  // `--- SIGINT { code: SI_USER, pid: 1, uid: 0 } ---`, the same in strace's syntax, or the JSON
  // members "name" and "args".
  void put(TextBuffer& out, const phost_signal& signal);

 private:
  Syntax syntax_;
  FieldPrinter fields_;
};

}  // namespace phost
