// A syscall's name, arguments and result as text.
#pragma once

#include <phost/draft/syscall_names.h>

#include "syscalls/call.hpp"
#include "values/json_writer.hpp"

namespace phost {

// Appends to a line that the caller starts and ends. In JSON it appends members, from "name" on,
// with no comma before or after them.
class CallPrinter {
 public:
  CallPrinter(Catalogs& catalogs, Style style);

  // `close(fd: 3) = 0`, or `= ?` for a call that did not return.
  void put_call(TextBuffer& out, const Call& call);
  // `read(fd: 0, buf: 0x1000, count: 1) ...` or `read(0,  <unfinished ...>`. Text only.
  void put_unfinished(TextBuffer& out, const Call& call);
  // ` ... [continued]: read(buf: "a") = 1` or `<... read resumed>"a", 1) = 1`. JSON gives it all.
  void put_resumed(TextBuffer& out, const Call& call);
  // As the tracepoint `event`, such as "syscalls:sys_enter_close": the arguments, of which perf's
  // syntax leaves out those that are zero.
  void put_entry_event(TextBuffer& out, std::string_view event, const Call& call);

 private:
  // Each takes a set of arguments, with bit n for argument n.
  template <class Writer>
  void emit_arguments(Writer& writer, const Call& call, uint32_t shown);
  uint32_t put_text_arguments(TextBuffer& out, const Call& call, uint32_t shown);
  void put_json_arguments(TextBuffer& out, const Call& call, uint32_t shown);

  void put_json(TextBuffer& out, const Call& call);
  void put_name(TextBuffer& out, uint32_t number) const;
  void put_event_name(TextBuffer& out, std::string_view event) const;
  void put_result(TextBuffer& out, size_t start, const Call& call);
  void put_failure(TextBuffer& out, uint32_t error) const;
  [[nodiscard]] uint32_t inputs() const;
  const phost_syscall_signature& signature();

  const phost_host& host_;
  Style style_;
  DecodedCall call_;
  TextWriter text_;
  JsonWriter json_;
  std::unordered_map<const Syscall*, const phost_syscall_signature*> signatures_;
};

}  // namespace phost
