// The declarations by name, and the types that they make for one ABI. A type is built when a
// syscall of that ABI first needs it, so one that the ABI lacks is never an error.
#pragma once

#include <unordered_map>

#include "arena.hpp"
#include "scanner.hpp"
#include "type.hpp"
#include "uapi.hpp"

namespace phost::beauty {

class Parser;

// A type that is written in C++. `parse` reads the parameters between its parentheses, if any.
struct Builtin {
  std::string_view name;
  const Type& (*parse)(Parser& parser);
};

// The statements about one syscall, each from just after its names.
struct Syscall {
  std::string_view call;
  std::string_view variant;  // replaces `call` on this ABI
  std::vector<std::string_view> cases;
  std::string_view alias;
  std::string_view order;  // of the arguments, where this ABI has its own
};

class Library {
 public:
  Library(std::string_view declarations, const phost_decoder_options& its_options);

  // Parses the parameters too, if they follow.
  const Type& type(std::string_view name, Parser& parser);
  [[nodiscard]] const Syscall* syscall(std::string_view name) const;
  // What follows the = of a `struct` statement.
  [[nodiscard]] std::string_view body(std::string_view name);
  Key key(std::string_view name);

  const phost_decoder_options options;
  Uapi uapi;
  Arena arena;

 private:
  struct Definition {
    const Type& (*parse)(Parser& parser) = nullptr;
    std::string_view text;  // what `parse` reads, unless it is a builtin
    const Type* built = nullptr;
  };

  void read_statement(Scanner statement);
  void read_syscall(std::string_view keyword, Scanner statement);

  std::unordered_map<std::string_view, Definition> types_;
  std::unordered_map<std::string_view, Syscall> syscalls_;
  std::vector<std::string_view> prefixes_;
};

}  // namespace phost::beauty
