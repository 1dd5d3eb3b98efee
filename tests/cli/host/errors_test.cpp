// Each failure has a cause and a remedy.
#include <unistd.h>

#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

// A copy of the build that a test may damage, and that any user can run.
constexpr const char* install = R"sh(
  build=$(dirname "$(command -v phost)")/..
  mkdir -p bin lib; cp "$build/bin/phost" bin; cp -r "$build/lib/phost" lib; chmod -R go=rX .
  PATH=$PWD/bin:$PATH; plugins=$PWD/lib/phost/plugins
  nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
  plugin() {
    printf '#include <phost/plugin.h>\n%s\n' "$1" |
      cc -shared -fPIC -I"$SOURCE/kernel-api/include" -xc - -o mine.so
  }
)sh";

struct Case {
  const char* script;
  int status;
  const char* cause;
  const char* remedy;
};

void check_fails(const Case& expected) {
  CAPTURE(expected.script);
  const Outcome outcome = Scratch().run(std::string(install) + expected.script);
  CHECK(outcome.status == expected.status);
  const size_t remedy = outcome.err.find("\n  remedy: ");
  REQUIRE(remedy != std::string::npos);
  CHECK_THAT(outcome.err.substr(0, remedy), Contains(expected.cause));
  CHECK_THAT(outcome.err.substr(remedy), Contains(expected.remedy));
}

TEST_CASE("mistakes on the command line") {
  check_fails(GENERATE(values<Case>({
      {"phost trac", 1, "'trac' is not a command", "phost trace"},
      {"phost trace --nonsense", 1, "unknown option --nonsense", "phost help trace"},
      {"phost trace --format xml true", 1, "'xml' is not known", "json"},
      {"phost trace -e opnat true", 1, "unknown syscall 'opnat'", "openat"},
      {"phost trace --call-graph magic true", 1, "magic", "--call-graph dwarf"},
      {"phost trace -p 2147483647", 1, "No such process", "running process"},
      {"phost trace -o /no/such/file true", 1, "cannot create /no/such/file", "write"},
      {"phost trace -o /dev/full true", 1, "No space left", "free some space"},
  })));
}

TEST_CASE("a workload that cannot start") {
  check_fails(GENERATE(values<Case>({
      {"phost trace no-such-program", 127, "cannot run 'no-such-program'", "PATH"},
      {"touch file; phost trace ./file", 126, "Permission denied", "chmod +x"},
      {"phost trace /tmp", 126, "Is a directory", "program"},
      {"echo '#!/no/shell' >file; chmod +x file; phost trace ./file", 127, "No such file",
       "interpreter"},
  })));
}

TEST_CASE("missing and broken plugins") {
  check_fails(GENERATE(values<Case>({
      {"phost --plugin unwind-dwarv trace true", 1, "no plugin 'unwind-dwarv'", "unwind-dwarf"},
      {"rm $plugins/unwind-dwarf.so; phost trace -g true", 1, "phost.unwinder/1 'dwarf'",
       "install the plugin unwind-dwarf"},
      {"echo junk >$plugins/unwind-dwarf.so; phost trace -g true", 1, "cannot load the plugin",
       "reinstall"},
      {"rm $plugins/source-*; phost trace true", 1, "no source plugin", "source-bpf"},
      {"rm $plugins/arch-*; phost trace true", 1, "no plugin knows the architecture", "arch-"},
      {"plugin 'int x;'; phost --plugin ./mine.so version", 1, "does not export phost_plugin_v1",
       "plugin.h"},
      {"plugin 'const phost_plugin phost_plugin_v1 = {sizeof(phost_plugin), 99};'; phost --plugin "
       "./mine.so version",
       1, "needs host version 99", "upgrade phost"},
      {"plugin 'const phost_plugin phost_plugin_v1 = {sizeof(phost_plugin), 1};'; phost --plugin "
       "./mine.so version",
       1, "lacks a name", "plugin.h"},
  })));
}

TEST_CASE("privilege") {
  SKIP_UNLESS(geteuid() == 0, "changing user needs root")
  check_fails(GENERATE(values<Case>({
      {"nobody phost --plugin source-bpf trace true", 1, "Operation not permitted", "root"},
      {"phost trace -e probe_libc:inet_ptom true", 1, "inet_ptom", "inet_pton"},
      {"chmod o+w $plugins/unwind-dwarf.so; phost trace -g true", 1, "another user can write",
       "chmod go-w"},
      {"chown 65534 $plugins/unwind-dwarf.so; phost trace -g true", 1, "another user can write",
       "chown root"},
  })));
}

TEST_CASE("PHOST_PLUGIN_PATH counts for an ordinary user only") {
  SKIP_UNLESS(geteuid() == 0, "changing user needs root")
  CHECK(Scratch().output(std::string(install) + R"(
    mkdir -m 755 more; mv $plugins/unwind-fp.so more; export PHOST_PLUGIN_PATH=$PWD/more
    nobody phost plugins | grep -c ^unwind-fp; phost plugins | grep -c ^unwind-fp || true)") ==
        "1\n0\n");
}

TEST_CASE("plugins, version and help") {
  const Scratch scratch;
  CHECK_THAT(scratch.output(std::string(install) + "echo junk >$plugins/broken.so; phost plugins"),
             Contains("provides  phost.unwinder/1 (dwarf)") && Contains("broken: not loaded"));
  CHECK(scratch.output("phost version") == scratch.output("phost --version"));
  CHECK_THAT(scratch.output("phost help trace"),
             Contains("--max-stack") && Contains("usage: phost trace"));
  CHECK(scratch.output("phost help trace record") == scratch.output("phost trace record -h"));
  // Poco rejects a set in which two options share a name.
  CHECK(
      scratch
          .run(
              R"(phost help | sed -nE 's/^  ([a-z-]+( [a-z]+)?)  .*/\1/p' | xargs -L 1 phost help)")
          .status == 0);
}

}  // namespace
}  // namespace phost::test
