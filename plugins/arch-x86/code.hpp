// x86 instructions, reduced to what they do to the stack and the flow of control.
#pragma once

#include <phost/frame_model.h>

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

// The code around a site.
class Code {
 public:
  Code(const phost_code_site& site, Mode mode) : site_(site), mode_(mode) {}

  [[nodiscard]] const phost_code_site& site() const { return site_; }
  [[nodiscard]] const Mode& mode() const { return mode_; }
  [[nodiscard]] bool is_return() const { return (site_.flags & PHOST_SITE_RETURN) != 0; }

  [[nodiscard]] Instruction decode(uint64_t position) const;
  // Whether the bytes at a position match a short pattern, in which '?' is any byte.
  [[nodiscard]] bool matches(uint64_t position, std::string_view pattern) const;
  // A call that could end at the site, or else a `stop`.
  [[nodiscard]] Instruction preceding_call() const;

 private:
  const phost_code_site& site_;
  Mode mode_;
};

}  // namespace phost::x86
