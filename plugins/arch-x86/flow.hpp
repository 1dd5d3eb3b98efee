// Running a function's instructions on symbols instead of numbers.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "code.hpp"

namespace phost::x86 {

// In terms of the registers at the start of a walk.
struct Value {
  enum Kind : uint8_t {
    unknown,
    sum,   // base + offset
    word,  // what memory held at base + offset
  };
  Kind kind = unknown;
  uint8_t base = 0;
  int64_t offset = 0;

  [[nodiscard]] Value plus(int64_t amount) const;
  bool operator==(const Value&) const = default;
};

struct State {
  struct Store {
    Value address;
    Value value;
  };

  [[nodiscard]] Value load(const Value& address) const;

  std::array<Value, 16> registers;
  std::vector<Store> stores;  // oldest first
  // The stack pointer during the last call on this path, and that call's return address.
  std::optional<Value> call_sp;
  uint64_t call_return = PHOST_NO_POSITION;
};

// Sees the state before an instruction, and returns true to end the walk.
using Visitor = std::function<bool(uint64_t position, const Instruction&, const State&)>;

// Visits at most `budget` instructions that control can reach from `start`, each once, stepping
// over calls. A call may never return, so paths with fewer of them come first. Returns whether the
// visitor ended the walk.
bool walk(const Code& code, uint64_t start, unsigned budget, const Visitor& visit);

// Walks from `start` to the site, or to the call that returns there, and passes on the state.
using Arrival = std::function<void(const State&)>;
bool reach(const Code& code, uint64_t start, unsigned budget, const Arrival& arrive);

}  // namespace phost::x86
