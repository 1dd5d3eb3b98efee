// The one reader of foreign bytes.
#pragma once

#include <phost/base.h>

#include <bit>
#include <cstring>
#include <span>
#include <string_view>

namespace phost {

using Bytes = std::span<const uint8_t>;

inline Bytes as_span(phost_bytes bytes) { return {bytes.data, bytes.size}; }
inline phost_bytes as_abi(Bytes bytes) { return {bytes.data(), bytes.size()}; }
inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}
inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Captures and records start on multiples of 8 bytes.
constexpr size_t padded(size_t size) { return (size + 7) & ~size_t{7}; }

struct Encoding {
  bool big_endian = std::endian::native == std::endian::big;
  uint8_t word_size = 8;
};

// Knows bounds, byte order and word size. A read past the end gives zeros or nothing and clears
// ok(), so that a parser can check once, after a run of reads.
class Reader {
 public:
  Reader() = default;
  explicit Reader(Bytes bytes, Encoding encoding = {}) : bytes_(bytes), encoding_(encoding) {}

  uint8_t u8() { return load<uint8_t>(); }
  uint16_t u16() { return swapped() ? __builtin_bswap16(load<uint16_t>()) : load<uint16_t>(); }
  uint32_t u32() { return swapped() ? __builtin_bswap32(load<uint32_t>()) : load<uint32_t>(); }
  uint64_t u64() { return swapped() ? __builtin_bswap64(load<uint64_t>()) : load<uint64_t>(); }
  uint64_t word() { return number(encoding_.word_size); }

  // An unsigned number of 1, 2, 4 or 8 bytes.
  uint64_t number(size_t width) {
    switch (width) {
      case 1:
        return u8();
      case 2:
        return u16();
      case 4:
        return u32();
      default:
        return u64();
    }
  }

  Bytes take(uint64_t count) {
    if (count > remaining()) {
      ok_ = false;
      position_ = bytes_.size();
      return {};
    }
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }
  void skip(uint64_t count) { take(count); }

  // The text before the first NUL in a field of `count` bytes.
  std::string_view padded_text(uint64_t count) {
    const std::string_view text = as_text(take(count));
    return text.substr(0, text.find('\0'));
  }

  // A reader of the same bytes from another position.
  [[nodiscard]] Reader at(uint64_t position) const {
    Reader other(bytes_, encoding_);
    other.skip(position);
    return other;
  }

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] size_t position() const { return position_; }
  [[nodiscard]] size_t remaining() const { return bytes_.size() - position_; }
  [[nodiscard]] Bytes rest() const { return bytes_.subspan(position_); }
  [[nodiscard]] Encoding encoding() const { return encoding_; }
  [[nodiscard]] bool swapped() const { return encoding_.big_endian != Encoding{}.big_endian; }

 private:
  template <class Number>
  Number load() {
    Number value = 0;
    if (const Bytes source = take(sizeof value); !source.empty()) {
      std::memcpy(&value, source.data(), sizeof value);
    }
    return value;
  }

  Bytes bytes_;
  Encoding encoding_;
  size_t position_ = 0;
  bool ok_ = true;
};

}  // namespace phost
