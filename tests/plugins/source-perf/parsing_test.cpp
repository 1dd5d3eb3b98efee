#include <phost/draft/syscall_names.h>
#include <phost/emitter.h>
#include <unistd.h>

#include <map>
#include <random>

#include "parser.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost;
using namespace phost::test;

namespace {

using Facts = std::map<std::string, uint64_t>;

// By the names that `perf record -vv` gives them. It leaves out those that are zero.
Facts facts_of(const perf_event_attr& attr) {
  return {{"type", attr.type},
          {"config", attr.config},
          {"{ sample_period, sample_freq }", attr.sample_period},
          {"freq", attr.freq},
          {"exclude_user", attr.exclude_user},
          {"exclude_kernel", attr.exclude_kernel},
          {"exclude_hv", attr.exclude_hv},
          {"exclude_idle", attr.exclude_idle},
          {"exclude_host", attr.exclude_host},
          {"pinned", attr.pinned},
          {"exclusive", attr.exclusive},
          {"precise_ip", attr.precise_ip},
          {"bp_type", attr.bp_type},
          {"{ bp_addr, config1 }", attr.config1},
          {"{ bp_len, config2 }", attr.config2}};
}

// perf prints each attr before it tries to open it, so this works without the hardware too.
std::vector<Facts> facts_from_perf(const std::string& options) {
  const Outcome run = Scratch().run("perf record -vv -N -B --no-bpf-event -o /dev/null " + options +
                                    " ./no-such-program");
  std::vector<Facts> attrs;
  for (const std::string& line : lines_of(run.err)) {
    if (line == "perf_event_attr:") {
      attrs.push_back(facts_of({}));
    } else if (!attrs.empty() && line.starts_with("  ") && line.size() > 35) {
      const std::string key = line.substr(2, line.find_last_not_of(' ', 34) - 1);
      if (attrs.back().contains(key)) {
        attrs.back()[key] = std::stoull(line.substr(35), nullptr, 0);
      }
    }
  }
  return attrs;
}

// A sysfs of the test's own making, for as long as it lives.
struct FakeSysfs : Scratch {
  explicit FakeSysfs(const std::string& script) {
    output(
        "mkdir -p bus/event_source/devices; cd bus/event_source/devices\n"
        "put() { mkdir -p \"${1%/*}\"; echo \"$2\" >\"$1\"; }\n" +
        script);
    set_setting("perf.sysfs", path());
  }
  FakeSysfs(const FakeSysfs&) = delete;
  ~FakeSysfs() { set_setting("perf.sysfs", "/sys"); }
};

constexpr const char* one_core = R"(
  put cpu/type 4
  put cpu/format/event config:0-7,32-35
  put cpu/format/umask config:8-15
  put cpu/format/edge config:18
  put cpu/format/ldlat config1:0-15
  put cpu/format/far config2:60-63
  put cpu/events/mem-loads event=0xcd,umask=0x1,ldlat=3
  put cpu/events/mem-loads.unit loads
  put cpu/events/partial 'event=0x10,umask=?'
  for box in 0 1; do
    put imc_$box/type 1$box
    put imc_$box/cpumask 0
    put imc_$box/format/event config:0-7
    put imc_$box/events/cas_count event=4
  done)";

}  // namespace

TEST_CASE("events get the attrs that perf gives them") {
  SKIP_UNLESS(have_program("perf") && geteuid() == 0, "needs perf, and root");
  const char* text = GENERATE(
      "task-clock", "cpu-clock:u", "faults:k", "minor-faults/period=7/uI", "cs/freq=99/",
      "migrations:D", "cycles:ppp", "instructions:Gh", "branch-misses:e", "L1-dcache-load-misses",
      "LLC-stores", "dTLB-prefetch-misses", "branch-loads", "r1a8:u", "mem:0x1000", "mem:4096:x",
      "mem:0x2000/8:w:u", "software/config=2,config1=5/", "{task-clock,faults:k}:u",
      "{task-clock,cs}:S", "major-faults,alignment-faults/period=0x10/");
  CAPTURE(text);
  Parser parser;
  const Types types = parser.parse(text);
  const std::vector<Facts> expected = facts_from_perf(std::string("-e '") + text + "'");
  REQUIRE(expected.size() >= types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    CHECK(facts_of(attr_of(types[i])) == expected[i]);
  }
}

TEST_CASE("terms and modifiers that are not attrs reach the type") {
  Parser parser;
  const Types types = parser.parse(
      " task-clock/call-graph=dwarf, max-stack=3,stack-size=4096,name='a,b/c'/:H , g{cs,faults}",
      {.period = 5});
  REQUIRE(types.size() == 3);
  CHECK(types[0]->name == std::string("a,b/c"));
  CHECK(types[0]->call_graph == std::string("dwarf"));
  CHECK(types[0]->max_stack == 3);
  CHECK(types[0]->stack_bytes == 4096);
  CHECK(types[0]->leader == nullptr);
  CHECK(types[1]->call_graph == nullptr);
  CHECK(types[2]->leader == types[1]);
  CHECK(attr_of(types[0]).exclude_guest == 1);
  CHECK(attr_of(types[1]).exclude_guest == 0);
  CHECK(attr_of(types[1]).sample_period == 5);
  CHECK(attr_of(types[1]).freq == 0);
  CHECK(attr_of(parser.parse("cycles", {.branch_filter = "any_call,u"})[0]).branch_sample_type ==
        (PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_USER));
}

TEST_CASE("PMU terms and aliases come from sysfs") {
  const FakeSysfs sysfs(one_core);
  Parser parser;
  struct Case {
    const char* text;
    uint64_t config, config1, config2;
  };
  for (const Case& each : {Case{"cpu/event=0x3c,umask=2/", 0x23c, 0, 0},
                           {"cpu/event=0xabc,edge/u", 0xa000400bc, 0, 0},
                           {"cpu/config=10,far=9/", 10, 0, 0x9000000000000000},
                           {"cpu/r1a8/", 0x1a8, 0, 0},
                           {"cpu/mem-loads/", 0x1cd, 3, 0},
                           {"cpu/ldlat=30,mem-loads,period=9/pp", 0x1cd, 30, 0},
                           {"cpu/event=mem-loads/", 0x1cd, 3, 0},
                           {"MEM-LOADS:u", 0x1cd, 3, 0},
                           {"partial/umask=7/", 0x710, 0, 0}}) {
    CAPTURE(each.text);
    const perf_event_attr attr = attr_of(parser.parse(each.text).at(0));
    CHECK(attr.type == 4);
    CHECK(attr.config == each.config);
    CHECK(attr.config1 == each.config1);
    CHECK(attr.config2 == each.config2);
  }
  const Types boxes = parser.parse("cas_count");
  REQUIRE(boxes.size() == 2);
  CHECK(boxes[1]->name == std::string("imc_1/cas_count/"));
  CHECK(attr_of(boxes[1]).type == 11);
}

TEST_CASE("a hardware event is counted on each kind of core") {
  const FakeSysfs sysfs(
      "put cpu_core/type 4; put cpu_core/cpus 0-3; put cpu_atom/type 9; put cpu_atom/cpus 4-7");
  Parser parser;
  const Types types = parser.parse("{cycles,instructions},task-clock");
  REQUIRE(types.size() == 5);
  CHECK(attr_of(types[1]).config == (uint64_t{9} << 32 | PERF_COUNT_HW_INSTRUCTIONS));
  CHECK(attr_of(types[2]).config == (uint64_t{4} << 32 | PERF_COUNT_HW_CPU_CYCLES));
  CHECK(types[2]->name == std::string("cpu_core/cycles/"));
  CHECK(types[3]->leader == types[2]);
}

TEST_CASE("a kernel probe goes through the kprobe PMU") {
  SKIP_UNLESS(geteuid() == 0, "needs root, to read kallsyms");
  const FakeSysfs sysfs("put kprobe/type 6; put kprobe/format/retprobe config:0");
  Parser parser;
  const Types types = parser.parse("probe:vfs_read+4,probe:vfs_read%return:k");
  CHECK(types.at(0)->kind == PHOST_TYPE_PROBE);
  CHECK(attr_of(types.at(0)).type == 6);
  CHECK(attr_of(types.at(0)).config == 0);
  CHECK(attr_of(types.at(1)).config == 1);
}

TEST_CASE("bad events are refused with the cause") {
  const FakeSysfs sysfs(one_core);
  Parser parser;
  const std::pair<const char*, const char*> cases[] = {
      {"", "name is missing"},
      {"cs,", "name is missing"},
      {"cycle", "no such event"},
      {"gpu/event=1/", "no such event or PMU"},
      {"cs:z", "'z' is not a modifier"},
      {"cycles:pppp", "highest precision"},
      {"{cs,faults", "no closing '}'"},
      {"cs}", "unexpected '}'"},
      {"cs/period=1", "no closing '/'"},
      {"cs/period=x/", "needs a number"},
      {"cs/period=0/", "must be from 1"},
      {"cs/umask=1/", "'umask' is not a term"},
      {"cs/name/", "needs a value"},
      {"cs/branch_type=all/", "not a branch filter"},
      {"cpu/umask=256/", "at most 255"},
      {"cpu/nothing/", "no term or event 'nothing'"},
      {"cpu/mem-loads.unit/", "no term or event"},
      {"cpu/partial/", "value for the term 'umask'"},
      {"mem:main", "must be numbers"},
      {"mem:8:wq", "no kind of access"},
      {"probe:anything", "no kprobes"}};
  for (const auto& each : cases) {
    CAPTURE(each.first);
    CHECK_THROWS_WITH(parser.parse(each.first), Catch::Contains(each.second));
  }
  CHECK_THROWS_WITH(parser.parse("cs", {.filter = "a == 1"}),
                    Catch::Contains("needs a tracepoint"));
}

TEST_CASE("any text is either events or a clear error") {
  const FakeSysfs sysfs(one_core);
  const char* pieces[] = {"cs", "cpu", "mem:", "probe:", "r1", "{", "}", "/",      ",",     ":",
                          "u",  "S",   "=",    "'",      "8",  " ", "-", "period", "event", "LLC"};
  std::mt19937 random(1);
  Parser parser;
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (auto length = 1 + random() % 7; length > 0; --length) {
      text += pieces[random() % std::size(pieces)];
    }
    CAPTURE(text);
    try {
      accepted += parser.parse(text.c_str()).empty() ? 0 : 1;
    } catch (const Error& error) {
      REQUIRE(error.status() != PHOST_FAILED);
    }
  }
  CHECK(accepted > 50);
}

TEST_CASE("tracepoints are found by glob, with their formats") {
  Parser parser;
  SKIP_UNLESS(parser.has("sched:sched_switch"), "cannot read tracefs");
  const Types types = parser.parse("sch*:sched_process_ex[ei]?/max-stack=2/");
  REQUIRE(types.size() == 2);
  CHECK(types[0]->name == std::string("sched:sched_process_exec"));
  CHECK(types[1]->name == std::string("sched:sched_process_exit"));
  CHECK(types[1]->max_stack == 2);
  CHECK(attr_of(types[1]).sample_period == 1);
  CHECK_THAT(
      std::string(reinterpret_cast<const char*>(types[1]->format.data), types[1]->format.size),
      Catch::Contains("ID: " + std::to_string(attr_of(types[1]).config) + "\n"));
  CHECK(parser.parse("*:*").size() > 100);
  CHECK_THROWS_WITH(parser.parse("sched:nothing"), Catch::Contains("no such tracepoint"));
}

TEST_CASE("a syscall's arguments are named by its tracepoint") {
  SKIP_UNLESS(Parser().has("syscalls:sys_enter_openat"), "cannot read syscall tracepoints");
  const auto& names = require<phost_syscall_names>(host(), PHOST_SYSCALL_NAMES_ID);
  const phost_syscall_signature* openat = names.by_name("openat");
  REQUIRE(openat != nullptr);
  CHECK(openat->argument_count == 4);
  CHECK(openat->argument_names[1] == std::string("filename"));
  CHECK(openat->argument_styles[0] == PHOST_SIGNED);
  CHECK(openat->argument_styles[1] == PHOST_POINTER);
  CHECK(names.by_name("nothing") == nullptr);
}
