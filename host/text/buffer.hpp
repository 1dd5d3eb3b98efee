// The text that a view is writing.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace phost {

// Appends without parsing a format, and allocates only when it outgrows its storage. It escapes
// nothing: traced text goes through text/escape.hpp.
class TextBuffer {
 public:
  TextBuffer() { grow(256); }
  TextBuffer(const TextBuffer&) = delete;
  TextBuffer& operator=(const TextBuffer&) = delete;
  // A buffer that was moved from may only be assigned to or destroyed.
  TextBuffer(TextBuffer&&) = default;
  TextBuffer& operator=(TextBuffer&&) = default;
  ~TextBuffer() = default;

  void put(char character) {
    char* at = room(1);
    *at = character;
    end_ = at + 1;
  }
  void put(std::string_view text) {
    char* at = room(text.size());
    end_ = at + text.size();
    if (!copy_short<16>(text, at) && !copy_short<8>(text, at) && !copy_short<4>(text, at)) {
      std::copy(text.begin(), text.end(), at);
    }
  }
  void put_repeated(char character, size_t count) { start_field(0, count, character); }

  void put_decimal(uint64_t value) {
    char* at = room(max_digits);
    if (value < 10) {
      *at = static_cast<char>('0' + value);
      end_ = at + 1;
    } else {
      end_ = std::to_chars(at, at + max_digits, value).ptr;
    }
  }
  void put_signed(int64_t value) {
    if (value < 0) {
      put('-');
    }
    put_decimal(value < 0 ? -static_cast<uint64_t>(value) : value);
  }
  // Without a prefix, in lower case, and filled on the left up to `width`.
  void put_hex(uint64_t value, size_t width = 1, char fill = '0') {
    put_power_of_two(value, 4, width, fill);
  }
  void put_octal(uint64_t value, size_t width = 1) { put_power_of_two(value, 3, width, '0'); }
  // A decimal number, filled on the left up to `width`.
  void put_padded(uint64_t value, size_t width, char fill = ' ') {
    const size_t length = decimal_length(value);
    char* at = start_field(length, width, fill);
    std::to_chars(at, at + length, value);
  }
  // A number of 10^-decimals units: (1500, 3, 7) gives "  1.500". `decimals` is at least 1.
  void put_fixed(uint64_t units, size_t decimals, size_t width = 0) {
    const size_t length = std::max(decimal_length(units), decimals + 1) + 1;
    char* const first = start_field(length, width, ' ');
    char* const point = first + length - decimals - 1;
    for (char* at = first + length; at-- != first;) {
      if (at == point) {
        *at = '.';
      } else {
        *at = static_cast<char>('0' + units % 10);
        units /= 10;
      }
    }
  }
  // Adds spaces until the buffer holds `wanted` bytes.
  void pad_to(size_t wanted) {
    if (wanted > size()) {
      put_repeated(' ', wanted - size());
    }
  }

  // Where up to `count` bytes can be written. They count once their end is given to `advance`.
  char* room(size_t count) {
    if (static_cast<size_t>(limit_ - end_) < count) [[unlikely]] {
      grow(count);
    }
    return end_;
  }
  void advance(char* end) { end_ = end; }

  // Valid until the next change.
  [[nodiscard]] std::string_view view() const { return {storage_.data(), size()}; }
  [[nodiscard]] size_t size() const { return static_cast<size_t>(end_ - storage_.data()); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  // Goes back to an earlier size.
  void truncate(size_t earlier) { end_ = storage_.data() + earlier; }
  void clear() { truncate(0); }

 private:
  static constexpr size_t max_digits = 20;

  // Most pieces are short, and two moves that overlap cost less than a call.
  template <size_t least>
  static bool copy_short(std::string_view text, char* to) {
    if (text.size() < least || text.size() > 2 * least) {
      return false;
    }
    const size_t last = text.size() - least;
    std::memcpy(to, text.data(), least);
    std::memcpy(to + last, text.data() + last, least);
    return true;
  }

  static size_t decimal_length(uint64_t value) {
    size_t length = 1;
    for (uint64_t bound = 10; length < max_digits && value >= bound; bound *= 10) {
      ++length;
    }
    return length;
  }

  // Appends the fill and `length` bytes that the caller sets.
  char* start_field(size_t length, size_t width, char fill) {
    const size_t total = std::max(length, width);
    constexpr size_t usual = 16;
    char* at = room(total + usual);
    std::memset(at, fill, usual);
    if (width > usual) {
      std::memset(at, fill, width);
    }
    end_ = at + total;
    return end_ - length;
  }

  void put_power_of_two(uint64_t value, unsigned bits, size_t width, char fill) {
    const size_t length = (std::bit_width(value | 1) + bits - 1) / bits;
    char* const first = start_field(length, width, fill);
    for (char* at = first + length; at-- != first; value >>= bits) {
      *at = "0123456789abcdef"[value & ((1U << bits) - 1)];
    }
  }

  [[gnu::noinline]] void grow(size_t count) {
    const size_t used = size();
    storage_.resize(std::max(used + count, storage_.size() * 2));
    end_ = storage_.data() + used;
    limit_ = storage_.data() + storage_.size();
  }

  std::vector<char> storage_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace phost
