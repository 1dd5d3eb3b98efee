#include "decoder_set.hpp"

namespace phost::beauty {
namespace {

struct Slot {
  Operand source;
  const Type* type;
};
using Slots = std::array<Slot, PHOST_RESULT + 1>;

void print(const phost_decoder* decoder, const phost_call* call, uint32_t index,
           phost_emitter* out) {
  const Slot& slot = (*static_cast<const Slots*>(decoder->context))[index];
  Context context = {*call, Output(*out), {}, static_cast<uint64_t>(call->result)};
  slot.type->print(slot.source.read({}, context), context);
}

uint32_t read_traits(Scanner& scanner) {
  constexpr std::pair<std::string_view, uint32_t> known[] = {
      {"file", PHOST_CLASS_FILE},       {"desc", PHOST_CLASS_DESC},
      {"network", PHOST_CLASS_NETWORK}, {"process", PHOST_CLASS_PROCESS},
      {"memory", PHOST_CLASS_MEMORY},   {"signal", PHOST_CLASS_SIGNAL},
      {"ipc", PHOST_CLASS_IPC},         {"noreturn", PHOST_NEVER_RETURNS}};
  uint32_t traits = 0;
  while (scanner.accept('%')) {
    const auto* found = std::find_if(std::begin(known), std::end(known), [&](const auto& trait) {
      return scanner.accept(trait.first);
    });
    if (found == std::end(known)) {
      scanner.fail("expected a class");
    }
    traits |= found->second;
  }
  if (scanner.next() != '\0') {
    scanner.fail("expected the end of the statement");
  }
  return traits;
}

// ARGUMENT [& MASK] = VALUE...; values that the ABI lacks are left out.
std::vector<phost_selector> read_selectors(Parser& parser) {
  const Operand argument = parser.named(parser.word());
  const uint64_t mask = low_bytes(parser.accept('&') ? parser.constant() : ~uint64_t{0}, 4);
  parser.expect('=');
  std::vector<phost_selector> selectors;
  while (parser.next() != '(' && !parser.accept(',')) {
    if (const std::optional<uint64_t> value = parser.optional_constant()) {
      selectors.push_back({mask, *value & mask, argument.offset});
    }
  }
  return selectors;
}

}  // namespace

DecoderSet::DecoderSet(std::string_view declarations, const phost_decoder_options& options)
    : library_(declarations, options) {
  const phost_uapi& uapi = *options.abi->uapi;
  for (const char* name : std::span(uapi.syscall_names, uapi.syscall_count)) {
    try {
      if (name != nullptr) {
        add_syscall(name);
      }
    } catch (const Error& error) {
      throw error.context(std::string("cannot build the decoder of ") + name);
    }
  }
}

void DecoderSet::add_syscall(const char* name) {
  const Syscall* syscall = library_.syscall(name);
  Scope scope;
  if (syscall != nullptr && !syscall->alias.empty()) {
    Scanner alias(syscall->alias);
    alias.expect('=');
    syscall = library_.syscall(alias.word());
    alias.accept("with");
    scope.replacements = alias.rest();
  }
  if (syscall == nullptr) {
    return;
  }

  Parser parser(library_, syscall->variant.empty() ? syscall->call : syscall->variant, scope);
  std::vector<Parameter> parameters = parser.parameters();
  Scanner order(syscall->order);
  for (uint32_t slot = 0; order.next() != '\0'; ++slot) {
    const std::string_view moved = order.word();
    for (Parameter& parameter : parameters) {
      parameter.source.offset = parameter.name == moved ? slot : parameter.source.offset;
    }
  }
  parser.scope.parameters = parameters;
  decoders_.push_back(&library_.arena.keep(build(name, parameters, parser)));
  for (const std::string_view text : syscall->cases) {
    add_case(name, Parser(library_, text, parser.scope));
  }
}

void DecoderSet::add_case(const char* name, Parser parser) {
  const std::vector<phost_selector> firsts = read_selectors(parser);
  const std::vector<phost_selector> seconds =
      parser.next() != '(' ? read_selectors(parser) : std::vector<phost_selector>(1);
  if (firsts.empty() || seconds.empty()) {
    return;
  }
  std::vector<Parameter> printed = parser.parameters();
  if (printed.size() > 1 && printed.back().name == and_no_more) {
    printed.pop_back();
    const uint32_t last = parser.named(printed.back().name).offset;
    for (const Parameter& declared : parser.scope.parameters) {
      if (declared.source.offset > last) {
        printed.push_back({declared.name, "nothing", declared.source});
      }
    }
  }
  for (Parameter& parameter : printed) {
    const Operand declared = parser.named(parameter.name);
    parameter.source = {declared.from, false, std::min(parameter.source.size, declared.size),
                        declared.offset};
  }
  phost_decoder decoder = build(name, printed, parser);
  for (const phost_selector& first : firsts) {
    for (const phost_selector& second : seconds) {
      decoder.selectors[0] = first;
      decoder.selectors[1] = second;
      decoders_.push_back(&library_.arena.keep(decoder));
    }
  }
}

phost_decoder DecoderSet::build(const char* name, std::span<const Parameter> printed,
                                Parser& parser) {
  phost_decoder decoder = {.size = sizeof(phost_decoder), .syscall = name, .print = print};
  Slots slots{};
  for (const Parameter& parameter : printed) {
    Parser own(library_, parameter.type, parser.scope);
    slots[parameter.source.offset] = {parameter.source, &own.type()};
    decoder.names[parameter.source.offset] = library_.arena.keep_text(parameter.name);
    if (own.next() != '\0') {
      own.fail("expected a comma");
    }
  }
  if (parser.accept("as")) {
    decoder.operation = library_.arena.keep_text(parser.word());
  }
  if (parser.accept('-')) {
    parser.expect('>');
    slots[PHOST_RESULT] = {parser.named("ret"), &parser.type()};
    decoder.prints_result = 1;
  }
  decoder.traits = read_traits(parser);

  Planner planner;
  for (const Slot& slot : slots) {
    if (slot.type != nullptr) {
      slot.type->plan(Place{}.at(slot.source), planner);
    }
  }
  decoder.rules = library_.arena.keep_all(planner.rules()).data();
  decoder.rule_count = planner.rules().size();
  decoder.context = &library_.arena.keep(slots);
  return decoder;
}

}  // namespace phost::beauty
