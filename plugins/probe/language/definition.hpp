// perf's syntax for probes, before any name is looked up.
#pragma once

#include <optional>
#include <phost/cxx/error.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace phost::probe {

// FUNCTION[@FILE][:LINE|+OFFSET|;PATTERN][%return], FILE:LINE, FILE;PATTERN, 0xADDRESS or
// %sdt_PROVIDER:MARKER.
struct Point {
  std::string text;
  std::string function;  // may be a glob
  std::string file;
  std::optional<uint32_t> line;  // counts from the function's first, if one is named
  std::string pattern;           // a glob for the text of lines
  uint64_t offset = 0;           // from the function's entry; alone, a link address
  std::string provider;
  std::string marker;
  bool at_return = false;

  [[nodiscard]] bool needs_source() const { return line || !pattern.empty() || !file.empty(); }
};

// .MEMBER, ->MEMBER or [INDEX].
struct Step {
  std::string member;  // empty for an index
  int32_t index = 0;
};

// [NAME=]VARIABLE[STEP...][:TYPE][@user], or [NAME=] and the kernel's own syntax.
struct Argument {
  std::string text;  // without the name
  std::string name;
  std::string variable;  // also "$vars", "$params" or "$retval"; empty in the kernel's syntax
  std::vector<Step> steps;
  std::string type;
  bool in_user_memory = false;
};

// [[GROUP:]EVENT=]POINT [ARGUMENT...]
struct Definition {
  std::string group;
  std::string event;
  Point point;
  std::vector<Argument> arguments;

  [[nodiscard]] bool names_variables() const;
};

// FUNCTION[@FILE][:FIRST[+COUNT|-LAST]] or FILE[:FIRST[+COUNT|-LAST]]
struct LineRange {
  Point point;  // without a line
  uint32_t first = 0;
  std::optional<uint32_t> last;
};

Definition parse_definition(std::string_view text);
LineRange parse_line_range(std::string_view text);

inline Error bad_probe(std::string cause, std::string remedy = {}) {
  return {PHOST_BAD_INPUT, std::move(cause), std::move(remedy)};
}

}  // namespace phost::probe
