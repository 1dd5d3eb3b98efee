// How values are written.
#pragma once

#include <cstdint>

namespace phost {

enum class Syntax : uint8_t { perf, strace, json };

struct Style {
  Syntax syntax = Syntax::perf;
  bool descriptor_paths = true;  // 3</etc/passwd> rather than 3
  bool colour = false;           // for a terminal; JSON ignores it
};

}  // namespace phost
