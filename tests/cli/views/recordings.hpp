// Recordings that perf makes of programs/faults.c, once for all tests.
#pragma once

#include <filesystem>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {

// Holds fp.data and dwarf.data; flat.data, with two events and no stacks; and random.data, whose
// second process is called "child". Null if perf cannot record here.
inline const Scratch* recordings() {
  static const Scratch scratch;
  static const bool made = [] {
    if (scratch.run("perf record -q -e page-faults:u -o probe.data true").status != 0) {
      return false;
    }
    scratch.output(R"sh(
      set -e
      gcc -O0 -g -Wl,--build-id "$SOURCE/tests/cli/views/programs/faults.c" -o faults
      record() { perf record -q -N --no-bpf-event -c 1 -m 4M -e page-faults:u "$@"; }
      record -g -o fp.data ./faults & jobs=$!
      record --call-graph dwarf,2048 -o dwarf.data ./faults & jobs+=" $!"
      record -e minor-faults:u -d --sample-cpu -o flat.data ./faults & jobs+=" $!"
      record -g -o random.data ./faults child
      for job in $jobs; do wait "$job"; done)sh");
    return true;
  }();
  return made ? &scratch : nullptr;
}

#define NEED_RECORDINGS()                                          \
  SKIP_UNLESS(recordings() != nullptr, "perf cannot record here"); \
  const Scratch& scratch = *recordings()

// Checks that perf and phost print the same, which is not nothing, once it has passed a filter.
inline void check_like_perf(const Scratch& scratch, const std::string& arguments,
                            const std::string& filter) {
  INFO(arguments);
  const Outcome outcome = scratch.run(
      "set -e; perf " + arguments + " | " + filter + " > perf.txt; phost " + arguments + " | " +
      filter + " > phost.txt; test -s perf.txt; diff perf.txt phost.txt | sed -n 1,12p");
  INFO(outcome.err << outcome.out);
  CHECK(outcome.status == 0);
}

// The folder of other projects' recordings, or "" if it is absent.
inline std::string public_recordings() {
  const std::string folder = source_path("../shared/recordings");
  return std::filesystem::exists(folder) ? folder + "/" : "";
}

}  // namespace phost::test
