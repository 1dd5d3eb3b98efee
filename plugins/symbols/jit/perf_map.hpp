// /tmp/perf-PID.map: a line "START SIZE NAME" for each generated function.
#pragma once

#include <phost/cxx/descriptor.hpp>

#include "debug-info/names.hpp"
#include "jit/code_map.hpp"

namespace phost::symbols {

class PerfMap {
 public:
  // The last line of a map that is `finished` needs no newline.
  PerfMap(Descriptor file, bool finished) : file_(std::move(file)), finished_(finished) {}

  // Reads what the runtime has written since the last call. False if the file has been deleted.
  bool update(Names& names);
  [[nodiscard]] const CodeMap& code() const { return code_; }

 private:
  [[nodiscard]] bool was_rewritten() const;
  void add_line(std::string_view line, Names& names);

  Descriptor file_;
  bool finished_;
  timespec modified_{};
  uint64_t size_ = 0;
  uint64_t consumed_ = 0;  // up to the last newline
  std::string tail_;       // the last bytes consumed
  CodeMap code_;
};

}  // namespace phost::symbols
