// Building bytes in the host's byte order.
#pragma once

#include <phost/cxx/reader.hpp>
#include <string>

#include "layout.hpp"

namespace phost::file {

class ByteWriter {
 public:
  template <class Value>
  void put(const Value& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void u8(uint8_t value) { put(value); }
  void u16(uint16_t value) { put(value); }
  void u32(uint32_t value) { put(value); }
  void u64(uint64_t value) { put(value); }
  void append(std::string_view bytes) { bytes_.append(bytes); }
  void append(Bytes bytes) { append(as_text(bytes)); }
  template <class Element>
  void array(const Element* elements, size_t count) {
    append(std::string_view(reinterpret_cast<const char*>(elements), count * sizeof(Element)));
  }
  void zeros(size_t count) { bytes_.append(count, '\0'); }
  void align() { zeros(padded(size()) - size()); }

  void terminated(std::string_view text) {
    append(text);
    u8(0);
  }
  // A string as features hold them: a length, then the text padded with at least one NUL.
  void counted(std::string_view text) {
    u32(padded(text.size() + 1));
    append(text);
    zeros(padded(text.size() + 1) - text.size());
  }

  template <class Value>
  void patch(size_t position, Value value) {
    std::memcpy(&bytes_[position], &value, sizeof value);
  }

  // A record starts at a multiple of 8. end_record takes what begin_record returned.
  size_t begin_record(uint32_t type, uint16_t misc = 0) {
    u32(type);
    u16(misc);
    u16(0);
    return size() - record_header_size;
  }
  void end_record(size_t start) {
    align();
    patch<uint16_t>(start + 6, size() - start);
  }

  [[nodiscard]] size_t size() const { return bytes_.size(); }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  void clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

}  // namespace phost::file
