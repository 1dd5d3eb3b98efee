// jit-PID.dump, as tools/perf/Documentation/jitdump-specification.txt in Linux describes it.
#pragma once

#include <phost/cxx/descriptor.hpp>
#include <phost/cxx/reader.hpp>
#include <unordered_map>

#include "debug-info/names.hpp"
#include "jit/code_map.hpp"

namespace phost::symbols {

class Jitdump {
 public:
  explicit Jitdump(Descriptor file) : file_(std::move(file)) {}

  // Reads the whole records that the runtime has written since the last call.
  void update(Names& names);
  [[nodiscard]] const CodeMap& code() const { return code_; }

 private:
  bool read_header();
  void add_record(uint32_t kind, Reader record, Names& names);

  Descriptor file_;
  uint64_t consumed_ = 0;
  Encoding encoding_;
  bool times_compare_ = false;  // with those of events
  std::unordered_map<uint64_t, const char*> names_by_index_;
  CodeMap code_;
};

}  // namespace phost::symbols
