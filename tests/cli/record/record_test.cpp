#include <unistd.h>

#include <filesystem>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost::test;
using Catch::Contains;

namespace {

constexpr const char* source = "\"$SOURCE\"/tests/cli/record/programs/profiled.c";

// A folder with ./profiled, which has no frame pointers, and ./profiled-fp, which has.
struct Workshop : Scratch {
  Workshop() {
    static const Scratch built;
    static const std::string done =
        built.output(std::string("gcc -O2 -g -o profiled ") + source +
                     " && gcc -O2 -g -fno-omit-frame-pointer -o profiled-fp " + source);
    output("cp " + built.path() + "/profiled* .");
  }

  [[nodiscard]] long number(const std::string& script) const { return std::stol(output(script)); }

  // The result of a jq filter over the array of perf.data's samples.
  [[nodiscard]] std::string query(const std::string& filter) const {
    return output(
        "phost script -i perf.data --format json | jq -js 'map(select(.type == \"event\")) | " +
        filter + "'");
  }
  [[nodiscard]] long count(const std::string& condition) const {
    return std::stol(query("map(select(" + condition + ")) | length"));
  }
};

std::string frames_named(const std::string& symbol) {
  return "([.stack[]? | select(.symbol == \"" + symbol + "\")] | length)";
}

bool is_root() { return geteuid() == 0; }

}  // namespace

TEST_CASE("inlined frames have their files and lines") {
  const std::string mode = GENERATE("fp", "dwarf");
  const Workshop shop;
  const std::string text = shop.output("phost record --call-graph " + mode +
                                       " -e task-clock:u -o F -- ./profiled-fp spin 100\n"
                                       "phost script -i F --fields +srcline | sed -E "
                                       "'s/^\\s*([0-9a-f]+ )?//; s/\\+0x.*//; s/ \\(.*\\/.*//'");
  const auto line = [&](const std::string& function) {
    return "profiled.c:" + std::to_string(shop.number("grep -n 'in " + function + " ' " + source +
                                                      " | cut -d: -f1"));
  };
  CHECK_THAT(text, Contains("leaf\n" + line("leaf") + " (inlined)\nmiddle\n" + line("middle") +
                            " (inlined)\nparent\n" + line("parent") + "\ndescend\n"));
}

TEST_CASE("-g gives whole stacks without frame pointers, in a small file") {
  const std::string options = GENERATE("", "--plugin source-perf", "-z");
  CAPTURE(options);
  const Workshop shop;
  shop.output("phost record -g " + options + " -e task-clock:u ./profiled deep 150");
  const long in_parent = shop.count(frames_named("parent") + " == 1");
  REQUIRE(in_parent > 50);
  CHECK(shop.count(frames_named("descend") + " == 40 and " + frames_named("parent") +
                   " == 1 and .stack_end == \"complete\"") == in_parent);
  CHECK(shop.number("stat -c %s perf.data") < in_parent * 800 + 50'000);
}

TEST_CASE("raw stacks are unwound when they are read, and lie in perf's own fields") {
  const Workshop shop;
  shop.output("phost record --raw-stacks -F 500 -e task-clock:u ./profiled spin 100");
  CHECK(shop.count(frames_named("main") + " == 1 and .stack_end == \"complete\"") > 10);
  SKIP_UNLESS(have_program("perf"), "needs perf");
  CHECK_THAT(shop.output("perf evlist -v -i perf.data"), Contains("STACK_USER"));
  CHECK_THAT(shop.output("perf script -i perf.data -D"), Contains("ustack: size"));
}

TEST_CASE("the closing line counts what perf reads from the file") {
  SKIP_UNLESS(have_program("perf"), "needs perf");
  const Workshop shop;
  const Outcome run = shop.run("phost record -o perf.data sh -c './profiled spin 50; exit 7'");
  CHECK(run.status == 7);
  const long samples = shop.number("perf script -i perf.data -F tid | wc -l");
  CHECK(samples > 10);
  CHECK_THAT(run.err, Contains("MB perf.data (" + std::to_string(samples) + " samples) ]"));
  CHECK_THAT(shop.output("perf report -i perf.data --stdio"), Contains("[.] parent"));
}

TEST_CASE("a recording is private, and the one before it is kept") {
  const Workshop shop;
  CHECK(shop.output("phost record -q true && cp perf.data first && phost record -q true 2>&1\n"
                    "phost record -e nonsense true || cmp first perf.data.old\n"
                    "stat -c %a perf.data") == "600\n");
}

TEST_CASE("a pipe carries the recording and none of the workload's output") {
  const std::string options = GENERATE("-o -", "");
  const Workshop shop;
  CHECK_THAT(shop.output("phost record " + options +
                         " sh -c 'echo noise; ./profiled spin 50' | phost report -i - --stdio"),
             Contains("parent"));
}

TEST_CASE("-c takes every Nth event, and -d its address") {
  const Workshop shop;
  const auto faults = [&](const std::string& period) {
    shop.output("phost record -d -e faults:u -c " + period + " ./profiled deep 1");
    return shop.count("true");
  };
  const long all = faults("1");
  CHECK(faults("10") * 5 < all);
  CHECK(shop.number("phost script -i perf.data -F addr | sort -u | wc -l") > 1);
}

TEST_CASE("-i leaves out child processes") {
  const Workshop shop;
  shop.output("phost record -i -e faults:u -c 1 sh -c './profiled spin 0; true'");
  CHECK(shop.query("map(.comm) | unique | join(\" \")") == "sh");
}

TEST_CASE("a tracepoint is recorded through its filter") {
  SKIP_UNLESS(is_root(), "needs root");
  const Workshop shop;
  shop.output(
      "phost record -e sched:sched_process_exec --filter 'filename ~ \"*-fp\"' "
      "sh -c './profiled spin 0; ./profiled-fp spin 0'");
  CHECK(shop.query("map(.args.filename) | join(\" \")") == "./profiled-fp");
}

TEST_CASE("tracefs need not be mounted, and stays so") {
  const Scratch scratch;
  SKIP_UNLESS(is_root() && scratch.run("unshare --mount true").status == 0, "needs root");
  scratch.write("inside",
                "umount --all --lazy --types tracefs,debugfs\n"
                "phost record -e sched:sched_process_exec cat /proc/self/mounts >mounts\n");
  CHECK_THAT(scratch.output("unshare --mount sh inside && phost script -i perf.data"),
             Contains("filename="));
  CHECK_THAT(scratch.read("mounts"), Contains("proc") && !Contains("tracefs"));
}

TEST_CASE("a probe needs no earlier command") {
  SKIP_UNLESS(is_root() && std::filesystem::exists("/sys/bus/event_source/devices/uprobe"),
              "needs root and uprobes");
  const std::string options = GENERATE("", "--plugin source-perf");
  const Workshop shop;
  shop.output("phost record -g " + options + " -e probe_profiled:descend ./profiled deep 0");
  CHECK(shop.query("map(" + frames_named("descend") + ") == [range(1; 41)]") == "true");
}

TEST_CASE("--off-cpu weighs a wait by its length") {
  SKIP_UNLESS(is_root(), "needs root");
  const std::string options = GENERATE("", "--plugin source-perf", "--all-user");
  CAPTURE(options);
  const Workshop shop;
  shop.output("phost record --off-cpu " + options + " sh -c './profiled wait 200; true'");
  const std::string waits =
      "map(select(.name == \"offcpu-time\" and " + frames_named("long_wait") + " == 1))";
  CHECK(shop.query(waits + " | length") == "1");
  CHECK(std::stol(shop.query(waits + " | .[0].period")) > 100'000'000);
}

TEST_CASE("-p records a running process, and a wait that outlasts the run") {
  SKIP_UNLESS(is_root(), "needs root");
  const Workshop shop;
  shop.output(R"(
    mkfifo gate
    sh -c 'read line <gate; ./profiled spin 50; touch spun; exec ./profiled wait 100000' &
    pid=$!
    trap 'kill $pid' EXIT
    phost record --off-cpu -p $pid sh -c "
      echo >gate
      until [ -e spun ] && grep -q nanosleep /proc/$pid/wchan; do sleep 0.05; done"
  )");
  CHECK(shop.count(frames_named("parent") + " == 1") > 10);
  CHECK(shop.count(frames_named("long_wait") + " == 1 and .name == \"offcpu-time\"") == 1);
}

TEST_CASE("a killed run leaves a recording that can be read") {
  const Workshop shop;
  shop.output(R"sh(
    phost record -g sh -c 'echo $$ >pid; exec ./profiled spin 100000' &
    recorder=$!
    until [ -s perf.data ] && [ "$(stat -c %s perf.data)" -gt 20000 ]; do sleep 0.05; done
    kill -9 $recorder
    kill "$(cat pid)" || true)sh");
  const Outcome read = shop.run("phost script -i perf.data");
  CHECK_THAT(read.out, Contains(" parent+0x"));
  CHECK_THAT(read.err, Contains("not finished"));
}

TEST_CASE("an ordinary user gets whole stacks, within a small limit on locked memory") {
  SKIP_UNLESS(is_root() && Scratch().output("cat /proc/sys/kernel/perf_event_paranoid") == "2\n",
              "needs root, and perf_event_paranoid at its default of 2");
  const Workshop shop;
  const std::string as_user = "setpriv --reuid 65534 --regid 65534 --clear-groups bin/phost ";
  shop.output("cp -r " + build_path("bin") + " " + build_path("lib") + " .; chmod 777 .");
  shop.output("ulimit -l 1024; " + as_user +
              "record -g -F 200 ./profiled deep 300; chown 0 perf.data");
  CHECK(shop.count(frames_named("descend") + " == 40 and .stack_end == \"complete\" and " +
                   "(.name | endswith(\":u\"))") > 0);
  CHECK_THAT(shop.run(as_user + "record -e task-clock:k true").err,
             Contains("lower kernel.perf_event_paranoid from 2 to 1"));
}

TEST_CASE("a machine without LBR says so and names the alternative") {
  const Scratch scratch;
  SKIP_UNLESS(scratch.run("ls /sys/bus/event_source/devices/*/caps/branches").status != 0,
              "this machine has LBR");
  const std::string options = GENERATE("--call-graph lbr", "-b", "-j any_call,u");
  const Outcome run = scratch.run("phost record " + options + " touch ran");
  CHECK(run.status == 1);
  CHECK_THAT(run.err, Contains("LBR") && Contains("--call-graph dwarf"));
  CHECK(scratch.output("ls").empty());
}

TEST_CASE("wrong options are refused with the cause") {
  const Scratch scratch;
  const std::pair<std::string, std::string> cases[] = {
      {"-F 99 -c 5 true", "both set the rate"},
      {"-F 0 true", "1 or more"},
      {"-e cycle true", "no such event"},
      {"--filter a==1 true", "no event before it"},
      {"-j sideways true", "not a branch filter"},
      {"--call-graph guess true", "no 'guess' unwinding"},
      {"-z23 true", "22"},
      {"-o missing/file true", "missing/file"},
      {"-o - true >/dev/full", "No space left"}};
  for (const auto& each : cases) {
    CAPTURE(each.first);
    const Outcome run = scratch.run("phost record " + each.first);
    CHECK(run.status == 1);
    CHECK_THAT(run.err, Contains(each.second));
  }
  CHECK(scratch.run("phost record ./absent").status == 127);
}

TEST_CASE("perf's options for the file and the cache") {
  const Workshop shop;
  const std::string record = "phost record -q -e task-clock:u -RTP -k mono ";
  CHECK(shop.output(record + "-N ./profiled spin 20; ls -A | grep -cx .debug || true") == "0\n");
  CHECK(shop.output(record + "./profiled spin 20; ls -A | grep -cx .debug") == "1\n");
  CHECK(shop.output(record + "--dry-run -o dry touch ran; ls | grep -cx 'dry\\|ran' || true") ==
        "0\n");
  CHECK(shop.run(record + "--dry-run -e nonsense true").status != 0);
  CHECK_THAT(shop.output(record + "--timestamp-filename -o dated true; echo dated*"),
             Catch::Matches("dated\\.20[0-9]{14}\n"));
  CHECK_THAT(shop.run(record + "-k realtime true").err, Contains("mono"));

  // The workload would run for an hour.
  shop.output(record + "--max-size 16K ./profiled spin 3600000");
  CHECK(shop.number("stat -c %s perf.data") >= 16 << 10);
  CHECK(shop.count("true") > 100);
}

TEST_CASE("--all-user leaves the kernel out of events that do not choose") {
  SKIP_UNLESS(is_root(), "only root may sample the kernel");
  const Workshop shop;
  CHECK(shop.output("phost record -q --all-user -e task-clock,faults:k true && phost evlist -v | "
                    "grep -o 'exclude_\\(user\\|kernel\\)'") == "exclude_kernel\nexclude_user\n");
}
