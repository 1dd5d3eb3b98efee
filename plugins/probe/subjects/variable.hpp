// A variable at one place in the code, whether DWARF, BTF or a marker tells of it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace phost::probe {

struct Member;

// Without typedefs and qualifiers. What it refers to is read on demand.
struct Type {
  enum class Kind : uint8_t { opaque, number, pointer, array, record };

  Kind kind = Kind::opaque;
  uint64_t size = 0;
  bool is_signed = false;
  bool is_character = false;
  std::function<Type()> element;                 // of a pointer or an array
  std::function<std::vector<Member>()> members;  // of a record
};

struct Member {
  std::string name;     // empty for a base class or an anonymous record
  uint64_t bit_offset;  // in the order of memory
  uint64_t bit_size;    // 0 unless it is a bit field
  Type type;
};

// The sum of a base and an addend, or what memory holds at that address. The kernel can add only
// on the way to memory.
struct Operand {
  enum class Base : uint8_t {
    zero,
    fetched,  // `text` is a register, or any other fetch in the kernel's syntax
    image     // `text` is such as "@+", which an offset completes to a fetch from the probed file
  };

  Base base = Base::zero;
  std::string text;
  int64_t addend = 0;
  bool in_memory = false;
  int loads = 0;  // from memory, within `text`

  static Operand fetched(std::string text) { return {Base::fetched, std::move(text)}; }
  Operand& add(uint64_t amount) {
    addend = static_cast<int64_t>(addend + amount);
    return *this;
  }
  // Turns "what memory holds there" into a plain fetched value.
  void load(bool from_user = false);
};

struct Variable {
  enum class Role : uint8_t { parameter, local, global, result };

  std::string name;
  Role role;
  std::function<Type()> type;
  std::function<std::string()> type_name;
  std::function<std::optional<Operand>()> locate;  // nothing if no probe can fetch it here
};

}  // namespace phost::probe
