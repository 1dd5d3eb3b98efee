// Holds the plugin ABI still.
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

// -Wpadded speaks only of a struct whose layout is computed, and the dump computes them all.
const std::string prelude = R"sh(
  api=$SOURCE/kernel-api/include; abi=$SOURCE/tests/abi
  syntax() { clang -ffreestanding -fsyntax-only "$@"; }
  strictly() {
    syntax -Wall -Wextra -Wpadded -pedantic -Werror -Xclang -fdump-record-layouts-complete "$@" >/dev/null
  }
)sh";

void check_quiet(const std::string& script) {
  CAPTURE(script);
  const Outcome outcome = Scratch().run(prelude + script);
  CAPTURE(outcome.out, outcome.err);
  CHECK((outcome.out + outcome.err).empty());
  CHECK(outcome.status == 0);
}

TEST_CASE("each header compiles alone as C11 and C++20, without padding") {
  const std::string target = GENERATE("x86_64", "s390x");
  const std::string language = GENERATE("-xc -std=c11", "-xc++ -std=c++20");
  const std::string compile = "strictly -target " + target + "-linux-gnu " + language;
  check_quiet(compile + " $api/phost/*.h $api/phost/draft/*.h");
  CHECK_THAT(Scratch().run(prelude + compile + " - <<<'struct s { char c; int i; };'").err,
             Contains("-Wpadded"));
}

TEST_CASE("frozen headers include no draft") {
  check_quiet("! grep '#include.*draft' $api/phost/*.h");
}

TEST_CASE("offsets, signatures and constants are version 1's") {
  const std::string target = GENERATE("x86_64", "s390x");
  const std::string compile = "syntax -target " + target + "-linux-gnu $abi/programs/assertions.c";
  check_quiet(compile + " -I$api");
  check_quiet("ln -s $abi/v1 phost; " + compile + " -I.");
}

TEST_CASE("the assertions catch a change") {
  const auto [edit, caught] = GENERATE(table<std::string, std::string>({
      {"s/PHOST_HEX = 2/PHOST_HEX = 9/", "PHOST_HEX"},
      {"s/(\\*end)(phost_emitter\\* out/&, int more/", "phost_emitter.end"},
      {"s/const char\\* syscall;/void* inserted; &/", "phost_decoder.syscall"},
      {"s/} phost_name;/uint64_t more; &/", "phost_name"},
      {"s,phost.export/1,phost.export/2,", "PHOST_EXPORT_ID"},
  }));
  const Outcome outcome = Scratch().run(prelude + "cp -r $abi/v1 phost; sed -i '" + edit +
                                        "' phost/*; syntax -I. $abi/programs/assertions.c");
  CHECK(outcome.status != 0);
  CHECK_THAT(outcome.err, Contains(caught));
}

TEST_CASE("every frozen member and constant is asserted") {
  check_quiet(R"sh(
    printf '#include "%s"\n' $api/phost/*.h | syntax -xc - -Xclang -ast-dump -fno-color-diagnostics |
      sed -nE "s/.*RecordDecl.* struct (\w+) definition/S \1/p
               s/.*FieldDecl[^']* (\w+) '.*/F \1/p; s/.*EnumConstantDecl[^']* (\w+) '.*/C \1/p" |
      awk '$1 == "S" { s = $2 } $1 == "C" { print "CONSTANT(" $2 "," }
           $1 == "F" && s ~ /^phost_/ { print "MEMBER(" s "," $2 "," }' | sort >declared
    tr -d ' \n' <$abi/programs/assertions.c | grep -oE 'CONSTANT\(\w+,|MEMBER\(\w+,\w+,' | sort >asserted
    comm -23 declared asserted
    test $(wc -l <declared) -gt 300)sh");
}

TEST_CASE("a plugin with its own copy of version 1's headers works") {
  const std::string later = GENERATE("", "-DLATER");
  const Scratch scratch;
  scratch.output(prelude + "cc -shared -fPIC $abi/programs/frozen_plugin.c -o frozen.so " + later +
                 "; phost plugins check frozen.so");
  const std::string phost = "phost --plugin ./frozen.so ";
  CHECK(scratch.output(phost + "trace -e chdir --format json -o - env -C /usr true | jq -c "
                               "'select(.name) | [.args, (.stack[-1].object | test(\"libc\"))]'") ==
        "[{\"place\":{\"frozen\":\"/usr\",\"word_size\":8}},true]\n");
  CHECK(scratch.output("phost trace record -e chdir env -C /usr true && " + phost +
                       "data convert --to frozen") == "env       chdir     \n");
}

// A plugin made by editing the source of a good one.
struct Fault {
  const char* edit;
  const char* message;
};

std::string build(const Fault& fault) {
  return prelude + "sed '" + fault.edit + R"sh(' $abi/programs/frozen_plugin.c |
    cc -w -shared -fPIC -iquote $abi/programs -xc - -o faulty.so || exit 9; )sh";
}

TEST_CASE("a newer or broken plugin is refused with a cause and a remedy") {
  const Fault fault = GENERATE(values<Fault>({
      {"s/sizeof(phost_plugin), 1/sizeof(phost_plugin), 2/", "needs host version 2"},
      {"s/phost_plugin_v1/phost_plugin_v2/", "version 2 of the plugin ABI"},
      {"s,{PHOST_[A-Z]*_ID,{\"phost.export/2\",", "phost.export/2, which this phost does not know"},
      {"s/phost_plugin_v1/plugin/", "does not export phost_plugin_v1"},
      {"s/sizeof(phost_plugin)/8/", "phost_plugin has size 8"},
      {"s/sizeof(phost_export)/0/", "phost_export has size 0"},
      {"s/, finish,/, 0,/", "phost_export has no 'finish'"},
      {"s/, &unwinder}/}/", "lacks a name or a table"},
      {"s/sizeof(phost_decoder)/16/", "too small a size"},
      {"s/.cap = 64/.cap = 1 << 20/", "cap is above PHOST_MAX_CAPTURE"},
      {"s/host->size < /host->size >= /", "the host's structs have shrunk"},
  }));
  const Scratch scratch;
  const Outcome traced = scratch.run(build(fault) + "phost --plugin ./faulty.so trace true");
  CHECK(traced.status == 1);
  CHECK_THAT(traced.err, Contains(fault.message) && Contains("\n  remedy: "));
  const Outcome checked = scratch.run("phost plugins check faulty.so");
  CHECK(checked.status == 1);
  CHECK_THAT(checked.out, Contains(fault.message));
}

TEST_CASE("'plugins check' finds faults that loading does not") {
  const Fault fault = GENERATE(values<Fault>({
      {"s/path != NULL/1/",
       "crashed (Segmentation fault) while printing chdir's place when no memory could be read"},
      {"s/out->end(out);//", "begin and end do not match"},
      {"s/\"chdir\"/\"chdri\"/", "has a syscall 'chdri'"},
      {"s/events.i.->kind == PHOST_EXPORT_SYSCALL/1/", "while exporting a lost event"},
      {"s/NULL, provides/&, (const char*[]){\"acme.radio\", 0}/", "it needs acme.radio"},
  }));
  const Outcome outcome =
      Scratch().run(build(fault) + "ASAN_OPTIONS+=:handle_segv=0 phost plugins check faulty.so");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, Contains(fault.message) && Contains("faulty.so: 1 error\n"));
}

}  // namespace
}  // namespace phost::test
