// x86 instructions, reduced to what they do to the stack and the flow of control.
#pragma once

#include <phost/draft/frame_model.h>

#include <array>
#include <span>
#include <string_view>

namespace phost::x86 {

// What differs between the two ABIs. Registers go by their DWARF numbers.
struct Mode {
  uint8_t word;
  uint8_t sp;
  uint8_t fp;
  uint16_t callee_saved;
};

struct Instruction {
  enum Kind : uint8_t {
    stop,  // a trap, or not an instruction
    other,
    padding,
    constant,  // target = amount
    move,      // target = source + amount
    load,      // target = [source + amount]
    store,     // [target + amount] = source
    push,      // source
    pop,       // target
    leave,
    call,    // to `destination`, if it is direct
    jump,    // likewise
    branch,  // a conditional jump
    ret,
    syscall
  };
  static constexpr uint8_t none = 0xff;

  Kind kind = stop;
  uint8_t target = none;
  uint8_t source = none;
  bool through_table = false;  // its operand is a fixed word of memory, such as a GOT entry
  uint16_t written = 0;        // a bit for each general register that it changes
  int64_t amount = 0;
  uint64_t destination = PHOST_NO_POSITION;
  uint64_t next = 0;
};

// The instruction that the bytes start with, which lie at `position`.
Instruction decode(std::span<const uint8_t> bytes, uint64_t position, const Mode& mode);

// Whether the bytes start with a pattern, in which '?' is any byte.
bool matches(std::span<const uint8_t> bytes, std::string_view pattern);

// The code around a site.
class Code {
 public:
  Code(const phost_code_site& site, Mode mode) : site_(site), mode_(mode) {}

  [[nodiscard]] const phost_code_site& site() const { return site_; }
  [[nodiscard]] const Mode& mode() const { return mode_; }
  [[nodiscard]] bool is_return() const { return (site_.flags & PHOST_SITE_RETURN) != 0; }

  [[nodiscard]] Instruction decode(uint64_t position) const;
  // Zeros where there is no code.
  template <size_t count>
  [[nodiscard]] std::array<uint8_t, count> bytes(uint64_t position) const {
    std::array<uint8_t, count> copy{};
    site_.read(&site_, position, copy.data(), count);
    return copy;
  }
  // The pattern is at most 32 bytes long.
  [[nodiscard]] bool has(uint64_t position, std::string_view pattern) const;
  // A call that could end at the site, or else a `stop`.
  [[nodiscard]] Instruction preceding_call() const;

 private:
  const phost_code_site& site_;
  Mode mode_;
};

}  // namespace phost::x86
