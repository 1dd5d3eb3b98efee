// The syscalls that -e asks for.
#pragma once

#include <phost/draft/source.h>

#include <map>

#include "syscalls/catalog.hpp"

namespace phost {

// Covers a kernel's own ABI and its compat ABI. With no word added, it holds every syscall.
//
// A word is a name, a glob, "all", or a class with or without "%". It may start with strace's
// "trace=", and with "!" to leave its syscalls out. In the kernel's own ABI a name also stands for
// that operation of a multiplexer: s390x's C library makes every socket call through socketcall.
class Selection {
 public:
  Selection(Catalogs& catalogs, const phost_abi& kernel_abi);

  // Whether a word stands for any syscall, and so is no other kind of event.
  [[nodiscard]] bool names_syscalls(std::string_view word) const;
  // The words of one option. As in perf, "!" holds for the rest of them: "!read,write" leaves out
  // both. Throws for an unknown word, naming the nearest known one.
  void add(const std::vector<std::string>& words);

  // Whether it holds any calls of a syscall, or the one with these arguments.
  [[nodiscard]] bool contains(const phost_abi& abi, uint32_t number,
                              const uint64_t* arguments = nullptr) const;
  [[nodiscard]] bool depends_on_arguments() const { return !operations_.empty(); }
  // Whether it holds the numbers that have no name.
  [[nodiscard]] bool contains_unknown() const { return all_ || !narrowed_; }
  // For a source. They point into the catalogs.
  [[nodiscard]] std::vector<phost_syscall_plan> plans() const;

 private:
  enum class Choice : uint8_t { unsaid, wanted, unwanted };
  struct Part {
    const Catalog* catalog;
    std::vector<Choice> choices;  // by number
  };

  [[noreturn]] void reject(std::string_view word) const;

  void choose_operations(uint32_t number, const std::string& pattern, Choice choice);
  [[nodiscard]] Choice choice_of_operation(uint32_t number, const uint64_t* arguments) const;

  std::vector<Part> parts_;
  // Of the first part, by syscall: the operations that a word named without naming the syscall.
  std::map<uint32_t, std::map<std::string_view, Choice>> operations_;
  bool narrowed_ = false;  // some word has said what is wanted
  bool all_ = false;
};

}  // namespace phost
