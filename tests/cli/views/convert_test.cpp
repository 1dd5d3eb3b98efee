#include "recordings.hpp"
#include "support/perfetto.hpp"

using namespace phost::test;
using Catch::Contains;

TEST_CASE("folded stacks are those that script prints") {
  NEED_RECORDINGS();
  // Reads script's text as flame-graph scripts do: a header in the first column, then indented
  // frames of an address, a name with an offset and an object in parentheses, then an empty line.
  scratch.write("fold.awk", R"(
    /^[^ \t]/ { comm = $1; period = $(NF - 1); stack = ""; next }
    /^\t *[0-9a-f]+ .+ \([^ ]*\)$/ { sub(/\+0x[0-9a-f]+$/, "", $2); stack = ";" $2 stack; next }
    /^$/ { sums[comm stack] += period; next }
    { print "unreadable:", $0 }
    END { for (line in sums) print line, sums[line] })");
  const std::string input = " -i random.data -S north,south,east";
  const std::string folded = scratch.output("phost data convert --to folded" + input + " | sort");
  CHECK(lines_of(folded).size() > 100);
  CHECK(folded == scratch.output("phost script" + input + " | awk -f fold.awk | sort"));
}

TEST_CASE("a recording goes through pprof with its lines and build-id") {
  NEED_RECORDINGS();
  SKIP_UNLESS(have_program("go"), "go is not installed");
  CHECK_THAT(scratch.output("phost data convert -i dwarf.data --to pprof -o p.pb.gz && go tool "
                            "pprof -top -lines p.pb.gz"),
             Contains("File: faults\nBuild ID: " +
                      scratch.output("readelf -n faults | awk '/Build ID/ { print $3 }'")) &&
                 Catch::Matches(R"([^]* 953 .* store /.*/faults.c:15 \(inline\)[^]*)"));
  CHECK(scratch.output("stat -c %a p.pb.gz") == "600\n");
}

TEST_CASE("clock samples become a flame chart") {
  NEED_RECORDINGS();
  NEED_PERFETTO();
  scratch.output(R"(
    perf record -q -N --no-bpf-event -e task-clock:u -c 200000 -o clock.data awk 'BEGIN { for (; i < 1e6; i++); }' &&
    phost data convert --plugin export-timeline -i clock.data >clock.pftrace)");
  // A slice that never ends has a duration of -1.
  CHECK(ask_perfetto(scratch, "clock.pftrace", R"(
    select distinct printf('%s %d', replace(track.name, tid, 'TID'), dur >= 0)
    from slice join thread_track track on track.id = track_id join thread using (utid))") ==
        "awk TID: task-clock:u 1\n");
}

TEST_CASE("recorded syscalls become slices with their durations") {
  NEED_PERFETTO();
  const Scratch scratch;
  SKIP_UNLESS(scratch.run("unshare -m perf record -q -N --no-bpf-event -e "
                          "raw_syscalls:sys_enter,raw_syscalls:sys_exit"
                          " -o calls.data sleep 0.05")
                      .status == 0,
              "perf cannot record syscalls here");
  scratch.output("phost data convert -i calls.data --to timeline -o calls.pftrace");
  CHECK(ask_perfetto(scratch, "calls.pftrace", R"(
    select printf('%s %d %s', name, dur >= 50e6, substr(extract_arg(arg_set_id, 'debug.details'), -3))
    from slice where name in ('clock_nanosleep', 'exit_group') order by ts)") ==
        "clock_nanosleep 1 = 0\nexit_group 0 = ?\n");
}

TEST_CASE("on a terminal the export goes to a file, and slow work shows progress") {
  NEED_RECORDINGS();
  CHECK_THAT(
      scratch.output("script -qec 'phost data convert -i fp.data --to flamegraph' /dev/null"),
      Contains("events to fp.html"));
  CHECK_THAT(scratch.read("fp.html"),
             Contains(R"("title":"fp.data")") && Contains(R"(["store_many",)"));
  // The pause begins once phost has opened its output, and so has started its clock.
  scratch.write("slow.sh", R"(
    perf record -q --no-bpf-event -c 1 -e page-faults:u -o - ./faults > pipe.data
    rm -f slow.folded
    { head -c -2000 pipe.data; until [ -e slow.folded ]; do sleep 0.02; done; sleep 0.5; tail -c 2000 pipe.data; } |
      phost data convert --to folded -o slow.folded)");
  CHECK_THAT(scratch.output("script -qec 'bash slow.sh' /dev/null"),
             Contains("phost: read ") && Catch::EndsWith("\r\x1b[K"));
  CHECK(scratch.run("bash slow.sh").err.empty());
}
