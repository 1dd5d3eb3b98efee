// Names from end to end, when the file is hard to reach or there is none.
#include <unistd.h>

#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost::test;

namespace {

// Each command leaves JSON lines in `out`. A replay starts after the workload and its files are
// gone.
constexpr const char* modes[] = {
    "phost trace --format json -o out $OPTIONS -- bash workload",
    "phost trace record -o data $OPTIONS -- bash workload && rm -f a &&"
    " phost trace -i data --format json -o out",
};

// A workload is phost's child. It can wait until phost has opened a file, or stop phost so that a
// process is gone before phost hears of it.
const std::string prelude = R"sh(set -e
[ -n "$PHOST" ] || export PHOST=$PPID
opened() { until ls -l /proc/$PHOST/fd 2>/dev/null | grep -qF -- "$1"; do sleep 0.01; done; }
start() { mkfifo gate; "$@" <gate & exec 3>gate; }
finish() { exec 3>&-; wait $!; rm gate; }
unheard() {
  kill -STOP $PHOST
  while grep -L '^State:.T' /proc/$PHOST/task/*/status | grep -q .; do sleep 0.01; done
  eval "$1"
  kill -CONT $PHOST
}
export -f opened start finish unheard
)sh";

void run(const Scratch& scratch, const std::string& mode, const std::string& options,
         const std::string& workload) {
  scratch.write("workload", prelude + workload);
  scratch.output("OPTIONS='--call-graph dwarf " + options + "'; " + mode);
}

// For each call, the frames of subject.c's two functions. One without a name is "?".
std::string subject_frames(const Scratch& scratch) {
  return scratch.output(R"(jq -r 'select(.name == "getppid" and .comm != "bash") |
    [.stack[] | select(.object | test("libc") | not) | .symbol // "?"][:2] | join(" ")' out)");
}

size_t count_of(const Scratch& scratch, const std::string& frame_filter) {
  return std::stoul(
      scratch.output("jq -s '[.[].stack[]? | select(" + frame_filter + ")] | length' out"));
}

}  // namespace

TEST_CASE("a program keeps its names wherever its file is, and whatever becomes of it") {
  SKIP_UNLESS(geteuid() == 0, "tracing needs root");
  const Scratch scratch;
  const std::string build_id = GENERATE("sha1", "none");
  INFO(build_id);
  scratch.output("id=" + build_id + R"(
    cc="cc -O2 -g -Wl,--build-id=$id -D_GNU_SOURCE $SOURCE/tests/cli/names/programs/subject.c"
    $cc -o one && $cc -DOUTER=impostor -o two && mkdir private)");
  const std::string in_namespace = "unshare -m bash -ec 'mount -t tmpfs none private;";
  const std::pair<std::string, const char*> cases[] = {
      {"start ./a; opened $PWD/a; rm a; finish", "inner original\n"},
      {"start ./a; opened $PWD/a; cp two b; mv b a; finish; start ./a; opened $PWD/a; finish",
       "inner original\ninner impostor\n"},
      {"exec 4<a; rm a; start /proc/self/fd/4; opened $PWD/a; finish", "inner original\n"},
      {"start ./a memfd; opened memfd:subject; finish", "inner original\n"},
      // The same path holds another program outside the namespace.
      {"cp two private/a;" + in_namespace +
           "cp one private/a; start private/a; opened private/a; finish'",
       "inner original\n"},
      {in_namespace + "cp one private/a; opened /usr/bin/cp; unheard private/a; opened private/a'",
       "inner original\n"},
      // Too late to be opened: what took its place must not lend it names.
      {"unheard './a; sleep 0.05; cp two a'", "?\n"},
      {"unheard './a; sleep 0.05; rm a; cp two a'", "?\n"},
  };
  for (const char* mode : modes) {
    for (const auto& [workload, frames] : cases) {
      INFO(mode << "\n" << workload);
      scratch.output("rm -rf .debug a private/a; cp one a");
      run(scratch, mode, "-e getppid", workload);
      CHECK(subject_frames(scratch) == frames);
    }
  }
}

TEST_CASE("a recorded program without a build-id is not named from another build") {
  const Scratch scratch;
  scratch.output(
      R"(cc="cc -O2 -g -Wl,--build-id=none -D_GNU_SOURCE $SOURCE/tests/cli/names/programs/subject.c"
    $cc -o one && $cc -DOUTER=impostor -o two && $cc -O0 -o three && mkdir -p root/$PWD)");
  const auto replayed = [&](const std::string& before, const std::string& after,
                            const std::string& options = "") {
    scratch.output("rm -rf .debug a; " + before +
                   " && phost trace record -g -e getppid -o data ./a && " + after +
                   " && phost trace -i data --format json -o out " + options);
    return subject_frames(scratch);
  };
  CHECK(replayed("cp one a", "rm a; cp two a") == "inner original\n");
  CHECK(replayed("cp one a", "rm -r .debug a; cp one a") == "inner original\n");
  CHECK(replayed("cp one a", "phost inject -b -i data -o b; mv b data; cp two a") == "? ?\n");
  CHECK(replayed("strip one -o a", "cp one root/$PWD/a", "--symfs root") == "inner original\n");
  CHECK(replayed("strip one -o a", "cp three root/$PWD/a", "--symfs root") == "? ?\n");
}

TEST_CASE("Node's frames have names from a perf map or a jitdump, in a container too") {
  SKIP_UNLESS(geteuid() == 0, "tracing needs root");
  SKIP_UNLESS(have_program("node"), "Node is not installed");
  const Scratch scratch;
  scratch.write("app.js", "function signalSelf() { process.kill(process.pid, 0); }\nsignalSelf();");
  const std::string node = "node --interpreted-frames-native-stack ";
  // Its /tmp ends with it. Its standard input is the script, which that /tmp may hide.
  const std::string container =
      "unshare -mpf bash -ec 'mount -t tmpfs none /tmp; cd /tmp; exec setpriv --reuid 4242 ";
  const std::pair<const char*, std::string> cases[] = {
      {modes[0], container + node + "--perf-basic-prof' <app.js"},
      {modes[1], container + node + "--perf-basic-prof' <app.js"},
      {modes[1], container + node + "--perf-prof' <app.js"},
      {modes[1], node + "--perf-prof app.js"},
  };
  for (const auto& [mode, workload] : cases) {
    INFO(mode << "\n" << workload);
    run(scratch, mode, "-e kill", workload);
    CHECK(count_of(scratch, R"(.symbol // "" | test("signalSelf"))") == 1);
  }
}

TEST_CASE("Java's frames have names from the map that it writes at its end") {
  SKIP_UNLESS(geteuid() == 0, "tracing needs root");
  SKIP_UNLESS(have_program("javac"), "Java is not installed");
  const Scratch scratch;
  scratch.write("Spin.java", R"(class Spin {
    static long mix(long x) { for (int i = 0; i < 1000; ++i) { x = x * 31 + (x >> 7); } return x; }
    public static void main(String[] words) {
      long x = 1;
      for (int i = 0; i < 100000; ++i) { x = mix(x + i); }
      System.out.println(x);
    }
  })");
  scratch.output("javac -J-XX:TieredStopAtLevel=1 Spin.java");
  run(scratch,
      "phost record -e cpu-clock:u -F 999 -o data $OPTIONS -- bash workload &&"
      " phost script -i data --format json >out; status=$?; rm /tmp/perf-$(<pid).map; exit $status",
      "",
      "echo $$ >pid; exec java -Xbatch -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions"
      " -XX:+DumpPerfMapAtExit -XX:CompileCommand=dontinline,Spin::mix Spin");
  CHECK(count_of(scratch, R"(.symbol // "" | contains("Spin.mix"))") > 10);
}

TEST_CASE("kernel frames have the names that perf gives them") {
  SKIP_UNLESS(geteuid() == 0, "tracing needs root");
  const Scratch scratch;
  scratch.output(R"(phost record -e cpu-clock:k -F 2000 -g -o data -- \
      dd if=/dev/urandom of=/dev/null bs=4k count=10000 && phost script -i data --format json >out)");
  CHECK(count_of(scratch, R"(.symbol == "vfs_read" and .object == "[kernel.kallsyms]")") > 5);

  // Two names for one address are aliases, between which the tools may choose differently.
  const auto starts = [&](const std::string& tool) {
    return scratch.output(tool + R"( script -i data -F ip,sym | awk '
      NR == FNR { start[$3] = $1; next } $1 ~ /^ffff/ { print $1, start[$2] }' /proc/kallsyms -)");
  };
  SKIP_UNLESS(have_program("perf"), "perf is not installed");
  const std::vector<std::string> ours = lines_of(starts("phost"));
  CHECK(ours.size() > 20);
  CHECK(ours == lines_of(starts("perf")));
}
