#include "flow.hpp"

#include <deque>
#include <unordered_set>

namespace phost::x86 {
namespace {

constexpr size_t most_stores = 64;

Value value_of(const State& state, uint8_t number) {
  return number != Instruction::none ? state.registers[number] : Value{};
}

void store(State& state, const Value& address, const Value& value) {
  if (address.kind != Value::sum) {
    return;
  }
  for (State::Store& earlier : state.stores) {
    if (earlier.address == address) {
      earlier.value = value;
      return;
    }
  }
  if (state.stores.size() < most_stores) {
    state.stores.push_back({address, value});
  }
}

void forget(State& state, unsigned registers) {
  for (size_t number = 0; number < state.registers.size(); ++number) {
    if ((registers >> number & 1) != 0) {
      state.registers[number] = {};
    }
  }
}

void execute(const Instruction& instruction, const Mode& mode, State& state) {
  Value& sp = state.registers[mode.sp];
  const Value source = value_of(state, instruction.source);
  uint8_t target = instruction.target;
  Value result;
  switch (instruction.kind) {
    case Instruction::move:
      result = source.plus(instruction.amount);
      break;
    case Instruction::load:
      result = state.load(source.plus(instruction.amount));
      break;
    case Instruction::store:
      store(state, value_of(state, target).plus(instruction.amount), source);
      return;
    case Instruction::push:
      sp = sp.plus(-mode.word);
      store(state, sp, source);
      return;
    case Instruction::leave:
      sp = state.registers[mode.fp];
      target = mode.fp;
      [[fallthrough]];
    case Instruction::pop:
      result = state.load(sp);
      sp = sp.plus(mode.word);
      break;
    case Instruction::call:
      forget(state, ~(mode.callee_saved | 1U << mode.sp));
      state.calls.push_back({instruction, sp});
      return;
    default:
      target = Instruction::none;
  }
  if (target != Instruction::none) {
    state.registers[target] = result;
  } else if (instruction.kind != Instruction::pop) {
    forget(state, instruction.written);
  }
  if (sp.kind == Value::unknown && instruction.kind == Instruction::other &&
      state.next_base < UINT8_MAX) {
    sp = {Value::sum, state.next_base++};
  }
}

// Whether what follows a call is the function that it calls, as after musl's _start.
bool calls_its_neighbour(const Code& code, const Instruction& call) {
  constexpr uint64_t most_padding = 16;
  if (call.destination - call.next >= most_padding) {
    return false;
  }
  uint64_t position = call.next;
  while (position < call.destination && code.decode(position).kind == Instruction::padding) {
    position = code.decode(position).next;
  }
  return position == call.destination;
}

}  // namespace

Value Value::plus(int64_t amount) const {
  if (kind == unknown) {
    return {};
  }
  return kind == sum ? Value{sum, base, offset + amount}
                     : Value{word, base, offset, addend + amount};
}

Value State::load(const Value& address) const {
  if (address.kind != Value::sum) {
    return {};
  }
  for (const Store& earlier : stores) {
    if (earlier.address == address) {
      return earlier.value;
    }
  }
  return {Value::word, address.base, address.offset};
}

bool walk(const Code& code, uint64_t start, unsigned budget, const Visitor& visit, Order order) {
  struct Path {
    uint64_t position;
    State state;
  };
  std::deque<Path> paths(1, {start});
  for (size_t number = 0; number < paths[0].state.registers.size(); ++number) {
    paths[0].state.registers[number] = {Value::sum, static_cast<uint8_t>(number)};
  }
  std::unordered_set<uint64_t> seen;
  while (!paths.empty()) {
    Path path = std::move(paths.front());
    paths.pop_front();
    while (seen.size() < budget && seen.insert(path.position).second) {
      Instruction instruction = code.decode(path.position);
      if (code.mode().word == 4 && instruction.kind == Instruction::call &&
          instruction.destination == instruction.next) {
        instruction.kind = Instruction::push;  // how i386 code learns its own address
      }
      if (visit(path.position, instruction, path.state)) {
        return true;
      }
      const Instruction::Kind kind = instruction.kind;
      if (kind == Instruction::stop || kind == Instruction::ret ||
          (kind == Instruction::jump && instruction.destination == PHOST_NO_POSITION)) {
        break;
      }
      execute(instruction, code.mode(), path.state);
      path.position = kind == Instruction::jump ? instruction.destination : instruction.next;
      if (kind == Instruction::branch) {
        paths.push_front({instruction.destination, path.state});
        if (order == Order::farthest && instruction.destination > path.position) {
          std::swap(path.position, paths.front().position);
        }
      } else if (kind == Instruction::call) {
        if (!calls_its_neighbour(code, instruction)) {
          paths.push_back(std::move(path));
        }
        break;
      }
    }
  }
  return false;
}

bool surely_returns(const Code& code, uint64_t start) {
  constexpr unsigned budget = 200;
  return walk(code, start, budget, [](uint64_t, const Instruction& step, const State& state) {
    return step.kind == Instruction::ret && state.calls.empty();
  });
}

bool reach(const Code& code, uint64_t start, unsigned budget, const Arrival& arrive) {
  const uint64_t goal = code.site().position;
  return walk(code, start, budget,
              [&](uint64_t position, const Instruction& instruction, const State& state) {
                const bool there = code.is_return() ? instruction.kind == Instruction::call &&
                                                          instruction.next == goal
                                                    : position == goal;
                if (there) {
                  arrive(state);
                }
                return there;
              });
}

}  // namespace phost::x86
