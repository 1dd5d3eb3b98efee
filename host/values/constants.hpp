// From a number to the names of its constants.
#pragma once

#include <phost/emitter.h>

#include <span>

#include "text/buffer.hpp"
#include "values/emitter.hpp"

namespace phost {

// As C's %#x writes it, so zero has no prefix.
inline void put_c_hex(TextBuffer& out, uint64_t value) {
  if (value != 0) {
    out.put("0x");
  }
  out.put_hex(value);
}

inline const phost_name* find_constant(uint64_t value, const phost_names& names) {
  for (const phost_name& name : std::span(names.names, names.count)) {
    if (name.value == value) {
      return &name;
    }
  }
  return nullptr;
}

// Writes "A|B|0x40" or "0", and returns whether it used a name. A bit is named once, so a name for
// several bits hides the later names for each. With `shorten`, a name that is all prefix is passed
// over, which lets perf's format spell out a mask such as STATX_ALL.
template <void put_name(TextBuffer&, std::string_view)>
bool put_flags(TextBuffer& out, uint64_t bits, const phost_names& names, bool shorten) {
  uint64_t named = 0;
  bool any = false;
  for (const phost_name& flag : std::span(names.names, names.count)) {
    const uint64_t mask = flag.mask != 0 ? flag.mask : ~uint64_t{0};
    if ((bits & mask) != flag.value || (named & (flag.value != 0 ? flag.value : mask)) != 0) {
      continue;
    }
    const Name name{flag.text, shorten ? flag.prefix : 0};
    if (name.prefix < name.text.size()) {
      if (any) {
        out.put('|');
      }
      put_name(out, name.shortened());
      named |= flag.value;
      any = true;
    }
  }
  if (const uint64_t rest = bits & ~named; rest != 0 || !any) {
    if (any) {
      out.put('|');
    }
    put_c_hex(out, rest);
  }
  return any;
}

}  // namespace phost
