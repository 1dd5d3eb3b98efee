// Reads type expressions. docs/decoding.md describes the language.
#pragma once

#include <array>

#include "library.hpp"

namespace phost::beauty {

// An argument of the call that is being declared.
struct Parameter {
  std::string_view name;
  std::string_view type;
  Operand source;
};

// Ends the arguments of a case, and hides those that follow.
inline constexpr std::string_view and_no_more = "...";

// What names mean at one point of a declaration.
struct Scope {
  const phost_type_layout* layout = nullptr;
  std::span<const Parameter> parameters;
  std::string_view replacements;  // pairs of type names: the one written, and the one meant
};

class Parser : public Scanner {
 public:
  Parser(Library& its_library, std::string_view text, Scope its_scope = {})
      : Scanner(text), library(its_library), scope(its_scope) {}

  // Each of these takes the comma after it too.
  const Type& type();
  Operand operand();
  uint64_t constant();
  // Up to a closing bracket, which is left.
  std::span<const Member> members();

  // Nothing if the ABI lacks the constant.
  std::optional<uint64_t> optional_constant();
  // A parenthesized list, each in the registers that it takes.
  std::vector<Parameter> parameters();
  [[nodiscard]] Operand named(std::string_view name) const;

  [[nodiscard]] uint32_t word_size() const { return library.options.abi->word_size; }
  // The bytes of a buffer that show, and the elements of an array.
  [[nodiscard]] uint32_t byte_limit() const {
    return std::min<uint32_t>(library.options.string_limit, PHOST_MAX_CAPTURE - 1);
  }
  [[nodiscard]] uint32_t element_limit() const {
    return library.options.unabbreviated != 0 ? PHOST_MAX_CAPTURE : byte_limit();
  }

  template <class Print, class Plan>
  const Type& make(Shape shape, Print print, Plan plan) {
    struct Made final : Type {
      Made(Shape made_shape, Print made_print, Plan made_plan)
          : Type(made_shape), print_(made_print), plan_(made_plan) {}
      void print(const Value& value, Context& context) const override { print_(value, context); }
      void plan(const Place& place, Planner& planner) const override { plan_(place, planner); }
      Print print_;
      Plan plan_;
    };
    return library.arena.keep(Made(shape, print, plan));
  }
  // A type that needs no capture of its own.
  template <class Print>
  const Type& make(Shape shape, Print print) {
    return make(shape, print, [](const Place&, Planner&) {});
  }

  Library& library;
  Scope scope;

 private:
  const Type& named_type(std::string_view name);
  Member member();
};

// The plan of a type that hands its value to another.
inline auto plan_of(const Type& type) {
  return [&type](const Place& place, Planner& planner) { type.plan(place, planner); };
}

}  // namespace phost::beauty
