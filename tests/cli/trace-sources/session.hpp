// Scripts that run once for each source of syscalls.
#pragma once

#include <unistd.h>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {

class Session : public Scratch {
 public:
  explicit Session(std::string source) : source_(std::move(source)) {}

  [[nodiscard]] bool uses_bpf() const { return source_ == "bpf"; }

  // Gives the output of a script that must succeed. $TRACE is `phost trace` with the source, and
  // `scenes` and `storms` are on PATH. `json ARGS` traces into the file "trace", which `query
  // FILTER` hands to jq as one array. `await COMMAND` repeats a command until it succeeds. Jobs end
  // with the script.
  std::string operator()(const std::string& script) const {
    return output("PATH=$PATH:" + build_path("tests/cli/trace-sources") +
                  "\nTRACE='phost --plugin source-" + source_ + R"( trace'
      set -e
      trap 'kill -9 $(jobs -p) 2>/dev/null || true' EXIT
      json() { $TRACE --format json -o trace "$@" >out; }
      query() { jq -jsc "$1" trace; }
      await() { for _ in {1..3000}; do "$@" 2>/dev/null && return; sleep 0.02; done; "$@"; }
      )" + script);
  }

 private:
  std::string source_;
};

}  // namespace phost::test

// Runs the rest of a test once for each source, with a Session called `session`.
#define FOR_EACH_SOURCE                                             \
  const std::string source = GENERATE("bpf", "ptrace");             \
  CAPTURE(source);                                                  \
  SKIP_UNLESS(source != "bpf" || geteuid() == 0, "BPF needs root"); \
  const Session session(source);
