// Implementing phost_emitter with a class.
#pragma once

#include <phost/emitter.h>

#include <string_view>

namespace phost {

// A name, and the length of the part that perf's format leaves out.
struct Name {
  std::string_view text;
  uint32_t prefix = 0;

  [[nodiscard]] std::string_view shortened() const {
    return prefix < text.size() ? text.substr(prefix) : text;
  }
};

// Routes each function of the table to Derived's on_* member of that name. Null strings and tables
// arrive as empty ones.
template <class Derived>
class Emitter : public phost_emitter {
 protected:
  Emitter() : phost_emitter{sizeof(phost_emitter)} {
    key = [](phost_emitter* out, const char* name, uint32_t prefix) {
      self(out).on_key({text(name), prefix});
    };
    number = [](phost_emitter* out, uint64_t value, uint32_t style) {
      self(out).on_number(value, style);
    };
    bytes = [](phost_emitter* out, const void* data, uint64_t length, uint32_t style) {
      self(out).on_bytes({static_cast<const char*>(data), length}, style & ~PHOST_CUT,
                         (style & PHOST_CUT) != 0);
    };
    enumeration = [](phost_emitter* out, uint64_t value, const phost_names* names) {
      self(out).on_enumeration(value, table(names));
    };
    flags = [](phost_emitter* out, uint64_t bits, const phost_names* names) {
      self(out).on_flags(bits, table(names));
    };
    word = [](phost_emitter* out, const char* name, uint32_t prefix) {
      self(out).on_word({text(name), prefix});
    };
    begin = [](phost_emitter* out, uint32_t container, const char* name) {
      self(out).on_begin(container <= PHOST_REFERENCE ? container : uint32_t{PHOST_ARRAY},
                         text(name));
    };
    end = [](phost_emitter* out) { self(out).on_end(); };
    truncated = [](phost_emitter* out) { self(out).on_truncated(); };
    remark = [](phost_emitter* out, const char* note) { self(out).on_remark(text(note)); };
  }

 private:
  static Derived& self(phost_emitter* out) { return *static_cast<Derived*>(out); }
  static std::string_view text(const char* string) { return string != nullptr ? string : ""; }
  static const phost_names& table(const phost_names* names) {
    static constexpr phost_names none{};
    return names != nullptr ? *names : none;
  }
};

}  // namespace phost
