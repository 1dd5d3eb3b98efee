// Asking for names, and reading all of them so that the sanitizer sees it.
#pragma once

#include <phost/draft/symbols.h>

#include <array>
#include <phost/cxx/plugin.hpp>

#include "target.hpp"

namespace phost::test {

inline void name_frame(const Instance<phost_symbols>& symbols, const phost_object& object,
                       uint64_t offset) {
  const phost_frame frame{offset, offset, &object};
  std::array<phost_location, 8> locations{};
  const uint32_t count =
      symbols->resolve(symbols.get(), &frame, offset, PHOST_RESOLVE_INLINES | PHOST_RESOLVE_LINES,
                       locations.data(), locations.size());
  expect(count >= 1 && count <= locations.size(), "a frame has locations, within the capacity");
  std::string text;
  for (const phost_location& location : std::span(locations).first(count)) {
    for (const char* name : {location.symbol, location.file, location.object}) {
      text = name != nullptr ? name : "";
    }
  }
}

}  // namespace phost::test
