#include "recordings.hpp"

using namespace phost::test;
using Catch::Contains;

namespace {

// old.data is fp.data. In new.data, from another folder, `left` does more and `right` is gone.
void record_change(const Scratch& scratch) {
  scratch.output(R"sh(
    set -e; test -e new.data && exit
    mkdir changed; cp fp.data old.data
    sed 's/touch(400)/touch(1900)/; s/^    right();/    north(0);/' \
      "$SOURCE/tests/cli/views/programs/faults.c" > changed/faults.c
    gcc -O0 -g changed/faults.c -o changed/faults
    perf record -q -N --no-bpf-event -c 1 -m 4M -e page-faults:u -g -o new.data changed/faults)sh");
}

}  // namespace

TEST_CASE("annotate has perf's instructions, counts and source lines") {
  NEED_RECORDINGS();
  SKIP_UNLESS(have_program("objdump"), "perf needs objdump");
  const std::string shares = R"(awk '$2 == ":" && $3 ~ /^[0-9a-f]+:$/ { print $1, $3 }')";
  for (const std::string options : {"touch", "-n right", "--show-total-period -s touch"}) {
    check_like_perf(scratch, "annotate --stdio -i fp.data " + options, shares);
  }
  check_like_perf(scratch, "annotate --stdio -i random.data -n -d faults", shares + " | sort");
  check_like_perf(scratch, "annotate --stdio -i fp.data right", "grep -oE '<touch>|Source code.*'");
  check_like_perf(scratch, "annotate --stdio -i fp.data -l touch",
                  R"(grep -E '^ +[0-9.]+ faults.c:[0-9]+$' | tr -s ' ')");
  CHECK_THAT(scratch.output("phost annotate -i fp.data touch | grep -B4 100.00"),
             Contains(": store (inlined) in faults.c:\n") &&
                 Contains(": 15     *next_page = 1; /* line of store */\n"));
}

TEST_CASE("annotate reads only regular source files, and shows them as text") {
  NEED_RECORDINGS();
  scratch.output(R"sh(
    set -e; mkdir moved; cp "$SOURCE/tests/cli/views/programs/faults.c" moved/
    gcc -O0 -g moved/faults.c -o moved/faults
    perf record -q -N --no-bpf-event -c 1 -e page-faults:u -o moved.data moved/faults)sh");
  const std::string annotate = "; phost annotate -i moved.data touch";
  CHECK_THAT(scratch.output(R"(sed -i '15s/.*/\tx\x1b[2J\r/' moved/faults.c)" + annotate),
             Contains(": 15           x\\x1b[2J\n"));
  CHECK_THAT(scratch.output("rm moved/faults.c; mkfifo moved/faults.c" + annotate),
             Contains(": 15\n"));
  const Outcome gone = scratch.run("rm moved/faults" + annotate);
  CHECK(gone.status == 1);
  CHECK_THAT(gone.err, Contains("no samples were taken in touch"));
}

TEST_CASE("diff's numbers are perf's") {
  NEED_RECORDINGS();
  record_change(scratch);
  const std::string words = "tr -s ' ' | sed 's/ $//'";
  for (const std::string options : {"", "-c delta -p", "-c ratio", "-c wdiff:2,3", "-s symbol"}) {
    const std::string diff = "diff " + options + " old.data new.data";
    check_like_perf(scratch, diff, "grep -E 'Baseline|Event|touch|north' | " + words + " | sort");
  }
  check_like_perf(scratch, "diff -s dso old.data new.data random.data",
                  "grep -E 'Baseline/| faults' | " + words);
}

TEST_CASE("diff puts the largest change first, also that of a function that is gone") {
  NEED_RECORDINGS();
  record_change(scratch);
  const std::string diff =
      "phost diff old.data new.data -q -t, -s sym -S store --percentage relative ";
  CHECK(scratch.output(diff) ==
        "26.23%,-26.23%,[.] right\n73.77%,+26.18%,[.] touch\n,+0.05%,[.] north\n");
  CHECK(scratch.output(diff + "-b -o 0 -c ratio") ==
        "73.77%,2.948791,[.] touch\n26.23%,0.000000,[.] right\n");
}

TEST_CASE("a differential flame graph joins two builds by their functions' names") {
  NEED_RECORDINGS();
  record_change(scratch);
  // The weights of each, and how many nodes are in both.
  CHECK(scratch.output(R"sh(
    phost diff old.data new.data -S store --flamegraph - |
      sed -n '/id="profile"/,/<\/script>/p' | sed 's/<script[^>]*>//; s/<\/script>//' |
      jq -c '[.cells[range(3; .cells | length; 6)]] as $now |
        [([.baseline[][2]] | add), ([.cells[range(5; .cells | length; 6)]] | add),
         ([.baseline[][1] | select(IN($now[]))] | length)]')sh") == "[953,2074,3]\n");
}

TEST_CASE("top, annotate and diff explain bad input") {
  NEED_RECORDINGS();
  scratch.output("perf record -q -N --no-bpf-event -c 1 -e minor-faults:u -o minor.data ./faults");
  const std::pair<std::string, std::string> cases[] = {
      {"diff fp.data absent.data", "absent.data"},
      {"diff fp.data minor.data", "no samples of the same event"},
      {"diff fp.data minor.data --flamegraph page.html", "no samples of the same event"},
      {"diff fp.data dwarf.data --flamegraph fp.data", "is the recording itself"},
      {"diff fp.data fp.data -c wdiff:1", "two weights"},
      {"diff fp.data fp.data -o 2", "names no recording"},
      {"annotate -i fp.data nothing", "no samples were taken in nothing"},
      {"top -p $$ -d 0", "from 0.01"},
      {"top -p $$ extra", "unexpected argument"},
  };
  for (const auto& [arguments, message] : cases) {
    INFO(arguments);
    const Outcome outcome = scratch.run("phost " + arguments);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains(message));
  }
}
