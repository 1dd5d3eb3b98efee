// What is known of a thread at one frame: some registers, and a copy of its stacks.
#pragma once

#include <phost/arch.h>
#include <phost/draft/frame_model.h>
#include <phost/stack.h>

#include <array>
#include <optional>
#include <phost/cxx/reader.hpp>

namespace phost::unwind {

// The program counter is kept as one more register.
constexpr uint8_t pc_number = PHOST_MAX_REGISTERS;

constexpr uint64_t bit(unsigned number) { return uint64_t{1} << number; }

struct Registers {
  [[nodiscard]] bool has(uint64_t number) const {
    return number <= pc_number && (valid & bit(number)) != 0;
  }
  void set(unsigned number, std::optional<uint64_t> known) {
    value[number] = known.value_or(value[number]);
    valid = known ? valid | bit(number) : valid & ~bit(number);
  }

  std::array<uint64_t, pc_number + 1> value;
  uint64_t valid;
};

class StackCopy {
 public:
  StackCopy(const phost_stack_sample& sample, const phost_abi& abi)
      : parts_(sample.memory, sample.memory_count), encoding_{abi.big_endian != 0, abi.word_size} {}

  // The part that holds all `size` bytes at an address, or null.
  [[nodiscard]] const phost_memory* part_with(uint64_t address, uint64_t size) const {
    for (const phost_memory& part : parts_) {
      const uint64_t offset = address - part.address;
      if (offset <= part.bytes.size && size <= part.bytes.size - offset) {
        return &part;
      }
    }
    return nullptr;
  }

  [[nodiscard]] std::optional<uint64_t> number(uint64_t address, unsigned width) const {
    const phost_memory* part = part_with(address, width);
    if (part == nullptr) {
      return std::nullopt;
    }
    return Reader(as_span(part->bytes), encoding_).at(address - part->address).number(width);
  }
  [[nodiscard]] std::optional<uint64_t> word(uint64_t address) const {
    return number(address, encoding_.word_size);
  }

  // Whether a word can be loaded as a plain uint64_t.
  [[nodiscard]] bool is_native() const {
    return encoding_.word_size == 8 && encoding_.big_endian == Encoding{}.big_endian;
  }
  // Addresses wrap at the traced word's size.
  [[nodiscard]] uint64_t wrap(uint64_t value) const {
    return encoding_.word_size == 8 ? value : static_cast<uint32_t>(value);
  }
  [[nodiscard]] int64_t with_sign(uint64_t value) const {
    return encoding_.word_size == 8 ? static_cast<int64_t>(value) : static_cast<int32_t>(value);
  }

 private:
  std::span<const phost_memory> parts_;
  Encoding encoding_;
};

}  // namespace phost::unwind
