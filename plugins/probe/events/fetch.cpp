#include "events/fetch.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace phost::probe {

void Operand::load(bool from_user) {
  if (!in_memory) {
    return;
  }
  if (base == Base::image) {
    text += std::to_string(addend);
  } else {
    const uint64_t distance = addend < 0 ? -static_cast<uint64_t>(addend) : addend;
    text = fmt::format("{}{}{}({})", addend < 0 ? '-' : '+', from_user ? "u" : "", distance,
                       base == Base::zero ? "\\0" : text);
  }
  *this = {.base = Base::fetched, .text = text, .loads = loads + 1};
}

namespace {

using Kind = Type::Kind;

constexpr uint64_t longest_array = 64;  // the kernel's limit
constexpr int deepest_record = 16;

// With those of anonymous records and base classes last. `budget` bounds a file whose records
// contain themselves.
void flatten(const Type& record, uint64_t bit_offset, int depth, int& budget,
             std::vector<Member>& out) {
  std::vector<Member> members = record.members();
  std::stable_partition(members.begin(), members.end(),
                        [](const Member& member) { return !member.name.empty(); });
  for (Member& member : members) {
    member.bit_offset += bit_offset;
    if (!member.name.empty()) {
      out.push_back(std::move(member));
    } else if (member.type.kind == Kind::record && depth < deepest_record && --budget > 0) {
      flatten(member.type, member.bit_offset, depth + 1, budget, out);
    }
  }
}

std::vector<Member> members_of(const Type& record) {
  std::vector<Member> members;
  int budget = 1000;
  flatten(record, 0, 0, budget, members);
  return members;
}

std::string list_members(const Type& record) {
  std::string text = "its members are";
  for (const Member& member : members_of(record)) {
    text += " " + member.name;
  }
  return text;
}

// A place and the type of what is there.
class Cursor {
 public:
  Cursor(Operand operand, Type type, Encoding encoding, bool in_user_memory)
      : operand_(std::move(operand)),
        type_(std::move(type)),
        encoding_(encoding),
        in_user_memory_(in_user_memory) {}

  void take(const Step& step) {
    if (type_.kind == Kind::pointer) {
      follow();
      type_ = type_.element();
    } else if (step.member.empty() && type_.kind == Kind::array) {
      type_ = type_.element();
    } else if (step.member.empty()) {
      throw bad_probe("only an array or a pointer has an index");
    }
    if (!step.member.empty()) {
      enter(step.member);
    } else if (type_.size == 0 && step.index != 0) {
      throw bad_probe("the size of its elements is unknown");
    } else {
      advance(step.index * type_.size);
    }
  }

  std::optional<Fetch> finish(std::string type) {
    if (bit_field_ && (type.empty() || type.size() == 1)) {
      type = *bit_field_;
    } else if (bit_field_) {
      throw bad_probe("a bit field cannot be given a type");
    } else if (type.empty()) {
      type = own_type();
    } else if (type == "s" || type == "u" || type == "x") {
      type = type[0] + number_type(type_).substr(1);
    }
    // The kernel takes a text or an array from memory, and not from a pointer to it.
    if (type == "string" || type == "ustring" || type.ends_with(']')) {
      if (type_.kind == Kind::pointer ||
          (type_.kind == Kind::number && type_.size >= encoding_.word_size)) {
        follow();
      } else if (type_.kind != Kind::array) {
        throw bad_probe(fmt::format("only a pointer or an array can be read as {}", type));
      }
      reachable_ &= operand_.in_memory;
    }
    operand_.load(in_user_memory_ && followed_);
    if (encoding_.word_size < sizeof(void*) && operand_.loads > 1) {
      throw Error(PHOST_UNSUPPORTED,
                  "a 64-bit kernel cannot follow a 32-bit pointer that is in memory",
                  "fetch the pointer itself, or probe a line at which it is in a register");
    }
    if (reachable_ && operand_.base == Operand::Base::zero) {
      return Fetch{fmt::format("\\{}", operand_.addend), type};
    }
    return reachable_ && operand_.base == Operand::Base::fetched && operand_.addend == 0
               ? std::optional(Fetch{operand_.text, type})
               : std::nullopt;
  }

 private:
  void follow() {
    operand_.load(in_user_memory_ && followed_);
    operand_.in_memory = followed_ = true;
  }

  // Of a record in a register, only a member that fills it is sure to be there.
  void advance(uint64_t bytes) {
    reachable_ &= operand_.in_memory || bytes == 0;
    operand_.add(bytes);
  }

  void enter(const std::string& name) {
    if (type_.kind != Kind::record) {
      throw bad_probe(
          fmt::format("what comes before '{}' is no structure whose members are known", name));
    }
    const std::vector<Member> members = members_of(type_);
    const auto member = std::ranges::find(members, name, &Member::name);
    if (member == members.end()) {
      throw bad_probe(fmt::format("there is no member '{}'", name), list_members(type_));
    }
    reachable_ &= operand_.in_memory || member->type.size == type_.size;
    type_ = member->type;
    if (member->bit_size == 0) {
      return advance(member->bit_offset / 8);
    }
    uint64_t width = std::clamp<uint64_t>(type_.size, 1, 8) * 8;
    uint64_t within = member->bit_offset % width;
    if (within + member->bit_size > width) {  // in a packed record
      width = 64;
      within = member->bit_offset % 8;
    }
    reachable_ &= within + member->bit_size <= width;
    advance((member->bit_offset - within) / 8);
    bit_field_ =
        fmt::format("b{}@{}/{}", member->bit_size,
                    encoding_.big_endian ? width - within - member->bit_size : within, width);
  }

  static std::string number_type(const Type& type) {
    if (type.kind == Kind::record) {
      throw bad_probe("a whole structure cannot be fetched", list_members(type));
    }
    if ((type.kind != Kind::number && type.kind != Kind::pointer) ||
        !std::has_single_bit(type.size) || type.size > 8) {
      throw bad_probe("its type is none that the kernel can fetch",
                      "give it one, as in :u64 or :x8[16]");
    }
    return fmt::format("{}{}", type.is_signed ? 's' : 'x', type.size * 8);
  }

  [[nodiscard]] std::string own_type() const {
    if (type_.kind != Kind::array) {
      return number_type(type_);
    }
    const Type element = type_.element();
    if (element.is_character) {
      return "string";
    }
    const std::string each = number_type(element);
    const uint64_t length = type_.size / element.size;
    if (length == 0 || length > longest_array) {
      throw bad_probe(fmt::format("the kernel fetches 1 to {} elements of an array", longest_array),
                      fmt::format("say how many, as in :{}[8]", each));
    }
    return fmt::format("{}[{}]", each, length);
  }

  Operand operand_;
  Type type_;
  Encoding encoding_;
  bool in_user_memory_;
  bool followed_ = false;
  bool reachable_ = true;
  std::optional<std::string> bit_field_;
};

}  // namespace

std::optional<Fetch> compile_fetch(const Variable& variable, const Argument& argument,
                                   Encoding encoding) {
  std::optional<Operand> operand = variable.locate();
  if (!operand) {
    return std::nullopt;
  }
  Cursor cursor(std::move(*operand), variable.type(), encoding, argument.in_user_memory);
  for (const Step& step : argument.steps) {
    cursor.take(step);
  }
  return cursor.finish(argument.type);
}

}  // namespace phost::probe
