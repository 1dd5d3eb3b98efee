// What each fuzzer is made of.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <phost/cxx/error.hpp>
#include <phost/cxx/reader.hpp>

#include "plugins/registry.hpp"
#include "support/paths.hpp"
#include "support/shell.hpp"

namespace phost::test {

// Tries one input. Throwing phost::Error refuses it; any other exception is a fault.
void fuzz(Bytes input);

// Where inputs go that have to be files. The paths that an input names are looked for below it.
inline const Scratch& folder() {
  static const Scratch scratch;
  return scratch;
}

inline std::string plugin_folder() { return build_path("lib/phost/plugins"); }

// The event parser without the probe plugin, through which a text could change the kernel's state.
inline Registry& harmless_host() {
  static Registry registry({});
  [[maybe_unused]] static const bool added =
      (registry.add(plugin_folder() + "/source-perf.so"), true);
  return registry;
}

inline void expect(bool holds, const char* what) {
  if (!holds) {
    std::fprintf(stderr, "expected: %s\n", what);
    std::abort();
  }
}

}  // namespace phost::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" [[gnu::used]] inline int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace phost::test;
  [[maybe_unused]] static const bool confined = [] {
    unsetenv("DEBUGINFOD_URLS");
    set_setting("symbols.symfs", folder().path());
    return true;
  }();
  try {
    fuzz({data, size});
  } catch (const phost::Error& refusal) {
    expect(*refusal.what() != '\0', "a refusal has a cause");
  }
  return 0;
}
