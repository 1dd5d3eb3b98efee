#include "views/script_frames.hpp"

#include <phost/cxx/numbering.hpp>

#include "profile/names.hpp"
#include "text/escape.hpp"

namespace phost {
namespace {

constexpr size_t address_width = 16;

void put_symbol(TextBuffer& out, const phost_location& location, bool with_offset) {
  put_printable(out, location.symbol != nullptr ? location.symbol : "[unknown]");
  if (location.symbol != nullptr && with_offset) {
    out.put("+0x");
    out.put_hex(location.symbol_offset);
  }
}

// From perf_event.h's struct perf_branch_entry: the prediction, whether it was in a transaction or
// aborted one, and the cycles since the previous branch.
void put_branch_flags(TextBuffer& out, uint64_t flags) {
  out.put((flags & 1) != 0 ? "/M" : (flags & 2) != 0 ? "/P" : "/-");
  out.put((flags & 4) != 0 ? "/X" : "/-");
  out.put((flags & 8) != 0 ? "/A/" : "/-/");
  out.put_decimal(flags >> 4 & 0xffff);
  out.put("/ ");
}

}  // namespace

void ScriptFrames::put_stack(TextBuffer& out, const Event& event) {
  for (const phost_frame& frame : event.frames) {
    const uint32_t site = symbolizer_.site_id(frame, event.time_ns);
    Rendered& rendered = slot(sites_, site);
    if (rendered.address != frame.address || rendered.lines.empty()) {
      render(rendered, symbolizer_.site(site), frame.address);
    }
    out.put(rendered.lines);
  }
}

// Another process has the same code at another address. Names hold no tab, so one marks each.
void ScriptFrames::render(Rendered& rendered, const Site& site, uint64_t address) const {
  TextBuffer text;
  if (rendered.lines.empty()) {
    for (const phost_location& location : site.locations) {
      text.put('\t');
      text.put_repeated(' ', address_width);
      put_names(text, site, location);
      if (fields_.has(Field::srcline)) {
        put_line_number(text, location);
      }
      text.put(location.inlined != 0 ? " (inlined)\n" : "\n");
    }
    rendered.lines = text.view();
    text.clear();
  }
  text.put_hex(rendered.address = address, address_width, ' ');
  for (size_t at = 0; (at = rendered.lines.find('\t', at)) != std::string::npos;) {
    text.view().copy(&rendered.lines[++at], address_width);
  }
}

void ScriptFrames::put_rest(TextBuffer& out, const Event& event, bool with_address) {
  const phost_frame& frame = event.frames.front();
  const Site* site = with_address ? &symbolizer_.site(frame, event.time_ns) : nullptr;
  if (site != nullptr) {
    out.put(' ');
    out.put_hex(frame.address, address_width, ' ');
    put_names(out, *site, site->locations.back());
  }
  for (const Field style : {Field::brstack, Field::brstacksym, Field::brstackoff}) {
    if (fields_.has(style)) {
      put_branches(out, event, style);
    }
  }
  if (site != nullptr && fields_.has(Field::srcline)) {
    put_line_number(out, site->locations.front());
  }
  out.put('\n');
}

void ScriptFrames::put_names(TextBuffer& out, const Site& site,
                             const phost_location& location) const {
  if (fields_.has(Field::sym)) {
    out.put(' ');
    put_symbol(out, location, fields_.has(Field::symoff));
  }
  if (location.inlined == 0) {
    put_object(out, site);
  }
}

void ScriptFrames::put_object(TextBuffer& out, const Site& site) const {
  if (!fields_.has_any({Field::dso, Field::dsoff})) {
    return;
  }
  out.put(" (");
  put_printable(out, site.object_name());
  if (fields_.has(Field::dsoff) && site.object != nullptr && !is_kernel(site)) {
    out.put("+0x");
    out.put_hex(site.offset);
  }
  out.put(')');
}

void ScriptFrames::put_line_number(TextBuffer& out, const phost_location& location) const {
  out.put("\n  ");
  put_printable(out, source_line(location, full_paths_));
}

void ScriptFrames::put_branches(TextBuffer& out, const Event& event, Field style) {
  for (size_t index = 0; index < event.branch_frames.size(); ++index) {
    const phost_frame& frame = event.branch_frames[index];
    const bool is_source = index % 2 == 0;
    out.put(is_source ? ' ' : '/');
    if (style == Field::brstacksym) {
      put_symbol(out, symbolizer_.site(frame, event.time_ns).locations.back(), true);
    } else {
      out.put("0x");
      out.put_hex(style == Field::brstack ? frame.address : frame.offset);
    }
    if (fields_.has_any({Field::dso, Field::dsoff})) {
      put_object(out, symbolizer_.site(frame, event.time_ns));
    }
    if (!is_source) {
      put_branch_flags(out, event.stack->branches[index / 2].flags);
    }
  }
}

}  // namespace phost
