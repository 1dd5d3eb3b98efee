#include "commands/trace/stack_lines.hpp"

#include "pipeline/tally.hpp"
#include "text/escape.hpp"

namespace phost {
namespace {

constexpr size_t perf_indent = 39;

void put_symbol_offset(TextBuffer& out, const phost_location& location) {
  put_printable(out, location.symbol);
  out.put("+0x");
  out.put_hex(location.symbol_offset);
}

}  // namespace

void StackLines::put(TextBuffer& out, const Event& event) {
  if (!event.has_stack()) {
    return;
  }
  const bool strace = style_.syntax == Syntax::strace;
  for (const phost_frame& frame : event.frames) {
    const Site& site = symbolizer_.site(frame, event.time_ns);
    texts_.put(out, site, [&](TextBuffer& text) {
      for (const phost_location& location : site.locations) {
        strace ? put_strace_line(text, site, location) : put_perf_line(text, frame, site, location);
      }
    });
    if ((frame.flags & PHOST_FRAME_GUESSED) != 0) {
      out.truncate(out.size() - 1);
      out.put(" (guessed)\n");
    }
  }
  if (is_cut_short(event.stack_end)) {
    strace ? out.put(" > ") : out.put_repeated(' ', perf_indent);
    out.put("[stack ends: ");
    out.put(stack_end_name(event.stack_end));
    out.put("]\n");
  }
}

void StackLines::put_place(TextBuffer& out, const phost_frame& frame, uint64_t time_ns) {
  const Site& site = symbolizer_.site(frame, time_ns);
  if (site.locations.back().symbol != nullptr) {
    put_symbol_offset(out, site.locations.back());
  } else {
    out.put("0x");
    out.put_hex(site.offset);
  }
}

void StackLines::put_perf_line(TextBuffer& out, const phost_frame& frame, const Site& site,
                               const phost_location& location) const {
  out.put_repeated(' ', perf_indent);
  if (location.symbol != nullptr) {
    put_printable(out, location.symbol);
  } else {
    // Inside the call and not after it, so that addr2line gives the call's line.
    out.put("[0x");
    out.put_hex(site.offset - ((frame.flags & PHOST_FRAME_RETURN) != 0 ? 1 : 0));
    out.put(']');
  }
  out.put(style_.colour ? " \x1b[2m(" : " (");
  put_printable(out, location.inlined != 0 ? "inlined" : site.object_name());
  out.put(')');
  if (location.file != nullptr && location.line != 0) {
    out.put(' ');
    put_printable(out, location.file);
    out.put(':');
    out.put_decimal(location.line);
  }
  out.put(style_.colour ? "\x1b[m\n" : "\n");
}

void StackLines::put_strace_line(TextBuffer& out, const Site& site,
                                 const phost_location& location) {
  out.put(" > ");
  put_printable(out, site.object_name());
  out.put('(');
  if (location.symbol != nullptr) {
    location.inlined != 0 ? put_printable(out, location.symbol) : put_symbol_offset(out, location);
  }
  out.put(") [0x");
  out.put_hex(site.offset);
  out.put(location.inlined != 0 ? "] (inlined)\n" : "]\n");
}

}  // namespace phost
