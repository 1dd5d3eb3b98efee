#include "recordings.hpp"

using namespace phost::test;
using Catch::Contains;

namespace {

// perf's versions differ in their padding.
const std::string squeezed = R"(sed -E 's/ +/ /g; s/^ //; s/ $//')";
// They also differ in what a stack's addresses are relative to, and in their choice among aliases.
const std::string own_frames = R"(grep -v libc.so | sed -E 's/^\t *[0-9a-f]+ /\t/' | )" + squeezed;

}  // namespace

TEST_CASE("script prints what perf prints") {
  NEED_RECORDINGS();
  for (const std::string options :
       {"-F -addr", "-F +pid,-addr --ns", "-F tid,time,ip,sym", "-F sw:-cpu,-period,-addr",
        "-F comm,event,addr", "-F ip,sym,dso -S touch,right"}) {
    check_like_perf(scratch, "script -i flat.data --dsos $PWD/faults " + options, squeezed);
  }
  check_like_perf(scratch, "script -i flat.data -F time --reltime", squeezed);
  check_like_perf(scratch, "script -i flat.data -F time --deltatime", squeezed);
  check_like_perf(scratch, "script -i fp.data --no-inline -S touch", own_frames);
  check_like_perf(scratch, "script -i fp.data --no-inline -S touch --max-stack 2", own_frames);
  check_like_perf(scratch, "script -i fp.data -G -S touch", squeezed);
  check_like_perf(scratch, "script -i random.data --no-inline -c child -S north,east", own_frames);
}

TEST_CASE("script filters by thread and time as perf does") {
  NEED_RECORDINGS();
  const auto last =
      lines_of(scratch.output("perf script -i random.data -G -c child -F tid | tr -d ' '")).back();
  const auto times =
      lines_of(scratch.output("perf script -i random.data -G -F time --ns | tr -d ' :'"));
  const std::string script = "script -i random.data -G -F tid,time --ns ";
  for (const std::string& filter :
       {"--tid " + last, "--pid 1," + last, "--time " + times[100] + "," + times[200],
        "--time ," + times[10], "--time '" + times[5] + "," + times[9] + " " + times[900] + ",'"}) {
    check_like_perf(scratch, script + filter, squeezed);
  }
}

TEST_CASE("inlined frames have their own lines") {
  NEED_RECORDINGS();
  const std::string file = GENERATE("fp.data", "dwarf.data");
  const auto line_of = [&](const std::string& function) {
    return "  faults.c:" +
           lines_of(
               scratch.output("grep -n 'line of " + function +
                              " ' \"$SOURCE/tests/cli/views/programs/faults.c\" | cut -d: -f1"))[0];
  };
  const auto lines =
      lines_of(scratch.output("phost script -i " + file + " -S touch --fields +srcline"));
  REQUIRE(lines.size() > 8);
  CHECK_THAT(lines[0], Catch::Matches(R"(faults +\d+ +\d+\.\d{6}: +1 page-faults:u: )"));
  CHECK_THAT(lines[1], Catch::Matches(R"(\t +[0-9a-f]+ store\+0x[0-9a-f]+)"));
  CHECK(lines[2] == line_of("store") + " (inlined)");
  CHECK(lines[4] == line_of("store_many") + " (inlined)");
  CHECK_THAT(lines[5], Catch::Matches(R"(\t +[0-9a-f]+ touch\+0x[0-9a-f]+ \(/.*/faults\))"));
  CHECK(lines[6] == line_of("touch"));
  CHECK_THAT(lines[7], Contains(" left+0x"));
  CHECK(scratch.output("phost script -i " + file +
                       " -S touch | grep -c ' store+0x[0-9a-f]* (inlined)$'") == "703\n");
}

TEST_CASE("the same code has each process's own addresses") {
  NEED_RECORDINGS();
  scratch.output(
      "perf record -q -N --no-bpf-event -c 1 -e page-faults:u -g -o two.data sh -c './faults; "
      "./faults'");
  CHECK(scratch.output(
            R"(phost script -i two.data -S touch -F ip | awk 'NF { print "0x" $1 }' | cksum)") ==
        scratch.output(
            "phost script -i two.data -S touch --format json | jq -r '.stack[].address' | cksum"));
}

TEST_CASE("--symfs supplies a program that is gone") {
  NEED_RECORDINGS();
  scratch.output(
      R"(cp faults gone && perf record -q -N --no-bpf-event -c 1 -e page-faults:u -o gone.data ./gone &&
                    mkdir -p "root/$PWD" && mv gone "root/$PWD")");
  CHECK_THAT(scratch.output("phost script -i gone.data -d gone -F ip,sym"),
             Contains("[unknown]") && !Contains("touch"));
  CHECK(scratch.output("phost script -i gone.data --symfs root | grep -c ' touch+0x'") == "703\n");
}

TEST_CASE("script writes JSON") {
  NEED_RECORDINGS();
  CHECK(scratch.output(R"(phost script -i dwarf.data -S touch --format json --header | jq -sc '
          length, (.[0] | keys, [.type, .comm, .name, .period, .stack_end],
          [.stack[:5][] | [.symbol, .inlined, (.file | endswith("/faults.c")), .line > 0]])')") ==
        R"(703
["args","comm","data_address","name","period","pid","stack","stack_end","tid","time_ns","type"]
["event","faults","page-faults:u",1,"complete"]
[["store",true,true,true],["store_many",true,true,true],["touch",false,true,true],)"
        R"(["left",false,true,true],["main",false,true,true]]
)");
}

TEST_CASE("script prints tracepoints as perf does") {
  const Scratch scratch;
  SKIP_UNLESS(scratch.run("unshare -m perf record -q -N --no-bpf-event -e 'sched:sched_process_*'"
                          " -e signal:signal_generate sh -c '/bin/true; /bin/true'")
                      .status == 0,
              "perf cannot record tracepoints here");
  check_like_perf(scratch, "script", squeezed);
  check_like_perf(scratch, "script -F trace:event,trace", "cat");
}

TEST_CASE("script shows tracepoints and branches of other machines") {
  SKIP_UNLESS(!public_recordings().empty() && have_program("perf"),
              "no public recordings or no perf");
  const Scratch scratch;
  const std::string tracepoints = "script -i " + public_recordings() + "ms-tracepoints.data";
  CHECK_THAT(scratch.output("phost " + tracepoints + " | " + squeezed),
             Catch::StartsWith("perf 2002 [000] 12782.555136: sched:sched_switch: prev_comm=perf "
                               "prev_pid=2384 prev_prio=120 prev_state=D ==> next_comm=migration/0 "
                               "next_pid=17 next_prio=0\nswapper 0 [000] "));
  CHECK(scratch.output(
            "phost " + tracepoints +
            " -e sched:sched_switch --format json | jq -sc '.[0] | [.cpu, .args.next_comm]'") ==
        "[0,\"migration/0\"]\n");
  for (const std::string file :
       {"quipper-branch-4.14.data", "quipper-raw_callgraph_branch-3.4.data"}) {
    check_like_perf(scratch, "script -f -F ip,brstack -i " + public_recordings() + file,
                    R"(grep -oE '0x[0-9a-f]+/0x[0-9a-f]+/./././[0-9]+')");
  }
  CHECK_THAT(scratch.output("phost script -F brstackoff,dso -i " + public_recordings() +
                            "quipper-branch-4.14.data"),
             Contains("([kernel.kallsyms])/0x") && Contains("ld-2.23.so)/0x"));
}

TEST_CASE("a thread's name cannot act on the terminal or start a line") {
  NEED_RECORDINGS();
  scratch.output(
      R"(perf record -q -N --no-bpf-event -c 1 -e page-faults:u -g -o odd.data ./faults $'\e[2J\n<b>;"\xff')");
  for (const std::string command : {"script", "report", "data convert --to folded"}) {
    CHECK_THAT(
        scratch.output("phost " + command + " -i odd.data"),
        Contains("x1b[2J\\") && !Contains("\x1b") && !Contains("\xff") && !Contains("\n<b>"));
  }
}

TEST_CASE("mistakes are explained") {
  NEED_RECORDINGS();
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"script -i fp.data -F ip,+sym", "every field has a + or a -"},
      {"script -i fp.data -F nonsense", "srcline"},
      {"script -i fp.data -F +brstack", "record with -b"},
      {"script -i fp.data -F cpu", "no processor numbers"},
      {"script -i fp.data --time 5,4", "stops before it starts"},
      {"script -i fp.data --time 10%/1", "in seconds"},
      {"script -i fp.data -e cycles", "no event 'cycles'"},
      {"script -i absent.data", "absent.data"},
      {"script -i fp.data > /dev/full", "No space left"},
      {"report -i fp.data --sort colour", "choose from comm"},
      {"report -i fp.data -g sideways", "caller|callee"},
      {"report -i fp.data --sort symbol_from", "no branch records"},
      {"data convert -i fp.data", "flamegraph, folded, pprof, timeline"},
      {"data convert -i fp.data --to gif", "export-folded"},
      {"data convert -i fp.data --to folded -o ./fp.data", "the recording itself"},
      {"data convert -i random.data --to timeline -o /dev/full", "No space left"},
  }));
  const Outcome outcome = scratch.run("phost " + arguments);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Contains(message));
}

TEST_CASE("script shows tasks, mappings and switches as perf does") {
  NEED_RECORDINGS();
  scratch.output(
      "perf record -q -N --no-bpf-event --switch-events -e page-faults:u -o side.data ./faults "
      "child");
  // perf gives what it made up at the start no thread, and phost shows a build-id that it knows.
  const std::string records =
      R"(grep PERF_RECORD | grep -v ' 0.000000:' | sed -E 's/(@ \w+) [^]]*/\1/' | )" + squeezed;
  for (const std::string kind : {"task", "mmap", "switch"}) {
    check_like_perf(scratch, "script -i side.data -F tid,time --show-" + kind + "-events", records);
  }
  CHECK_THAT(scratch.run("phost script -i side.data --format json --show-task-events").err,
             Contains("JSON holds samples and losses only"));
}

TEST_CASE("names stay mangled on request, and samples without one can be hidden") {
  NEED_RECORDINGS();
  scratch.output(R"sh(
    echo 'namespace a { char pages[1 << 20]; void b(int n) { while (n--) pages[n << 16] = 1; } }
          int main() { a::b(10); }' | g++ -x c++ - -Wl,--build-id=none -o mangled
    strip -o nameless mangled
    phost record -q -e page-faults:u -c 1 -o names.data sh -c './mangled; ./nameless')sh");
  const auto names = [&](const std::string& options) {
    return scratch.output("phost script -i names.data -F ip,sym " + options +
                          " | awk '{ print $2 }' | sort -u");
  };
  CHECK(names("--symbol-filter a::b") == "a::b\n");
  CHECK(names("--no-demangle --symbol-filter 1a1b") == "_ZN1a1bEi\n");
  CHECK_THAT(names("--dsos nameless"), Contains("[unknown]"));
  CHECK_THAT(names("-U"), Contains("a::b") && !Contains("[unknown]"));
}
