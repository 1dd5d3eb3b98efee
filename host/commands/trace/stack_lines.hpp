// The stack under a line of text.
#pragma once

#include "pipeline/event.hpp"
#include "values/style.hpp"
#include "views/site_texts.hpp"

namespace phost {

class StackLines {
 public:
  StackLines(Symbolizer& symbolizer, Style style) : symbolizer_(symbolizer), style_(style) {}

  // A line for each frame, inlined ones included, and one for the reason if the stack stops short.
  void put(TextBuffer& out, const Event& event);
  // Such as "main+0x1c", or the offset in the object.
  void put_place(TextBuffer& out, const phost_frame& frame, uint64_t time_ns);

 private:
  void put_perf_line(TextBuffer& out, const phost_frame& frame, const Site& site,
                     const phost_location& location) const;
  static void put_strace_line(TextBuffer& out, const Site& site, const phost_location& location);

  Symbolizer& symbolizer_;
  Style style_;
  SiteTexts texts_;
};

}  // namespace phost
