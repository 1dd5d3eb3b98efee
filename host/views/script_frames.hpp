// Frames and branches as `perf script` prints them.
#pragma once

#include <string>
#include <vector>

#include "pipeline/event.hpp"
#include "text/buffer.hpp"
#include "views/script_fields.hpp"
#include "views/symbolizer.hpp"

namespace phost {

class ScriptFrames {
 public:
  ScriptFrames(Symbolizer& symbolizer, FieldSet fields, bool full_paths)
      : symbolizer_(symbolizer), fields_(fields), full_paths_(full_paths) {}

  // A line for each frame, inlined ones included, and one more each with srcline.
  void put_stack(TextBuffer& out, const Event& event);
  // The sample's own address, its branches and its source line, and the end of the line.
  void put_rest(TextBuffer& out, const Event& event, bool with_address);

 private:
  // A site's lines, as they were for the last address that it was seen at.
  struct Rendered {
    uint64_t address = 0;
    std::string lines;
  };

  void render(Rendered& rendered, const Site& site, uint64_t address) const;
  void put_names(TextBuffer& out, const Site& site, const phost_location& location) const;
  void put_object(TextBuffer& out, const Site& site) const;
  void put_line_number(TextBuffer& out, const phost_location& location) const;
  void put_branches(TextBuffer& out, const Event& event, Field style);

  Symbolizer& symbolizer_;
  FieldSet fields_;
  bool full_paths_;
  std::vector<Rendered> sites_;
};

}  // namespace phost
