#include "syscalls/call_printer.hpp"

#include "syscalls/errors.hpp"
#include "text/escape.hpp"

namespace phost {
namespace {

constexpr uint32_t every_argument = ~0U;

// The column of "=": perf counts from the syscall's name, and strace from the start of the line.
constexpr size_t perf_result_column = 70;
constexpr size_t strace_result_column = 40;

constexpr std::string_view bold = "\x1b[1m";
constexpr std::string_view red = "\x1b[31m";
constexpr std::string_view plain = "\x1b[m";

constexpr phost_syscall_signature unknown_signature = {
    .size = sizeof(phost_syscall_signature),
    .argument_count = PHOST_MAX_ARGUMENTS,
    .argument_names = {"arg0", "arg1", "arg2", "arg3", "arg4", "arg5"},
    .argument_styles = {PHOST_HEX, PHOST_HEX, PHOST_HEX, PHOST_HEX, PHOST_HEX, PHOST_HEX}};

// A 32-bit program's high addresses are no negative numbers.
int64_t successful_result(const Call& call) {
  return call.abi->word_size == 4 ? static_cast<uint32_t>(*call.result) : *call.result;
}

// How many bytes of a text are in escape sequences that set colours.
size_t invisible_length(std::string_view text) {
  size_t length = 0;
  for (size_t at = 0; (at = text.find('\x1b', at)) != std::string_view::npos; ++at) {
    length += text.substr(at).find('m') + 1;
  }
  return length;
}

}  // namespace

CallPrinter::CallPrinter(Catalogs& catalogs, Style style)
    : host_(catalogs.host()),
      style_(style),
      call_(catalogs),
      text_(style, &call_.captures()),
      json_(style, &call_.captures()) {
  style_.colour = style.colour && style.syntax != Syntax::json;
}

// What the running kernel says of a syscall that no decoder knows.
const phost_syscall_signature& CallPrinter::signature() {
  const Syscall& syscall = call_.syscall();
  const auto [known, is_new] = signatures_.try_emplace(&syscall, nullptr);
  if (is_new && !syscall.name.empty()) {
    if (const phost_interface* names = host_.enumerate(&host_, PHOST_SYSCALL_NAMES_ID, 0)) {
      known->second =
          static_cast<const phost_syscall_names*>(names->table)->by_name(syscall.name.data());
    }
  }
  return known->second != nullptr ? *known->second : unknown_signature;
}

template <class Writer>
void CallPrinter::emit_arguments(Writer& writer, const Call& call, uint32_t shown) {
  if (call_.variant().decoded) [[likely]] {
    for (const Variant::Argument& argument : call_.variant().arguments) {
      if ((shown >> argument.index & 1) != 0) {
        writer.argument(argument.name);
        call_.emit(argument, writer);
      }
    }
    return;
  }
  const phost_syscall_signature& kernel = signature();
  for (uint32_t i = 0; i < std::min<uint32_t>(kernel.argument_count, PHOST_MAX_ARGUMENTS); ++i) {
    if ((shown >> i & 1) != 0) {
      writer.argument(kernel.argument_names[i]);
      // An int is passed in the low half of a register, and the high half may be zero.
      const uint64_t value = call.arguments[i];
      const bool is_int = kernel.argument_styles[i] == PHOST_SIGNED && value <= UINT32_MAX;
      writer.on_number(is_int ? static_cast<int32_t>(value) : value, kernel.argument_styles[i]);
    }
  }
}

uint32_t CallPrinter::put_text_arguments(TextBuffer& out, const Call& call, uint32_t shown) {
  text_.open(out, TextWriter::List::arguments);
  emit_arguments(text_, call, shown);
  return text_.close();
}

void CallPrinter::put_json_arguments(TextBuffer& out, const Call& call, uint32_t shown) {
  json_.open_arguments(out);
  emit_arguments(json_, call, shown);
  json_.close_arguments();
}

inline void CallPrinter::put_name(TextBuffer& out, uint32_t number) const {
  if (style_.colour) {
    out.put(bold);
  }
  if (style_.syntax == Syntax::strace && !call_.variant().operation.empty()) {
    out.put(call_.variant().operation);
  } else if (const std::string_view name = call_.syscall().name; !name.empty()) {
    out.put(name);
  } else if (style_.syntax == Syntax::strace) {
    out.put("syscall_0x");
    out.put_hex(number);
  } else {
    out.put("syscall_");
    out.put_decimal(number);
  }
  if (style_.colour) {
    out.put(plain);
  }
}

void CallPrinter::put_failure(TextBuffer& out, uint32_t error) const {
  const ErrorText text = describe_error(error);
  out.put(style_.colour ? red : "");
  out.put(text.restarts ? "? " : "-1 ");
  if (text.name.empty()) {
    out.put("(errno ");
    out.put_decimal(error);
  } else {
    out.put(text.name);
    out.put(" (");
    out.put(text.message);
  }
  out.put(')');
  out.put(style_.colour ? plain : "");
}

void CallPrinter::put_result(TextBuffer& out, size_t start, const Call& call) {
  out.put(") ");
  const bool strace = style_.syntax == Syntax::strace;
  if (strace) {
    start = out.view().rfind('\n', start) + 1;
  }
  const size_t invisible = style_.colour ? invisible_length(out.view().substr(start)) : 0;
  out.pad_to(start + invisible + (strace ? strace_result_column : perf_result_column));
  out.put("= ");
  if (!call.result) {
    return out.put('?');
  }
  if (const uint32_t error = error_of(*call.result); error != 0) {
    return put_failure(out, error);
  }
  if (call_.has_decoded_result()) {
    text_.open(out, TextWriter::List::result);
    call_.emit_result(text_);
    if (text_.close() != 0) {
      return;
    }
  }
  out.put_signed(successful_result(call));
}

void CallPrinter::put_json(TextBuffer& out, const Call& call) {
  out.put("\"name\":\"");
  put_name(out, call.number);
  out.put("\",");
  put_json_arguments(out, call, every_argument);
  if (call.result && error_of(*call.result) != 0) {
    out.put(",\"ret\":-1,\"errno\":\"");
    out.put(error_name(error_of(*call.result)));
    out.put('"');
  } else if (call.result) {
    out.put(",\"ret\":");
    out.put_signed(successful_result(call));
  }
  if (call_.has_decoded_result()) {
    json_.open_result();
    call_.emit_result(json_);
    json_.close_result();
  }
  json_.put_notes();
}

void CallPrinter::put_call(TextBuffer& out, const Call& call) {
  call_.load(call);
  if (style_.syntax == Syntax::json) {
    return put_json(out, call);
  }
  const size_t start = out.size();
  put_name(out, call.number);
  out.put('(');
  put_text_arguments(out, call, every_argument);
  put_result(out, start, call);
}

// The arguments before the first output.
uint32_t CallPrinter::inputs() const {
  const uint32_t outputs = call_.variant().outputs;
  return (outputs & -outputs) - 1;
}

void CallPrinter::put_unfinished(TextBuffer& out, const Call& call) {
  call_.load(call);
  put_name(out, call.number);
  out.put('(');
  if (style_.syntax == Syntax::strace) {
    const uint32_t count = put_text_arguments(out, call, inputs());
    out.put(count != 0 && inputs() != every_argument ? ",  <unfinished ...>" : " <unfinished ...>");
  } else {
    put_text_arguments(out, call, every_argument);
    out.put(") ...");
  }
}

void CallPrinter::put_resumed(TextBuffer& out, const Call& call) {
  call_.load(call);
  if (style_.syntax == Syntax::json) {
    return put_json(out, call);
  }
  const size_t start = out.size();
  const bool strace = style_.syntax == Syntax::strace;
  out.put(strace ? "<... " : " ... [continued]: ");
  put_name(out, call.number);
  out.put(strace ? " resumed>" : "(");
  put_text_arguments(out, call, strace ? ~inputs() : call_.variant().outputs);
  put_result(out, start, call);
}

void CallPrinter::put_event_name(TextBuffer& out, std::string_view event) const {
  if (style_.syntax == Syntax::json) {
    out.put("\"name\":");
    put_json_string(out, event);
    out.put(',');
  } else {
    put_printable(out, event);
    out.put('(');
  }
}

void CallPrinter::put_entry_event(TextBuffer& out, std::string_view event, const Call& call) {
  call_.load({call.abi, call.number, call.arguments, call.entry_captures, call.late_captures});
  put_event_name(out, event);
  if (style_.syntax == Syntax::json) {
    put_json_arguments(out, call, every_argument);
    return json_.put_notes();
  }
  uint32_t shown = 0;
  for (uint32_t i = 0; i < PHOST_MAX_ARGUMENTS; ++i) {
    shown |= call.arguments[i] != 0 || style_.syntax == Syntax::strace ? 1U << i : 0;
  }
  put_text_arguments(out, call, shown);
  out.put(')');
}

}  // namespace phost
