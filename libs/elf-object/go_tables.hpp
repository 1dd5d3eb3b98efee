// The tables that Go's runtime prints its own stack traces from. Stripping leaves them in place.
#pragma once

#include <phost/draft/symbols.h>

#include <phost/cxx/reader.hpp>

#include "file.hpp"

namespace phost::elf {

// For Go 1.18 and later. The layouts are those of moduledata, pcHeader, _func and inlinedCall in
// the runtime's source.
class GoTables {
 public:
  // `file` outlives the result, which is empty if it has no such tables.
  static std::optional<GoTables> find(const File& file);

  struct Extent {
    const char* name;
    uint64_t start;
    uint64_t end;  // of the padding after it
  };
  [[nodiscard]] std::vector<Extent> functions() const;
  [[nodiscard]] bool covers(uint64_t address) const { return function_at(address).has_value(); }

  // How far the function has lowered the stack pointer since its entry.
  [[nodiscard]] std::optional<uint32_t> frame_size_at(uint64_t address) const;

  // As DebugInfo::describe.
  void describe(uint64_t address, uint32_t detail, std::vector<phost_location>& out) const;

 private:
  // Where the members lie that Go 1.20 moved.
  struct Layout {
    uint32_t magic;
    size_t data_base_word;
    size_t function_size;
    size_t call_size;
    size_t call_name;
    size_t call_site;
  };
  struct Function {
    uint64_t start;
    Reader record;
  };

  GoTables() = default;
  bool read_module(const File& file, Reader module);
  [[nodiscard]] uint64_t start_of(uint64_t index) const;
  [[nodiscard]] Function function(uint64_t index) const;
  [[nodiscard]] std::optional<Function> function_at(uint64_t address) const;
  [[nodiscard]] std::optional<uint32_t> value_at(uint32_t table, uint64_t offset) const;
  [[nodiscard]] std::optional<Reader> inlined_call(const Reader& record, uint64_t offset) const;
  [[nodiscard]] std::optional<phost_location> line_at(const Reader& record, uint64_t offset) const;

  Layout layout_{};
  uint64_t text_ = 0;
  uint8_t instruction_unit_ = 0;
  Reader names_;
  Reader unit_files_;  // offsets in `files_`, unit after unit
  Reader files_;
  Reader values_;
  Reader functions_;  // pairs of a start and a record's offset in order, then the records
  uint64_t function_count_ = 0;
  Reader function_data_;
};

}  // namespace phost::elf
