#include "parser.hpp"

#include <charconv>

#include "types/builtins.hpp"

namespace phost::beauty {
namespace {

using From = Operand::From;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Decimal, or octal after a 0.
uint64_t number_in(std::string_view text) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, text.front() == '0' ? 8 : 10);
  return number;
}

}  // namespace

const Type& Parser::named_type(std::string_view name) {
  for (Scanner pairs(scope.replacements); pairs.next() != '\0';) {
    const std::string_view written = pairs.word();
    const std::string_view meant = pairs.word();
    if (written == name) {
      return library.type(meant, *this);
    }
  }
  return library.type(name, *this);
}

const Type& Parser::type() {
  const Type* type = nullptr;
  if (accept('{')) {
    type = &make_list(*this, PHOST_STRUCT);
    expect('}');
  } else if (accept('[')) {
    type = &make_list(*this, PHOST_ARRAY);
    expect(']');
  } else if (next() == '"') {
    type = &make({}, [text = library.arena.keep_text(quoted())](const Value&, Context& context) {
      context.out.word(text);
    });
  } else {
    type = &named_type(word());
  }
  accept(',');
  return *type;
}

Operand Parser::named(std::string_view name) const {
  for (const Parameter& parameter : scope.parameters) {
    if (parameter.name == name) {
      return parameter.source;
    }
  }
  if (scope.layout != nullptr) {
    for (const phost_field_layout& field :
         std::span(scope.layout->fields, scope.layout->field_count)) {
      if (field.name == name) {
        return {From::field, false, field.size, field.offset};
      }
    }
    if (name == "rest") {
      return {From::field, false, 0, scope.layout->size};
    }
  }
  if (name == "self" || name == "extent") {
    return {name == "self" ? From::self : From::length};
  }
  if (name == "ret") {
    return {From::result, false, word_size()};
  }
  fail("there is no value \"" + std::string(name) + '"');
}

Operand Parser::operand() {
  if (!accept('$')) {
    return {From::constant, false, 0, static_cast<uint32_t>(constant())};
  }
  const bool indirect = accept('*');
  Operand operand = named(word());
  operand.indirect = indirect;
  accept(',');
  return operand;
}

std::optional<uint64_t> Parser::optional_constant() {
  uint64_t all = 0;
  bool known = true;
  do {
    const bool inverted = accept('~');
    const bool negated = accept('-');
    const std::string_view name = word();
    if (name.empty()) {
      fail("expected a constant");
    }
    const auto value = is_digit(name.front()) ? number_in(name) : library.uapi.constant(name);
    known = known && value;
    const uint64_t number = negated ? -value.value_or(0) : value.value_or(0);
    all |= inverted ? ~number : number;
  } while (accept('|'));
  return known ? std::optional(all) : std::nullopt;
}

uint64_t Parser::constant() {
  const std::optional<uint64_t> value = optional_constant();
  if (!value) {
    fail("this ABI lacks the constant");
  }
  accept(',');
  return *value;
}

Member Parser::member() {
  Member member{};
  Scanner ahead = *this;
  const std::string_view name = ahead.word();
  if (const char mark = ahead.next(); mark == ':' || mark == '=' || mark == '?') {
    word();
    member.hidden = accept('?') && library.options.unabbreviated == 0;
    if (!name.empty()) {
      member.key = library.key(name.substr(name.rfind('.') + 1));
    }
    if (!accept('=')) {
      member.source = name.empty() ? Operand{} : named(name);
    } else if (next() != ':') {
      member.source = operand();
    }
    expect(':');
  }
  member.type = &type();
  return member;
}

std::span<const Member> Parser::members() {
  std::vector<Member> members;
  members.reserve(16);
  while (next() != ')' && next() != '}' && next() != ']') {
    members.push_back(member());
  }
  return library.arena.keep_all<Member>(members);
}

// Lengths may refer to later arguments, so widths are settled first. An argument whose type is a
// plain name has that type's width, and any other is a word.
std::vector<Parameter> Parser::parameters() {
  std::vector<Parameter> parameters;
  parameters.reserve(PHOST_MAX_ARGUMENTS);
  expect('(');
  for (uint32_t slot = 0; !accept(')'); accept(',')) {
    const std::string_view name = word();
    if (name == and_no_more) {
      parameters.push_back({name});
      continue;
    }
    expect(':');
    const std::string_view text = item();
    uint32_t width = 0;
    if (Parser plain(library, text, scope); Scanner(text).word() == text) {
      width = plain.type().shape.size;
    }
    const bool pair = width > word_size();
    parameters.push_back(
        {name,
         text,
         {pair ? From::pair : From::argument, false, width != 0 ? width : word_size(), slot}});
    slot += pair ? 2 : 1;
    if (slot > PHOST_MAX_ARGUMENTS) {
      fail("too many arguments");
    }
  }
  return parameters;
}

}  // namespace phost::beauty
