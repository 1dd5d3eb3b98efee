// The installed tree, as a user and a plugin's author meet it.
#include <unistd.h>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

// The build, installed and then moved, with the examples built against it.
const Scratch& sdk() {
  static const Scratch scratch;
  [[maybe_unused]] static const std::string made = scratch.output(
      "set -e; chmod 755 .; (umask 002; cmake --install '" + build_path("") + R"sh(' --prefix first)
      mv first usr
      for example in beautifier export; do
        cmake -S usr/share/doc/phost/examples/$example -B $example -G Ninja -DCMAKE_PREFIX_PATH=$PWD/usr
        cmake --build $example
      done
      cc -D_GNU_SOURCE $SOURCE/tests/cli/sdk/programs/radio.c -o radio)sh");
  return scratch;
}

// Runs with a copy of the installed tree, which the script may damage.
Outcome run(const std::string& script) {
  return Scratch().run("sdk='" + sdk().path() + R"sh('
    chmod 755 .; cp -a $sdk/usr .; PATH=$PWD/usr/bin:$PATH; plugins=$PWD/usr/lib/phost/plugins
    acme=$sdk/beautifier/acme.so; tune=$sdk/beautifier/tune
    )sh" + script);
}

std::string output(const std::string& script) {
  const Outcome outcome = run(script);
  INFO(script << "\n" << outcome.out << outcome.err);
  CHECK(outcome.status == 0);
  return outcome.out;
}

TEST_CASE("the example beautifier works with every source and format") {
  SKIP_UNLESS(geteuid() == 0 && access("/dev/fuse", W_OK) == 0, "the driver needs root and FUSE")
  const std::string trace =
      GENERATE("radio phost --plugin source-bpf trace -e ioctl \"$@\" $tune device",
               "radio phost --plugin source-ptrace trace -e ioctl \"$@\" $tune device",
               "radio phost trace record -e ioctl $tune device; phost trace -i perf.data \"$@\"");
  CHECK_THAT(
      output("cp $acme $plugins; touch device; radio() { $sdk/radio device \"$@\"; }; show() { " +
             trace + R"sh(; }
        show -o text; show -o strace --format strace; show -o json --format json
        cat text strace; jq -c 'select(.name) | .args' json)sh"),
      Contains("cmd: ACME_TUNE, arg: { kilohertz: 99930, flags: STEREO } => { kilohertz: 99900, "
               "flags: STEREO|LOCKED })") &&
          Contains(", ACME_TUNE, {kilohertz=99930, flags=ACME_STEREO} => "
                   "{kilohertz=99900, flags=ACME_STEREO|ACME_LOCKED}) = 0") &&
          Contains(R"("after":{"kilohertz":99900,"flags":"ACME_STEREO|ACME_LOCKED"})"));
}

TEST_CASE("the commands of 'Write a beautifier' lead to a decoded line") {
  CHECK_THAT(output(R"sh(export PKG_CONFIG_PATH=$PWD/usr/lib/pkgconfig
    sed -n '/^```sh/,/^```$/{/^```/!p}' usr/share/doc/phost/docs/write-a-beautifier.md |
      grep -v ^sudo >steps
    bash -e steps 2>&1 || true)sh"),
             Contains("acme.so: ok") && Contains("ACME_TUNE, arg: { kilohertz: 99930") &&
                 Contains("== 0xc008e901: fd (beauty), cmd (acme), arg (acme)"));
  CHECK(std::stoi(output("wc -l <$SOURCE/examples/beautifier/acme.c")) < 80);
}

TEST_CASE("an added decoder wins over phost's own whatever its file is called") {
  CHECK_THAT(
      output(R"sh(cc -shared -fPIC $SOURCE/tests/abi/programs/frozen_plugin.c -o $plugins/a.so
    chmod 644 $plugins/a.so; phost plugins --syscall chdir)sh"),
      Contains("by default: place (frozen)"));
}

TEST_CASE("the example export writes rows") {
  CHECK_THAT(output(R"sh(set -e; cp $sdk/export/export-csv.so $plugins; chmod 644 $plugins/*
    phost plugins check $plugins/export-csv.so
    cp /usr/bin/env '=a"b'; phost trace record -e chdir './=a"b' -C / true
    phost data convert --to csv)sh"),
             Contains(",\"'=a\"\"b\",\"syscalls\",") && Contains(",\"chdir\"\r\n"));
}

TEST_CASE("the installed C++ layer compiles, and the shipped plugins pass their own check") {
  output(R"sh(printf '#include "%s"\n' usr/include/phost/cxx/*.hpp |
    c++ -std=c++20 -fsyntax-only -Iusr/include -xc++ - && phost plugins check $plugins/*.so)sh");
}

TEST_CASE("with a plugin absent the rest works, and the message names its package") {
  const auto [plugin, command] = GENERATE(table<std::string, std::string>({
      {"unwind-dwarf", "trace -g true"},
      {"unwind-fp", "--plugin unwind-fp trace true"},
      {"symbols", "trace -g true"},
      {"beauty", "trace true"},
      {"source-file", "script"},
      {"source-perf", "record true"},
      {"export-pprof", "data convert --to pprof"},
  }));
  const Outcome outcome = run("phost trace record true; rm $plugins/" + plugin + ".so; phost " +
                              command + "; phost trace -e chdir -o - env -C / true");
  CHECK_THAT(outcome.err, Contains("(package phost-plugin-" + plugin + ")"));
  CHECK_THAT(outcome.out, Contains("chdir("));
  CHECK(outcome.status == 0);
}

TEST_CASE("a format that phost never had names no package") {
  CHECK_THAT(run("phost data convert --to nonsense").err,
             !Contains("package") && Contains("export-pprof"));
}

TEST_CASE("as root, a searched plugin that another user can write is refused") {
  SKIP_UNLESS(geteuid() == 0, "giving files away needs root")
  const auto [damage, culprit] = GENERATE(table<std::string, std::string>({
      {"chmod o+w $plugins/acme.so", "/acme.so"},
      {"chgrp 65534 $plugins/acme.so; chmod g+w $plugins/acme.so", "/acme.so"},
      {"chown 65534 $plugins/acme.so", "/acme.so"},
      {"chmod 1777 $plugins", "/plugins"},
      {"chown 65534 usr/lib", "/usr/lib"},
      {"mkdir -p theirs/in; mv $plugins/acme.so theirs/in; chown 65534 theirs; "
       "ln -s $PWD/theirs/in/acme.so $plugins",
       "/theirs"},
  }));
  CAPTURE(damage);
  CHECK_THAT(
      output("install -m 644 $acme $plugins; phost plugins | grep ^acme; " + damage +
             "; phost plugins | grep -A1 ^acme"),
      Catch::Matches("acme 1.0.*\nacme: not loaded\n.*another user can write .*" + culprit + "\n"));
}

TEST_CASE("every command has a man page with all of its options") {
  SKIP_UNLESS(have_program("man"), "man is not installed")
  CHECK_THAT(output(R"sh(export MANWIDTH=200 LC_ALL=C; count=0
    man --warnings -l usr/share/man/man1/phost.1 2>&1 >general
    while read -r command; do
      page=phost-${command// /-}; ((++count))
      grep -qF "$page(1)" general || echo "phost.1 lacks $page"
      groff -man -ww -Tascii -P-cbou usr/share/man/man1/$page.1 2>&1 >page
      phost help $command | grep -oP '^(-.*?, )?\K--[\w-]+' | sort -u >wanted
      grep -oP -- '--[\w-]+' page | sort -u | comm -13 - wanted
    done < <(phost help | sed -nE 's/^  ([a-z0-9-]+( [a-z]+)?)  .*/\1/p')
    ((count > 10)))sh"),
             Catch::Matches(""));
}

TEST_CASE("bash completes commands, options and values") {
  CHECK(output(R"sh(. usr/share/bash-completion/completions/phost
    try() { COMP_LINE=$1 COMP_POINT=${#1} COMPREPLY=(); _phost phost "${1##*[ =]}"; echo "${COMPREPLY[*]}"; }
    try 'phost tra'; try 'phost data c'; try 'phost --plugin unwind-dw'; try 'phost --plugin beauty trace --max-st'
    try 'phost trace -e sched:x record --call-g'; try 'phost trace --pf=mi'; try 'phost trace -o x setpri'
    try 'phost trace ls --max-s')sh") ==
        "trace\nconvert\nunwind-dwarf\n--max-stack\n--call-graph\nmin\nsetpriv\n\n");
}

TEST_CASE("zsh completes commands, options and values") {
  SKIP_UNLESS(have_program("zsh"), "zsh is not installed")
  CHECK(
      output("zsh -f $SOURCE/tests/cli/sdk/complete.zsh usr/share/zsh/site-functions 'phost tra' "
             "'phost data c' 'phost --plugin unwind-dw' 'phost trace record --call-g' "
             "'phost trace -g --max-st' 'phost trace -o x setpri'") ==
      "phost trace\nphost data convert\nphost --plugin unwind-dwarf\n"
      "phost trace record --call-graph=\nphost trace -g --max-stack=\nphost trace -o x setpriv\n");
}

TEST_CASE("debian/control has a package for each plugin, and the build's packages") {
  INFO("to mend it: debian/make-control >debian/control");
  const Outcome outcome = Scratch().run(
      "$SOURCE/debian/make-control \"$(command -v phost)\" | diff $SOURCE/debian/control -");
  CAPTURE(outcome.out, outcome.err);
  CHECK(outcome.status == 0);
}

}  // namespace
}  // namespace phost::test
