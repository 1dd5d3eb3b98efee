// The browser in a real terminal, and top.
#include "recordings.hpp"

using namespace phost::test;
using Catch::Contains;

namespace {

// Runs steps written with terminal.sh, and gives what they print.
std::string act(const Scratch& scratch, const std::string& steps) {
  const Outcome outcome = scratch.run(". \"$SOURCE/tests/cli/views/terminal.sh\"\n" + steps);
  INFO(outcome.out << outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

}  // namespace

#define NEED_TERMINAL()                                       \
  SKIP_UNLESS(have_program("tmux"), "tmux is not installed"); \
  NEED_RECORDINGS()

TEST_CASE("the browser searches, and opens callers and callees") {
  NEED_TERMINAL();
  CHECK(act(scratch, R"sh(
    start 'phost report -i dwarf.data -S store --percentage relative --sort sym'
    see 'Samples: 953 '
    press / T o u x BSpace c h Enter; see "1 of 1 matching 'Touch'"
    press Enter; see 'called by rare'
    press Down Down Down Right; see 'Line 4 of 1[0-9]'
    screen | sed -n 2,9p
    press Left Left; see 'Line 1 of 6'
    press e; see 'calls store \(inlined\)'
    press c; see 'Line 1 of 1 '
    press Escape; see '\[.\] main'
    press '?'; see 'annotate this function'
    press q; see '\[.\] main'
    press q; see 'status 0'
    lacks Children)sh") == R"(  Children      Self  Symbol
-   73.77%    73.77%  [.] touch
   +  73.77%  calls store_many (inlined)
   +  41.97%  called by left
   -  17.84%  called by recurse
      -  17.84%  called by recurse
      -  17.84%  called by recurse
      -  17.84%  called by main
)");
}

TEST_CASE("the browser zooms and annotates, and comes back to where it was") {
  NEED_TERMINAL();
  CHECK(act(scratch, R"sh(
    start 'phost report -i fp.data -S store --no-children -n --sort dso,sym'
    see 'Line 1 of 2'
    press t; see 'needs a column from --sort pid'
    press Down Enter; see 'called by main'
    press a; see 'Disassembly of faults .*250 samples'; see '100.00 :'; see 'next_page = 1;'
    press Escape; see 'called by main'; see 'Line 2 of'
    press c Up Enter Down Down Down Down; see 'Line 5 of'
    press f; see '> right'
    screen | awk '/\[\.\]/ { print $3, $NF }'
    press q; see 'status 0')sh") == "250 right\n130 touch\n");

  act(scratch, R"sh(
    perf record -q -N --no-bpf-event -c 1 -e page-faults:u -g -o - ./faults child > piped.data
    start 'cat piped.data | phost report --sort comm,dso'
    see 'child +faults'; see 'faults +libc'
    press / c h i l d Enter t; see '> child'; lacks 'faults +libc'; see 'child +libc'
    press / l i b c Enter d; see '> child > libc'; see 'Line 1 of 1 '
    press Escape; await lacks '> libc'
    tmux resize-window -x 20 -y 2; press End; tmux resize-window -x 120 -y 40; see '^Line 1 of 1'
    press C-c; await lacks Children)sh");

  act(scratch, R"sh(
    start 'phost report -i flat.data'
    see "page-faults:u' .1 of 2"; press Tab; see "minor-faults:u' .2 of 2")sh");
}

TEST_CASE("report prints text where it is asked to, or cannot browse") {
  NEED_TERMINAL();
  const std::string start = GENERATE("phost report --stdio", "TERM=dumb phost report");
  CHECK_THAT(
      act(scratch, "start '" + start + " -i fp.data -g none -S touch'; see 'status 0'; screen"),
      Contains("# Children") && Contains("[.] touch"));
}

TEST_CASE("a traced name cannot act on the browser's terminal") {
  NEED_TERMINAL();
  act(scratch, R"sh(
    perf record -q -N --no-bpf-event -c 1 -e page-faults:u -o named.data ./faults $'\e]2;hit\a%s語\xff'
    start 'LC_ALL=C phost report -i named.data --sort comm'
    see '\\x1b]2;hit\\x07%s語\\xff'
    [[ $(tmux display-message -p '#{pane_title}') != hit ]]
    press / 語 Enter; see 'Line 1 of 1 ')sh");
}

TEST_CASE("top keeps its place while it refreshes, and outlives its process") {
  NEED_TERMINAL();
  act(scratch, R"sh(
    start_busy
    start "phost top -e page-faults:u -c 1 -g -d 0.1 -p $busy"
    see 'busy +\[.\] light'
    press / h e a v y Enter Enter; see 'called by main'
    title=$(screen | sed -n 1p | cut -d ' ' -f 2); await lacks "Samples: $title "
    see 'called by main'
    press p; see paused; before=$(screen); sleep 0.3; [[ $(screen) == "$before" ]]
    press p a; see '100.00 :'
    kill "$busy"; see ended
    press q; see 'status 0')sh");

  // No event comes that the command could refuse.
  act(scratch, R"sh(
    start_busy idle
    start "phost top -e page-faults:u -p $busy"
    see 'Samples: 0 '; press Enter f a e End q; see 'status 0')sh");
}

TEST_CASE("top's shares are perf's") {
  NEED_RECORDINGS();
  CHECK(act(scratch, R"sh(
    start_busy
    mkfifo keys
    for tool in perf phost; do
      : > "$tool.out"
      stdbuf -oL $tool top --stdio -e page-faults:u -c 1 -d 1 -p "$busy" <> keys > "$tool.out" & tops+=" $!"
    done
    twice() { (($(grep -c light "$1") >= 2)); }
    for tool in perf phost; do
      await twice "$tool.out"
      awk '/heavy|light/ { print int($1 / 5 + 0.5) * 5, $NF }' "$tool.out" | sed -n 3,4p
    done
    rm keys)sh") == "75 heavy\n25 light\n75 heavy\n25 light\n");
}

// The rest of the attr says what each tool keeps of a sample, which is its own affair.
TEST_CASE("top asks the kernel for the samples that perf asks for") {
  NEED_RECORDINGS();
  const std::string options =
      GENERATE("-e task-clock", "-e cpu-clock:u -F 99", "-e page-faults:u -c 7");
  const auto attrs = lines_of(act(scratch, "options='" + options + R"sh('
    start_busy
    mkfifo keys
    for tool in perf phost; do
      : > "$tool.out"
      strace -v -X raw -e perf_event_open -o $tool.calls stdbuf -oL $tool top --stdio $options -d 1 \
        -p "$busy" <> keys > "$tool.out" &
      await grep -q Overhead\\\|PerfTop "$tool.out"
      pkill -KILL -P $!
      wait $! || true
      grep ", $busy, .* = [0-9]" $tool.calls | grep -v 'config=0x9,' | tail -n 1 |
        grep -oE '\b(type|config|sample_(freq|period)|freq|exclude_(user|kernel|hv|idle)|pinned|precise_ip)=\w+' | xargs
    done
    rm keys)sh"));
  REQUIRE(attrs.size() == 2);
  CHECK_THAT(attrs[0], Contains("exclude_kernel="));
  CHECK(attrs[1] == attrs[0]);
}

TEST_CASE("top counts every sample, and lets an eighth fade at each refresh") {
  NEED_RECORDINGS();
  const auto counts = [&](const std::string& options) {
    return lines_of(act(scratch, R"sh(
      start_busy threads
      phost top -e page-faults:u -c 1 -d 0.02 -n --symbols brief -p "$busy" )sh" +
                                     options + R"sh( > out &
      top=$!
      await grep -q samples/s out
      echo >&"${BUSY[1]}"; read -r _ <&"${BUSY[0]}"
      faded() { grep -q brief out && ! tail -n 40 out | grep brief > /dev/null; }
      await faded
      kill "$busy"; wait "$top"
      awk '/brief/ { print $2 }' out)sh"));
  };
  int total = 0;
  for (const std::string& count : counts("-z")) {
    total += std::stoi(count);
  }
  CHECK(total == 1000);

  const std::vector<std::string> fading = counts("");
  REQUIRE(fading.size() > 20);
  for (size_t at = fading.size() - 15; at < fading.size(); ++at) {
    CHECK(std::abs(std::stoi(fading[at]) - std::stoi(fading[at - 1]) * 7 / 8) <= 1);
  }
}

TEST_CASE("top's memory stays flat while threads come and go") {
  SKIP_UNLESS(!is_sanitized(), "AddressSanitizer holds freed memory back");
  NEED_RECORDINGS();
  const std::vector<std::string> kilobytes = lines_of(act(scratch, R"sh(
    start_busy threads
    phost top -e page-faults:u -c 1 -d 0.01 -E 1 --sort pid,sym --symbols brief -p "$busy" > out &
    top=$!
    await grep -q samples/s out
    refreshed() { (($(grep -c samples/s out) >= $1)); }
    for round in {1..35}; do
      echo >&"${BUSY[1]}"; read -r _ <&"${BUSY[0]}"
      await refreshed $(($(grep -c samples/s out) + 4))
      if ((round == 5 || round == 35)); then awk '/RssAnon/ { print $2 }' "/proc/$top/status"; fi
    done
    grep -q brief out)sh"));
  // Remembering these 30,000 threads takes over 4 MB.
  CHECK(std::stoi(kilobytes.at(1)) - std::stoi(kilobytes.at(0)) < 2500);
}
