// Catch2 2 or 3, with a way to skip.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_all.hpp>

// The matchers under the names that version 2 gives them.
namespace Catch {
using Matchers::EndsWith;
using Matchers::Matches;
using Matchers::Predicate;
using Matchers::StartsWith;
using Matchers::UnorderedEquals;
inline auto Contains(const std::string& part) { return Matchers::ContainsSubstring(part); }
}  // namespace Catch
#else
#include <catch2/catch.hpp>
#endif

// Leaves a test that cannot run here, and reports why.
#define SKIP_UNLESS(condition, reason) \
  if (!(condition)) {                  \
    WARN("SKIPPED: " << (reason));     \
    return;                            \
  }
