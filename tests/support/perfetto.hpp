// Perfetto itself, as the reader of timelines.
#pragma once

#include <string>

#include "support/shell.hpp"

#define NEED_PERFETTO()                     \
  SKIP_UNLESS(phost::test::have_perfetto(), \
              "Perfetto needs Node.js and micromamba, with which scripts/test installs it")

namespace phost::test {

bool have_perfetto();

// The text cells that an SQL query of a trace gives, one to a line. Throws if Perfetto finds fault
// with the trace.
std::string ask_perfetto(const Scratch& scratch, const std::string& trace, const std::string& sql);

}  // namespace phost::test
