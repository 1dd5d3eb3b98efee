// One object's file, and the rules that can be had from it.
#pragma once

#include "cfi.hpp"
#include "elf-object/go_tables.hpp"
#include "elf-object/locator.hpp"

namespace phost::unwind {

// Nothing here is cached but a few blocks of the file.
class ObjectCode {
 public:
  ObjectCode(const elf::Locator& locator, const phost_object& object, const phost_abi& abi);

  // The best rule for an offset in the file: from a landmark, from CFI or Go's tables, or else
  // inferred.
  Rule rule_at(uint64_t offset, bool is_return);
  // A second opinion, for where the CFI has led nowhere.
  Rule infer_at(uint64_t offset, bool is_return);
  bool is_new_thread(uint64_t offset, const phost_registers& registers);

  [[nodiscard]] const elf::File* file() const { return file_.get(); }  // or null
  // Copies bytes of the file, and returns how many there were.
  uint32_t read(uint64_t offset, std::span<uint8_t> buffer);

 private:
  struct Site;
  struct Block {
    uint64_t start = UINT64_MAX;
    std::array<uint8_t, 1024> bytes;
  };

  Site site_at(uint64_t offset, bool is_return);
  [[nodiscard]] Rule go_rule(uint64_t address) const;
  Rule debug_frame_rule(uint64_t address);

  const elf::Locator& locator_;
  const phost_object& object_;
  const phost_abi& abi_;
  std::unique_ptr<elf::File> file_;
  std::unique_ptr<elf::File> debug_file_;
  std::optional<Cfi> eh_frame_;
  std::optional<elf::GoTables> go_tables_;
  std::optional<Cfi> debug_frame_;  // opened when .eh_frame first falls short
  std::array<Block, 4> blocks_;
};

}  // namespace phost::unwind
