// Catch2, with a way to skip.
#pragma once

#include <catch2/catch.hpp>

// Leaves a test that cannot run here, and reports why.
#define SKIP_UNLESS(condition, reason) \
  if (!(condition)) {                  \
    WARN("SKIPPED: " << (reason));     \
    return;                            \
  }
