// What a type prints, and where it comes from.
#pragma once

#include <phost/decoder.h>

#include <algorithm>

#include "output.hpp"

namespace phost::beauty {

// A register, or a piece of traced memory, which is also a number if it has a number's size.
struct Value {
  uint64_t number = 0;  // zero-extended
  uint32_t width = 8;
  uint64_t length = 0;  // of the memory, which can be more than was captured
  Bytes bytes;
  Bytes before;  // the same memory at entry, if the call updates it

  [[nodiscard]] int64_t signed_number() const {
    const uint32_t spare = 64 - 8 * width;
    return static_cast<int64_t>(number << spare) >> spare;
  }
  [[nodiscard]] bool cut() const { return bytes.size() < length; }
};

constexpr uint64_t low_bytes(uint64_t number, uint32_t width) {
  return number & (~uint64_t{0} >> (64 - 8 * width));
}

inline Bytes bytes_of(const phost_capture* capture) {
  if (capture == nullptr) {
    return {};
  }
  return {reinterpret_cast<const uint8_t*>(capture + 1), capture->length};
}

// The state of printing one argument.
struct Context {
  const phost_call& call;
  Output out;
  Value record;     // the innermost structure
  uint64_t budget;  // the received bytes that buffers have yet to show

  [[nodiscard]] bool succeeded() const {
    return (call.flags & (PHOST_CALL_RETURNED | PHOST_CALL_FAILED)) == PHOST_CALL_RETURNED;
  }
  [[nodiscard]] const phost_capture* captured(uint32_t when, uint32_t kind,
                                              uint64_t address) const {
    return call.captured(&call, when, kind, address);
  }
  [[nodiscard]] Reader reader(Bytes bytes) const {
    return Reader(bytes, {call.abi->big_endian != 0, call.abi->word_size});
  }

  // As much of `size` bytes at `offset` as the whole has.
  [[nodiscard]] Value slice(const Value& whole, uint64_t offset, uint64_t size) const {
    const auto clip = [&](Bytes bytes) {
      bytes = bytes.subspan(std::min<uint64_t>(offset, bytes.size()));
      return bytes.first(std::min<uint64_t>(size, bytes.size()));
    };
    Value part = {.length = std::min(size, whole.length - std::min(offset, whole.length))};
    size = part.length;
    part.bytes = clip(whole.bytes);
    part.before = clip(whole.before);
    if (size <= 8 && std::has_single_bit(size)) {
      part.width = size;
      part.number = reader(part.bytes).number(size);
    }
    return part;
  }
};

}  // namespace phost::beauty
