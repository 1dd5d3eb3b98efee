#include "recordings.hpp"

using namespace phost::test;
using Catch::Contains;

namespace {

// perf pads the ends of lines, and its comments include a random tip.
const std::string body = R"(sed -E '/^#/d; s/ +$//; /^$/d')";
// Rows of equal weight have no fixed order.
const std::string rows = body + " | tr -s ' ' | sort";
// Puts each folded chain after its row.
const std::string chains =
    body + R"( | awk '/^ / { $1 = $1; row = $0; print; next } { print row, $0 }' | sort)";

}  // namespace

TEST_CASE("report's tables are perf's") {
  NEED_RECORDINGS();
  const std::string report = "report --stdio --no-inline -n ";
  check_like_perf(scratch, report + "-i flat.data --show-total-period --sort comm,cpu,dso",
                  R"(sed -E 's/ +$//; /^# (To display|Samples|.Tip|.Cannot)|^#?$/d' | sort)");
  const std::string flat = report + "-i flat.data ";
  const std::string random = report + "-i random.data -g none ";
  for (const std::string options :
       {"--percent-limit 10", "--sort srcline -S touch,right", "--sort srcfile -S touch,right",
        "--sort sym --dsos faults --percentage relative"}) {
    check_like_perf(scratch, flat + options, rows);
  }
  for (const std::string options : {"--sort pid", "--sort comm", "--sort sym --percent-limit 3"}) {
    check_like_perf(scratch, random + options, rows);
  }
  check_like_perf(scratch, random + "--no-children -c child --percent-limit 3",
                  body + " | awk '{ print $1, $2, $NF }' | sort");
}

TEST_CASE("report's call graphs are perf's") {
  NEED_RECORDINGS();
  const std::string report =
      "report --stdio --no-inline -i fp.data --no-children -S touch,right --sort dso,sym ";
  for (const std::string options :
       {"", "-g caller", "-g fractal,0.1,caller", "-g graph,0.1,callee,count", "-g flat",
        "-g folded,period", "--percent-limit 15", "--max-stack 2"}) {
    check_like_perf(scratch, report + options, body);
  }
  // A limit on branches. A fractal graph shows what its limits leave out.
  CHECK_THAT(scratch.output("phost " + report + "-g fractal,0,2"),
             Contains("|--24.18%--recurse\n") && Contains(" --18.92%--[...]\n"));
}

TEST_CASE("children and recursion count as in perf, over random stacks") {
  NEED_RECORDINGS();
  for (const std::string order : {"caller", "callee"}) {
    check_like_perf(scratch,
                    "report --stdio --no-inline -i random.data -n -g folded,0,count," + order,
                    chains + R"( | grep -E '\] (north|south|east)')");
  }
}

TEST_CASE("inlined functions have rows and branches of their own") {
  NEED_RECORDINGS();
  const std::string file = GENERATE("fp.data", "dwarf.data");
  const std::string report = "phost report -q -S store --percentage relative --sort sym -i " + file;
  CHECK(scratch.output(report + " -g none -t '|' | grep -vE 'start|^$'") ==
        R"(100.00%|0.00%|[.] main
100.00%|0.00%|[.] store_many (inlined)
100.00%|0.00%|[.] store (inlined)
73.77%|73.77%|[.] touch
41.97%|0.00%|[.] left
39.87%|26.23%|[.] right
17.84%|0.00%|[.] recurse
0.31%|0.00%|[.] rare
)");
  CHECK_THAT(scratch.output(report + " -g 20"), Contains(R"(   100.00%     0.00%  [.] main
            |
            ---main
               |
               |--41.97%--left
               |          touch
               |          store_many (inlined)
               |          store (inlined)
               |
                --39.87%--right
                          |
                           --26.23%--store_many (inlined)
                                     store (inlined)

)"));
  CHECK_THAT(scratch.output(report + " --no-children -g srcline"),
             Contains("---store faults.c:15 (inlined)\n"));
}

TEST_CASE("report describes the recording") {
  NEED_RECORDINGS();
  const std::string header = scratch.output("phost report -i flat.data --header-only");
  CHECK_THAT(header,
             Contains("# os release : " + scratch.output("uname -r")) && !Contains("Overhead"));
  CHECK_THAT(scratch.output("phost report -i flat.data --header"),
             Catch::StartsWith(header) && Contains("Overhead"));
  CHECK(scratch.output("phost script -i flat.data --header-only") == header);
  check_like_perf(scratch, "report -i flat.data --stats",
                  R"(grep -oE '(SAMPLE|MMAP2) events: +[0-9]+' | tr -s ' ')");
}

TEST_CASE("report reads a pipe, and what there is of a cut file") {
  NEED_RECORDINGS();
  CHECK_THAT(
      scratch.output(
          "perf record -q --no-bpf-event -c 1 -e page-faults:u -o - ./faults | phost report -n"),
      Contains(" 703  faults"));
  CHECK_THAT(
      scratch.run("head -c 40000 fp.data > cut.data; phost report -i cut.data -n --no-children")
          .out,
      Contains("[.] touch"));
  CHECK_THAT(scratch.run("phost report -i fp.data --comms nobody").err, Contains("no samples"));
}

TEST_CASE("report counts branches") {
  SKIP_UNLESS(!public_recordings().empty() && have_program("perf"),
              "no public recordings or no perf");
  const Scratch scratch;
  const std::string input = " -i " + public_recordings() + "quipper-raw_callgraph_branch-3.4.data";
  check_like_perf(scratch, "report -f --stdio -n --sort dso_from,dso_to" + input,
                  body +
                      " | awk '$2 > 20 && !/kernel.*kernel/ { print $2, substr($3, 1, 13), "
                      "substr($4, 1, 13) }' | sort");
  CHECK_THAT(scratch.output("phost report" + input), Contains("Target Symbol"));
  CHECK_THAT(scratch.output("phost report --no-branch-stack" + input), Contains("# Samples: 513 "));
}

TEST_CASE("report's columns can be chosen, and its colour") {
  NEED_RECORDINGS();
  const std::string report = "report --stdio --no-inline -i fp.data -g none -S touch,right ";
  check_like_perf(scratch, report + "--no-children -F overhead,sample,period,dso,sym", rows);
  check_like_perf(scratch, report + "--no-children -F overhead,dso --sort sym,dso", rows);
  CHECK_THAT(scratch.output("phost " + report + "-F overhead_children,overhead,sym"),
             Contains("Children"));
  CHECK_THAT(scratch.output("phost " + report + "--stdio-color always"), Contains("\x1b[31m"));
}
