// Running a function's instructions on symbols instead of numbers.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "code.hpp"

namespace phost::x86 {

constexpr uint8_t register_count = 16;

// In terms of the registers at the start of a walk. A base past those stands for a stack pointer
// that was aligned, or lowered by a variable amount.
struct Value {
  enum Kind : uint8_t {
    unknown,
    sum,   // base + offset
    word,  // what memory held at base + offset, plus the addend
  };
  Kind kind = unknown;
  uint8_t base = 0;
  int64_t offset = 0;
  int64_t addend = 0;

  [[nodiscard]] Value plus(int64_t amount) const;
  bool operator==(const Value&) const = default;
};

struct State {
  struct Store {
    Value address;
    Value value;
  };

  struct Call {
    Instruction instruction;
    Value sp;
  };

  [[nodiscard]] Value load(const Value& address) const;

  std::array<Value, register_count> registers;
  uint8_t next_base = register_count;
  std::vector<Store> stores;
  std::vector<Call> calls;
};

// Sees the state before an instruction, and returns true to end the walk.
using Visitor = std::function<bool(uint64_t position, const Instruction&, const State&)>;

// Which way a walk goes first at a conditional jump.
enum class Order : uint8_t { straight_on, farthest };

// Visits at most `budget` instructions that control can reach from `start`, each once, stepping
// over calls. A call may never return, so paths with fewer of them come first. Returns whether the
// visitor ended the walk.
bool walk(const Code& code, uint64_t start, unsigned budget, const Visitor& visit,
          Order order = Order::straight_on);

// Whether the function at `start` has a way to return that makes no call.
bool surely_returns(const Code& code, uint64_t start);

// Walks from `start` to the site, or to the call that returns there, and passes on the state.
using Arrival = std::function<void(const State&)>;
bool reach(const Code& code, uint64_t start, unsigned budget, const Arrival& arrive);

// Whether control gets to the site from these instructions, at most `farthest` bytes before it.
template <uint64_t farthest>
bool follows(const Code& code, std::string_view start, unsigned budget) {
  const uint64_t site = code.site().position;
  const uint64_t length = std::min(site, farthest);
  const auto around = code.bytes<farthest + 32>(site - length);
  for (uint64_t distance = 0; distance <= length; ++distance) {
    const auto rest = std::span(around).subspan(length - distance);
    if (rest[0] == static_cast<uint8_t>(start[0]) && matches(rest, start)) {
      return distance == 0 || reach(code, site - distance, budget, [](const State&) {});
    }
  }
  return false;
}

}  // namespace phost::x86
