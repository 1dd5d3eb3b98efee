// DWARF's numbers of varying length.
#pragma once

#include <phost/cxx/reader.hpp>

namespace phost {

inline uint64_t take_leb128(Reader& in, bool is_signed = false) {
  uint64_t value = 0;
  unsigned shift = 0;
  uint8_t byte = 0x80;
  for (; (byte & 0x80) != 0 && shift < 64; shift += 7) {
    byte = in.u8();
    value |= uint64_t{byte & 0x7fU} << shift;
  }
  return is_signed && shift < 64 && (byte & 0x40) != 0 ? value | (UINT64_MAX << shift) : value;
}

}  // namespace phost
