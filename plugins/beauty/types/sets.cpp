// Bit sets of signals, descriptors, processors and capabilities.
#include "builtins.hpp"

namespace phost::beauty {
namespace {

// The kernel's bit sets are arrays of longs, so their bit order depends on the ABI.
class BitSet {
 public:
  BitSet(Bytes bytes, const phost_abi& abi)
      : bytes_(bytes), flip_(abi.big_endian != 0 ? abi.word_size - 1 : 0) {}

  [[nodiscard]] uint64_t size() const { return bytes_.size() * 8; }
  [[nodiscard]] bool has(uint64_t bit) const {
    const uint64_t index = bit / 8 ^ flip_;
    return index < bytes_.size() && (bytes_[index] >> bit % 8 & 1) != 0;
  }

 private:
  Bytes bytes_;
  uint64_t flip_;
};

// BYTES TO CAPTURE [, NUMBER OF BITS]
const Type& bit_set(Parser& parser) {
  const auto cap = static_cast<uint32_t>(parser.constant());
  const bool counted = parser.has_more();
  const Operand count = counted ? parser.operand() : Operand{};
  return parser.make(memory_shape(0, cap), [=](const Value& value, Context& context) {
    const BitSet set(value.bytes, *context.call.abi);
    const uint64_t bits = counted ? count.read(value, context).number : value.length * 8;
    context.out.begin(PHOST_SET);
    for (uint64_t bit = 0; bit < std::min(bits, set.size()); ++bit) {
      if (set.has(bit)) {
        context.out.number(bit, PHOST_UNSIGNED);
      }
    }
    if (bits > set.size()) {
      context.out.truncated();
    }
    context.out.end();
  });
}

// NUMBER OF BITS, TYPE: prints a pointer only if its bit set has members after the call.
const Type& occupied(Parser& parser) {
  const Operand count = parser.operand();
  const Type& inner = parser.type();
  return parser.make(
      inner.shape,
      [=, &inner](const Value& value, Context& context) {
        const BitSet set(
            bytes_of(context.captured(PHOST_AT_EXIT, PHOST_CAPTURE_BYTES, value.number)),
            *context.call.abi);
        const uint64_t bits = std::min(count.read(value, context).number, set.size());
        for (uint64_t bit = 0; bit < bits; ++bit) {
          if (set.has(bit)) {
            inner.print(value, context);
            return;
          }
        }
      },
      plan_of(inner));
}

// A set with most signals in it prints as the complement of the others. The old calls pass the
// first 32 signals as a number.
const Type& signal_set(Parser& parser) {
  constexpr uint32_t prefix = sizeof "SIG" - 1;
  std::array<const char*, 64> texts{};
  const phost_names names = parser.library.uapi.names(*Uapi::table("signal_names"));
  for (const phost_name& name : std::span(names.names, names.count)) {
    texts.at(name.value - 1) = name.text + prefix;
  }
  return parser.make(memory_shape(8, 8), [texts](const Value& value, Context& context) {
    uint64_t members = value.number;
    uint32_t count = 32;
    if (value.bytes.size() >= 8) {
      const BitSet set(value.bytes, *context.call.abi);
      members = 0;
      for (count = 0; count < texts.size(); ++count) {
        members |= uint64_t{set.has(count)} << count;
      }
    }
    const bool inverted = static_cast<uint32_t>(std::popcount(members)) >= count * 2 / 3;
    context.out.begin(inverted ? PHOST_COMPLEMENT : PHOST_SET);
    for (uint32_t bit = 0; bit < count; ++bit) {
      if (((members >> bit & 1) != 0) != inverted) {
        context.out.word(texts[bit]);
      }
    }
    context.out.end();
  });
}

// LOW HALF, HIGH HALF, NAMES: a 64-bit set of named bits, which C writes as 1<<NAME.
const Type& named_bits(Parser& parser) {
  const Operand low = parser.operand();
  const Operand high = parser.operand();
  const phost_names names = parser.library.uapi.names(*Uapi::table(parser.word()));
  std::vector<phost_name> plain;
  std::vector<phost_name> shifted;
  for (phost_name name : std::span(names.names, names.count)) {
    name.mask = name.value = uint64_t{1} << name.value;
    plain.push_back(name);
    name.text = parser.library.arena.keep_text(std::string("1<<") + name.text);
    shifted.push_back(name);
  }
  const auto keep = [&](const std::vector<phost_name>& rows) {
    return phost_names{parser.library.arena.keep_all<phost_name>(rows).data(), names.unknown,
                       rows.size()};
  };
  return parser.make({}, [low, high, as_names = keep(plain), as_c = keep(shifted)](
                             const Value& value, Context& context) {
    context.out.flags(high.read(value, context).number << 32 | low.read(value, context).number,
                      context.out.spells_c() ? as_c : as_names);
  });
}

constexpr Builtin builtins[] = {
    {"bit_set", bit_set},
    {"occupied", occupied},
    {"sigset", signal_set},
    {"named_bits", named_bits},
};

}  // namespace

constinit const std::span<const Builtin> set_types = builtins;

}  // namespace phost::beauty
