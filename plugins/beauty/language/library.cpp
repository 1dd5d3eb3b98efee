#include "library.hpp"

#include "types/builtins.hpp"

namespace phost::beauty {
namespace {

// A statement goes on over the indented lines that follow it.
std::string_view take_statement(std::string_view& text) {
  size_t end = text.find('\n');
  while (end < text.size() - 1 && text[end + 1] == ' ') {
    end = text.find('\n', end + 1);
  }
  const std::string_view statement = text.substr(0, end);
  text.remove_prefix(std::min(statement.size() + 1, text.size()));
  return statement;
}

const Type& parse_alias(Parser& parser) {
  parser.expect('=');
  return parser.type();
}

}  // namespace

Library::Library(std::string_view declarations, const phost_decoder_options& its_options)
    : options(its_options), uapi(*options.abi) {
  types_.reserve(1024);
  syscalls_.reserve(1024);
  for (const auto family : {number_types, pointer_types, text_types, container_types, choice_types,
                            set_types, notation_types}) {
    for (const Builtin& builtin : family) {
      types_[builtin.name] = {builtin.parse};
    }
  }
  while (!declarations.empty()) {
    read_statement(Scanner(take_statement(declarations)));
  }
}

// Comments have no keyword. The generator has dealt with `enum` and `flags`.
void Library::read_statement(Scanner statement) {
  const std::string_view keyword = statement.word();
  if (keyword == "call" || keyword == "case" || keyword == "alias" || keyword == "order") {
    read_syscall(keyword, statement);
  } else if (keyword == "struct") {
    types_[Scanner(statement).word()] = {parse_struct, statement.rest()};
  } else if (keyword == "type" || keyword == "address") {
    const std::string_view name = statement.word();
    types_[name] = {keyword == "type" ? parse_alias : parse_address, statement.rest()};
  } else if (keyword == "prefixes") {
    for (std::string_view prefix; !(prefix = statement.word()).empty();) {
      prefixes_.push_back(prefix);
    }
  }
}

void Library::read_syscall(std::string_view keyword, Scanner statement) {
  Scanner names = statement;
  size_t count = 0;
  bool variant = false;
  for (; !(variant = statement.accept("if")) && !statement.word().empty(); ++count) {
  }
  if (variant && keyword != "case" && !uapi.constant(statement.word())) {
    return;
  }
  while (count-- > 0) {
    Syscall& syscall = syscalls_[names.word()];
    if (keyword == "case") {
      syscall.cases.push_back(statement.rest());
    } else if (keyword == "alias") {
      syscall.alias = statement.rest();
    } else if (keyword == "order") {
      syscall.order = statement.rest();
    } else {
      (variant ? syscall.variant : syscall.call) = statement.rest();
    }
  }
}

const Type& Library::type(std::string_view name, Parser& parser) {
  Definition& definition = types_[name];
  if (definition.parse != nullptr && parser.accept('(')) {
    const Type& type = definition.parse(parser);
    parser.expect(')');
    return type;
  }
  if (definition.built == nullptr) {
    Parser own(*this, definition.text);
    if (definition.parse != nullptr) {
      definition.built = &definition.parse(own);
    } else if (const NameTable* table = Uapi::table(name)) {
      definition.built = &make_names(own, *table);
    } else {
      parser.fail("there is no type \"" + std::string(name) + '"');
    }
    if (own.next() != '\0') {
      own.fail("expected the end of " + std::string(name));
    }
  }
  return *definition.built;
}

const Syscall* Library::syscall(std::string_view name) const {
  const auto found = syscalls_.find(name);
  return found != syscalls_.end() ? &found->second : nullptr;
}

std::string_view Library::body(std::string_view name) {
  const std::string_view text = types_[name].text;
  return text.substr(text.find('=') + 1);
}

Key Library::key(std::string_view name) {
  const std::string_view prefix = name.substr(0, name.find('_') + 1);
  const bool listed = std::find(prefixes_.begin(), prefixes_.end(), prefix) != prefixes_.end();
  return {arena.keep_text(name), listed ? static_cast<uint32_t>(prefix.size()) : 0};
}

}  // namespace phost::beauty
