// The keys that every JSON line has, and its stack.
#pragma once

#include "pipeline/event.hpp"
#include "text/buffer.hpp"
#include "values/field_printer.hpp"
#include "views/symbolizer.hpp"
#include "views/thread_label.hpp"

namespace phost {

class JsonEvents {
 public:
  explicit JsonEvents(Symbolizer& symbolizer) : symbolizer_(symbolizer) {}

  // Opens the object, with type, time_ns, pid, tid and comm. Further keys start with a comma.
  void begin(TextBuffer& out, std::string_view type, const Event& event, uint64_t time_ns);
  // Adds stack and stack_end if the event has frames, and ends the line.
  void end(TextBuffer& out, const Event& event);

  // Whole lines.
  void put_sample(TextBuffer& out, const Event& event);
  void put_lost(TextBuffer& out, const Event& event);

 private:
  const std::vector<std::string>& members(const Site& site);

  Symbolizer& symbolizer_;
  FieldPrinter fields_{{Syntax::json}};
  ThreadLabel label_;
  // By site, for each of its locations: the keys after the address.
  std::vector<std::vector<std::string>> members_;
};

}  // namespace phost
