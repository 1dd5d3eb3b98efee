// Implementing phost.draft.self-test/1 with a function that throws.
#pragma once

#include <phost/draft/self_tests.h>

#include <phost/cxx/error.hpp>

namespace phost {

template <void (*Test)(const phost_host&)>
inline constexpr phost_self_test self_test = {
    .size = sizeof(phost_self_test), .run = [](const phost_host* host, phost_error* error) {
      return guard(error, [&] { Test(*host); });
    }};

inline void skip_unless(bool condition, const std::string& reason) {
  if (!condition) {
    throw Error(PHOST_UNSUPPORTED, reason);
  }
}

inline void fail_unless(bool condition, const std::string& cause) {
  if (!condition) {
    throw Error(PHOST_FAILED, cause);
  }
}

}  // namespace phost
