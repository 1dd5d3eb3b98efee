// The emitter, with keys that wait for their value, so that a type can hide a member by printing
// nothing.
#pragma once

#include <phost/emitter.h>

#include <phost/cxx/reader.hpp>
#include <utility>

namespace phost::beauty {

struct Key {
  const char* text = nullptr;
  uint32_t prefix = 0;
};

class Output {
 public:
  explicit Output(phost_emitter& emitter) : emitter_(emitter) {}

  [[nodiscard]] bool spells_c() const { return (emitter_.traits & PHOST_EMITS_C) != 0; }

  void key(Key key) { key_ = key; }
  void number(uint64_t value, uint32_t style) { emitter_.number(keyed(), value, style); }
  void bytes(Bytes bytes, uint32_t style) {
    emitter_.bytes(keyed(), bytes.data(), bytes.size(), style);
  }
  void string(std::string_view text) { bytes(as_bytes(text), PHOST_STRING); }
  void enumeration(uint64_t value, const phost_names& names) {
    emitter_.enumeration(keyed(), value, &names);
  }
  void flags(uint64_t bits, const phost_names& names) { emitter_.flags(keyed(), bits, &names); }
  void word(const char* text, uint32_t prefix = 0) { emitter_.word(keyed(), text, prefix); }
  void begin(uint32_t container, const char* name = nullptr) {
    emitter_.begin(keyed(), container, name);
  }
  void end() { emitter_.end(&emitter_); }
  void truncated() { emitter_.truncated(&emitter_); }
  void remark(const char* text) { emitter_.remark(&emitter_, text); }

 private:
  phost_emitter* keyed() {
    if (key_.text != nullptr) {
      emitter_.key(&emitter_, std::exchange(key_.text, nullptr), key_.prefix);
    }
    return &emitter_;
  }

  phost_emitter& emitter_;
  Key key_;
};

}  // namespace phost::beauty
