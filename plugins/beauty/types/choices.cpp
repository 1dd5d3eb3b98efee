// Types that choose among others.
#include <linux/netlink.h>
#include <sys/socket.h>

#include "builtins.hpp"

namespace phost::beauty {
namespace {

const Type& nothing(Parser& parser) {
  return parser.make({}, [](const Value&, Context&) {});
}

const Type& optional_type(Parser& parser) {
  return parser.has_more() ? parser.type() : parser.library.type("nothing", parser);
}

// A signal ended the call. The kernel's own restart codes never reach user space or its headers.
bool interrupted(const phost_call& call) {
  constexpr int first_restart = 512;
  constexpr int last_restart = 516;
  return (call.flags & PHOST_CALL_FAILED) != 0 &&
         (call.result == -EINTR || (call.result <= -first_restart && call.result >= -last_restart));
}

// The protocol of the netlink socket in the call's first argument, or -1.
int64_t netlink_protocol(const Context& context) {
  const Bytes bytes = bytes_of(context.captured(PHOST_AT_ENTRY, PHOST_CAPTURE_SOCKET,
                                                low_bytes(context.call.arguments[0], 4)));
  phost_socket socket{};
  if (bytes.size() >= sizeof socket) {
    std::memcpy(&socket, bytes.data(), sizeof socket);
  }
  return socket.family == AF_NETLINK ? int64_t{socket.protocol} : -1;
}

template <class Test>
const Type& branch(Parser& parser, Test test) {
  parser.accept(',');
  const Type& yes = parser.type();
  const Type& no = optional_type(parser);
  return parser.make(
      yes.shape | no.shape,
      [test, &yes, &no](const Value& value, Context& context) {
        (test(value, context) ? yes : no).print(value, context);
      },
      [&yes, &no](const Place& place, Planner& planner) {
        yes.plan(place, planner);
        no.plan(place, planner);
      });
}

// OPERAND [& MASK] [= VALUE | > VALUE]; alone, it holds if it is not zero.
const Type& comparison(Parser& parser) {
  const Operand operand = parser.operand();
  const uint64_t mask = parser.accept('&') ? parser.constant() : ~uint64_t{0};
  const bool equal = parser.accept('=');
  const uint64_t other = equal || parser.accept('>') ? parser.constant() : 0;
  return branch(parser, [=](const Value& self, const Context& context) {
    const Value value = operand.read(self, context);
    const uint64_t number = value.number & mask;
    return equal ? number == low_bytes(other, value.width) : number > other;
  });
}

// CONDITION, TYPE [, TYPE]
const Type& condition(Parser& parser) {
  if (parser.accept("verbose")) {
    parser.expect(',');
    const Type& yes = parser.type();
    const Type& no = optional_type(parser);
    return parser.library.options.unabbreviated != 0 ? yes : no;
  }
  if (parser.accept("c")) {
    return branch(parser, [](const Value&, const Context& at) { return at.out.spells_c(); });
  }
  if (parser.accept("failed")) {
    return branch(parser, [](const Value&, const Context& at) { return !at.succeeded(); });
  }
  if (parser.accept("interrupted")) {
    return branch(parser, [](const Value&, const Context& at) { return interrupted(at.call); });
  }
  if (parser.accept("netlink")) {
    return branch(parser,
                  [](const Value&, const Context& at) { return netlink_protocol(at) >= 0; });
  }
  if (parser.accept("netlink_route")) {
    return branch(parser, [](const Value&, const Context& at) {
      return netlink_protocol(at) == NETLINK_ROUTE;
    });
  }
  return comparison(parser);
}

// OPERAND, VALUE...: TYPE, ..., else: TYPE
const Type& pick(Parser& parser) {
  struct Arm {
    uint64_t value;
    const Type* type;
  };
  const Operand operand = parser.operand();
  std::vector<Arm> arms;
  Shape shape;
  while (!parser.accept("else")) {
    const size_t first = arms.size();
    while (!parser.accept(':')) {
      if (const std::optional<uint64_t> value = parser.optional_constant()) {
        arms.push_back({*value});
      }
    }
    const Type& type = parser.type();
    shape = shape | type.shape;
    for (Arm& arm : std::span(arms).subspan(first)) {
      arm.type = &type;
    }
  }
  parser.expect(':');
  const Type& otherwise = parser.type();
  const std::span<const Arm> kept = parser.library.arena.keep_all<Arm>(arms);
  return parser.make(
      shape | otherwise.shape,
      [operand, kept, &otherwise](const Value& self, Context& context) {
        const Value value = operand.read(self, context);
        const auto found = std::find_if(kept.begin(), kept.end(), [&](const Arm& arm) {
          return low_bytes(arm.value, value.width) == value.number;
        });
        (found != kept.end() ? *found->type : otherwise).print(self, context);
      },
      [kept, &otherwise](const Place& place, Planner& planner) {
        for (const Arm& arm : kept) {
          arm.type->plan(place, planner);
        }
        otherwise.plan(place, planner);
      });
}

constexpr Builtin builtins[] = {{"nothing", nothing}, {"if", condition}, {"pick", pick}};

}  // namespace

constinit const std::span<const Builtin> choice_types = builtins;

}  // namespace phost::beauty
