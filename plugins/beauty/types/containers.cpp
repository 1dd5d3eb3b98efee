// Structures, arrays and chains of records.
#include "builtins.hpp"

namespace phost::beauty {
namespace {

using From = Operand::From;

constexpr uint32_t bare = ~uint32_t{0};  // in place of a container: none

class List final : public Type {
 public:
  List(std::span<const Member> members, uint32_t container, const char* name = nullptr)
      : Type({}), members_(members), container_(container), name_(name) {
    for (const Member& member : members) {
      if (member.source.from == From::self) {
        shape = shape | member.type->shape;
      } else if (member.source.from == From::field && member.source.size == 0) {
        shape.cap = std::max({shape.cap, member.type->shape.cap, member.type->shape.size});
      }
    }
  }

  void print(const Value& whole, Context& context) const override {
    if (container_ != bare) {
      context.out.begin(container_, name_);
    }
    bool more = false;
    for (const Member& member : members_) {
      if (member.hidden) {
        more = true;
        continue;
      }
      const Value value = member.source.read(whole, context);
      if (member.source.from == From::field && !present(member, value)) {
        more = more || value.cut();
        continue;
      }
      if (member.key.text != nullptr) {
        context.out.key(member.key);
      }
      member.type->print(value, context);
      context.out.key({});
    }
    if (container_ != bare) {
      if (more) {
        context.out.truncated();
      }
      context.out.end();
    }
  }

  void plan(const Place& place, Planner& planner) const override {
    for (const Member& member : members_) {
      if (!member.hidden) {
        member.type->plan(place.at(member.source), planner);
      }
    }
  }

 private:
  static bool present(const Member& member, const Value& value) {
    const size_t needed = member.type->shape.memory ? 1 : std::max(member.source.size, 1U);
    return value.bytes.size() >= needed;
  }

  std::span<const Member> members_;
  uint32_t container_;
  const char* name_;
};

template <uint32_t Container>
const Type& list(Parser& parser) {
  return make_list(parser, Container);
}

const Type& macro(Parser& parser) {
  const char* name = parser.library.arena.keep_text(parser.quoted());
  parser.expect(',');
  return parser.library.arena.keep(List(parser.members(), PHOST_MACRO, name));
}

// Makes a value the structure whose fields a type's operands name.
const Type& make_record(Parser& parser, uint32_t size, const Type& inner) {
  const bool is_run = inner.shape.memory && inner.shape.size == 0;  // which may be empty
  return parser.make(
      is_run ? inner.shape : memory_shape(size, size + inner.shape.cap),
      [&inner](const Value& value, Context& context) {
        const Value outer = std::exchange(context.record, value);
        inner.print(value, context);
        context.record = outer;
      },
      [&inner](Place place, Planner& planner) {
        place.record_offset = place.source.offset;
        inner.plan(place, planner);
      });
}

// Ends the structure where one of its own fields says.
const Type& within(Parser& parser) {
  const Operand length = parser.operand();
  const Type& inner = parser.type();
  return parser.make(
      inner.shape,
      [length, &inner](const Value& value, Context& context) {
        // The kernel takes a size of 0 for the first version.
        const uint64_t size = length.read(value, context).number;
        context.record = size != 0 ? context.slice(value, 0, size) : value;
        inner.print(Value(context.record), context);
      },
      plan_of(inner));
}

// OPERAND, TYPE: prints the part of some memory that `choose` gives for the operand's number.
template <class Choose>
const Type& make_part(Parser& parser, Choose choose) {
  const Operand operand = parser.operand();
  const Type& inner = parser.type();
  return parser.make(inner.shape, [=, &inner](const Value& value, Context& context) {
    const auto [offset, size] = choose(operand.read(value, context).number);
    inner.print(context.slice(value, offset, size), context);
  });
}

const Type& first(Parser& parser) {
  return make_part(parser, [](uint64_t size) { return std::pair(0, size); });
}

const Type& from(Parser& parser) {
  return make_part(parser, [](uint64_t offset) { return std::pair(offset, ~uint64_t{0}); });
}

// A byte for each 4 KiB of a length.
const Type& pages(Parser& parser) {
  return make_part(parser, [](uint64_t length) { return std::pair(0, (length + 4095) / 4096); });
}

// An array whose length is given in bytes.
const Type& in_bytes(Parser& parser) {
  const Type& inner = parser.type();
  return parser.make(
      memory_shape(0, inner.shape.cap),
      [&inner](const Value& value, Context& context) { inner.print(value, context); });
}

const Type& more(Parser& parser) {
  return parser.make({}, [](const Value&, Context& context) { context.out.truncated(); });
}

// Another syscall's arguments as words in memory, which is how socketcall and the old mmap get
// them.
const Type& arguments(Parser& parser) {
  const Syscall* syscall = parser.library.syscall(parser.word());
  if (syscall == nullptr) {
    parser.fail("expected a syscall");
  }
  std::vector<Parameter> parameters = Parser(parser.library, syscall->call).parameters();
  const uint32_t word = parser.word_size();
  for (Parameter& parameter : parameters) {
    Operand& source = parameter.source;
    const uint32_t padding = parser.library.options.abi->big_endian != 0 ? word - source.size : 0;
    source = {From::field, false, source.size, source.offset * word + padding};
  }
  std::vector<Member> members;
  members.reserve(parameters.size());
  for (const Parameter& parameter : parameters) {
    members.push_back({{parser.library.arena.keep_text(parameter.name)},
                       parameter.source,
                       &Parser(parser.library, parameter.type, {.parameters = parameters}).type()});
  }
  Arena& arena = parser.library.arena;
  const Type& named = arena.keep(List(arena.keep_all<Member>(members), bare));
  for (Member& member : members) {
    member.key = {};
  }
  const Type& positional = arena.keep(List(arena.keep_all<Member>(members), bare));
  const auto print = [&](const Value& value, Context& context) {
    (context.out.spells_c() ? positional : named).print(value, context);
  };
  return make_record(parser, parameters.size() * word, parser.make({}, print, plan_of(named)));
}

// ELEMENT [, how many show]
const Type& array(Parser& parser) {
  const Type& element = parser.type();
  const uint32_t size = element.shape.size;
  if (size == 0) {
    parser.fail("the element has no size");
  }
  const uint64_t limit = parser.has_more() ? parser.constant() : parser.element_limit();
  return parser.make(
      memory_shape(0, std::min<uint64_t>(limit, PHOST_MAX_CAPTURE / size) * size, size),
      [=, &element](const Value& value, Context& context) {
        const uint64_t shown = std::min<uint64_t>(value.bytes.size() / size, limit);
        context.out.begin(PHOST_ARRAY);
        for (uint64_t i = 0; i < shown; ++i) {
          element.print(context.slice(value, i * size, size), context);
        }
        if (shown < value.length / size) {
          context.out.truncated();
        }
        context.out.end();
      },
      [=, &element](Place place, Planner& planner) {
        // Rules step through an array only if it is a whole capture.
        if (place.source.offset == 0 && place.origin != nullptr && place.origin->stride == 0) {
          Origin elements = *place.origin;
          elements.stride = size;
          place.origin = &elements;
          place.source.size = size;
          element.plan(place, planner);
        }
      });
}

// In a structure's type: LENGTH FIELD, ALIGNMENT, BYTES TO CAPTURE, TYPE. The value is a run of
// such structures. With `Lone`, strace's syntax leaves the brackets off a run of one.
template <bool Lone>
const Type& chain(Parser& parser) {
  const Operand length = parser.operand();
  const uint64_t alignment = parser.constant();
  const auto cap = std::max<uint32_t>(parser.constant(), parser.byte_limit());
  const Type& element = parser.type();
  const uint32_t header = parser.scope.layout->size;
  const uint32_t limit = parser.element_limit();
  return parser.make(memory_shape(0, cap), [=, &element](const Value& value, Context& context) {
    const auto size_at = [&](uint64_t offset) {
      context.record = context.slice(value, offset, header);
      return context.record.bytes.size() < header ? 0 : length.read(value, context).number;
    };
    const auto aligned = [&](uint64_t size) { return (size + alignment - 1) & -alignment; };
    const bool single = size_at(0) >= header && aligned(size_at(0)) >= value.length;
    const bool bracketed = !(Lone && single && context.out.spells_c());
    if (bracketed) {
      context.out.begin(PHOST_ARRAY);
    }
    uint64_t offset = 0;
    for (uint32_t shown = 0; shown < std::max(limit, 1U); ++shown) {
      const uint64_t size = std::min(size_at(offset), value.length);
      if (size < header) {
        break;
      }
      context.record = context.slice(value, offset, size);
      element.print(Value(context.record), context);
      offset += aligned(size);
    }
    if (bracketed) {
      if (offset < value.length) {
        context.out.truncated();
      }
      context.out.end();
    }
  });
}

constexpr Builtin builtins[] = {
    {"each", list<bare>},   {"or", list<PHOST_OR>},  {"change", list<PHOST_CHANGE>},
    {"macro", macro},       {"within", within},      {"arguments", arguments},
    {"array", array},       {"chain", chain<false>}, {"messages", chain<true>},
    {"first", first},       {"from", from},          {"pages", pages},
    {"in_bytes", in_bytes}, {"more", more},
};

}  // namespace

constinit const std::span<const Builtin> container_types = builtins;

const Type& make_list(Parser& parser, uint32_t container) {
  return parser.library.arena.keep(List(parser.members(), container));
}

// NAME [: TAG] = TYPE, or = like OTHER for the same fields in another layout.
const Type& parse_struct(Parser& parser) {
  std::string_view tag = parser.word();
  if (parser.accept(':')) {
    tag = parser.word();
  }
  parser.expect('=');
  const phost_type_layout* layout = parser.library.uapi.layout(tag);
  if (layout == nullptr) {
    parser.fail("this ABI has no layout for " + std::string(tag));
  }
  parser.scope.layout = layout;
  if (parser.accept("like")) {
    Parser other(parser.library, parser.library.body(parser.word()), parser.scope);
    return make_record(parser, layout->size, other.type());
  }
  return make_record(parser, layout->size, parser.type());
}

}  // namespace phost::beauty
