// Pointers to memory that a call reads, writes or both.
#include "builtins.hpp"

namespace phost::beauty {
namespace {

enum class Access : uint8_t {
  in,
  out,
  fill,    // out, and the call's result says how much of it
  update,  // out, and its type may compare it with what it was
  late     // out, also when the call fails
};

class Pointer final : public Type {
 public:
  // TYPE [, LENGTH [+ BYTES]]
  Pointer(Parser& parser, Access access)
      : Type({parser.word_size()}), target_(parser.type()), access_(access) {
    counted_ = parser.has_more();
    if (counted_) {
      length_ = parser.operand();
      extra_ = parser.accept('+') ? parser.constant() : 0;
    }
  }

  void print(const Value& pointer, Context& context) const override {
    const bool early = access_ == Access::in;
    if (pointer.number == 0 || !(early || access_ == Access::late || context.succeeded())) {
      context.out.number(pointer.number, PHOST_POINTER);
      return;
    }
    const auto memory = [&](uint32_t when) {
      return bytes_of(context.captured(when, PHOST_CAPTURE_BYTES, pointer.number));
    };
    Value whole = {.length = length(pointer, context),
                   .bytes = memory(early ? PHOST_AT_ENTRY : PHOST_AT_EXIT)};
    if (access_ == Access::update) {
      whole.before = memory(PHOST_AT_ENTRY);
    }

    const Shape& target = target_.shape;
    const Value value = context.slice(whole, 0, target.memory ? whole.length : target.size);
    if (!readable(value)) {
      context.out.number(pointer.number, whole.length == 0 ? PHOST_POINTER : PHOST_UNREADABLE);
    } else if (target.memory) {
      target_.print(value, context);
    } else {
      context.out.begin(PHOST_REFERENCE);
      target_.print(value, context);
      context.out.end();
    }
  }

  void plan(const Place& place, Planner& planner) const override {
    const Shape& target = target_.shape;
    Origin origin = place.target(PHOST_CAPTURE_BYTES,
                                 counted_ ? std::max(target.size, target.cap) : target.size);
    phost_capture_rule& rule = origin.rule;
    rule.length = {PHOST_FROM_CONSTANT, 0, static_cast<uint16_t>(rule.cap)};

    Origin length_origin{};
    const bool nested = origin.parent != nullptr;
    if (access_ == Access::fill && !nested) {
      rule.length = {PHOST_FROM_RESULT};
    } else if (counted_ && !length_.indirect) {
      rule.length = place.at(length_).operand();
      rule.scale = target.unit;
      rule.extra = extra_;
    } else if (counted_ &&
               !nested) {  // a rule has one parent, so a nested one copies up to its cap
      length_origin = place.at(length_).target(PHOST_CAPTURE_BYTES, 4);
      length_origin.rule.length = {PHOST_FROM_CONSTANT, 0, 4};
      origin.parent = &length_origin;
      rule.length = {PHOST_FROM_FIELD, 4, 0};
      rule.scale = target.unit;
    }

    uint8_t when = access_ == Access::late ? PHOST_AT_ANY_EXIT : PHOST_AT_EXIT;
    if (access_ == Access::in) {
      when = PHOST_AT_ENTRY;
    } else if (access_ == Access::update) {
      planner.add(origin, PHOST_AT_ENTRY);
    }
    if (rule.cap != 0) {
      planner.add(origin, when);
      target_.plan({{Operand::From::field, false, target.size}, when, &origin}, planner);
    }
  }

 private:
  uint64_t length(const Value& pointer, Context& context) const {
    if (!counted_) {
      return target_.shape.size;
    }
    uint64_t count = std::min<uint64_t>(length_.read(pointer, context).number, UINT32_MAX);
    if (access_ == Access::fill) {
      count = std::min(count, context.budget);
      context.budget -= count;
    }
    return count * target_.shape.unit + extra_;
  }

  // A structure that comes with a length may be shorter than the newest of its kind.
  [[nodiscard]] bool readable(const Value& value) const {
    const Shape& target = target_.shape;
    if (!counted_ || !target.memory) {
      return value.bytes.size() >= target.size;
    }
    return !value.bytes.empty() || (target.size == 0 && (value.length == 0 || target.cap == 0));
  }

  const Type& target_;
  Access access_;
  bool counted_;
  Operand length_;
  uint16_t extra_ = 0;
};

template <Access How>
const Type& pointer(Parser& parser) {
  return parser.library.arena.keep(Pointer(parser, How));
}

// Sets how many bytes the `fill` pointers in a type share, in place of the call's result.
const Type& budget(Parser& parser) {
  const Operand bytes = parser.operand();
  const Type& inner = parser.type();
  return parser.make(
      inner.shape,
      [bytes, &inner](const Value& value, Context& context) {
        context.budget = bytes.read(value, context).number;
        inner.print(value, context);
      },
      plan_of(inner));
}

// Under `update`: the number before the call, and the one after it if that differs.
const Type& changed(Parser& parser) {
  const Type& inner = parser.type();
  return parser.make(inner.shape, [&inner](const Value& value, Context& context) {
    const Value old =
        context.slice({.length = value.length, .bytes = value.before}, 0, value.length);
    if (old.cut() || old.number == value.number) {
      inner.print(value, context);
      return;
    }
    context.out.begin(PHOST_CHANGE);
    inner.print(old, context);
    inner.print(value, context);
    context.out.end();
  });
}

constexpr Builtin builtins[] = {
    {"in", pointer<Access::in>},
    {"out", pointer<Access::out>},
    {"fill", pointer<Access::fill>},
    {"update", pointer<Access::update>},
    {"late", pointer<Access::late>},
    {"budget", budget},
    {"changed", changed},
};

}  // namespace

constinit const std::span<const Builtin> pointer_types = builtins;

}  // namespace phost::beauty
