#include <unistd.h>

#include "support/export_feed.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost::test;
using Lines = std::vector<std::string>;

namespace {

// Opens the page in Chromium, runs steps written with user.js, and gives the lines they print.
Lines browse(std::string page, const std::string& steps) {
  const Scratch scratch;
  const std::string user =
      scratch.output(R"(cat "$SOURCE/tests/plugins/export-flamegraph/user.js")");
  page.insert(page.find("</head>"), "<script>" + user + "act(() => {" + steps + "});</script>");
  scratch.write("page.html", page);
  return lines_of(scratch.output(
      std::string("seen=$(chromium ") + (geteuid() == 0 ? "--no-sandbox" : "") +
      " --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
      " --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND'"
      " --user-data-dir=profile --window-size=1400,800 --dump-dom \"file://$PWD/page.html\""
      R"( | grep -oP '<body>SEEN:\K[^:]*') && printf %b "${seen//%/\\x}")"));
}

// One second: 600 ms of parsing, then 400 ms of writing on another thread.
std::vector<FedEvent> two_phases() {
  std::vector<FedEvent> events;
  for (uint64_t ms = 0; ms < 1000; ++ms) {
    FedEvent event{{"main", "parse", "parse", "+copy"}, 1'000'000, (5000 + ms) * 1'000'000};
    if (ms >= 600) {
      event.stack = ms % 4 == 0 ? Lines{"main", "write"} : Lines{"main", "write", "+copy"};
      event.tid = 8;
    }
    events.push_back(event);
  }
  events.push_back({.stack = {"touch"}, .weight = 70, .time_ns = 5'999'000'000, .type = "faults"});
  events.push_back({.weight = 9, .kind = PHOST_EXPORT_LOST});
  return events;
}

}  // namespace

TEST_CASE("the graph zooms, searches and narrows to a time range") {
  SKIP_UNLESS(have_program("chromium"), "chromium is not installed");
  CHECK(browse(exported("flamegraph", two_phases()), R"(
          print(textOf("summary"));
          print(drawn(), textOf("selection"));
          print(textOf("hottest"));
          pointAt("parse", "pointermove");   print(textOf("tooltip").replace("|Every", "\nEvery"));
          pointAt("write", "click");         print("zoom", drawn());
          pointAt("main", "click");          print("out", drawn());
          enter("search", "PARS");           print("search", textOf("matched"), textOf("hottest"));
          enter("search", "/^(copy|x)$/");   print("pattern", textOf("matched"));
          enter("search", "/(/");            print("bad pattern", textOf("matched"));
          part("reset").click();
          drag(0.9, 0.7);                    print("late", drawn());
          drag(0.5, 0.7); enter("search", "write");
          print("half", Math.round(parseFloat(textOf("matched")) / 5) * 5);
          dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
          part("bottom-up").click();         print("inverted", drawn());
          part("top-down").click();
          enter("thread", 1);                print("thread", drawn(), textOf("selection"));
          enter("thread", -1);
          enter("type", 1);                  print("type", drawn(), textOf("selection"));
        )") == Lines{
                   "clock, faults · 1,001 samples over 999.2 ms · 9 lost",
                   "all,app,main,parse,write,parse,copy,copy 1 s in 1,000 samples",
                   "copy|90.0%|90.0%|write|10.0%|40.0%",
                   "parse|/bin/app|Here: 60.0%, 600 ms in 600 samples",
                   "Everywhere: 60.0% total, 0.0% self",
                   "zoom all,app,main,write,copy",
                   "out all,app,main,parse,write,parse,copy,copy",
                   "search 60.0% parse|0.0%|60.0%",
                   "pattern 90.0%",
                   "bad pattern 0.0%",
                   "late all,app,main,write,copy",
                   "half 50",
                   "inverted all,copy,write,parse,write,main,parse,main,app,main,app,app",
                   "thread all,app,main,write,copy 400 ms in 400 samples",
                   "type all,app,touch 70 events in 1 sample",
               });
}

TEST_CASE("a comparison colours each box by the change in its share") {
  SKIP_UNLESS(have_program("chromium"), "chromium is not installed");
  const std::vector<FedEvent> events = {
      {{"main", "grew"}, 70},
      {{"main", "shrank"}, 30},
      {.stack = {"main", "grew"}, .weight = 2, .comm = "old", .kind = PHOST_EXPORT_BASELINE},
      {.stack = {"main", "shrank"}, .weight = 5, .comm = "old", .kind = PHOST_EXPORT_BASELINE},
      {.stack = {"main", "gone"}, .weight = 3, .comm = "old", .kind = PHOST_EXPORT_BASELINE},
  };
  CHECK(browse(exported("flamegraph", events, "test", PHOST_EXPORT_COMPARISON), R"(
          print(drawn(), textOf("hottest"));
          print(labels.map(({ x, y }) => {
            const [red, , blue] = part("graph").getContext("2d").getImageData(x + 90, y, 1, 1).data;
            return Math.sign(red - blue);
          }));
          pointAt("shrank", "pointermove");  print(textOf("tooltip").match(/Before[^|]*/));
          part("bottom-up").click();
          pointAt("all", "pointermove");     print(textOf("tooltip").match(/Before[^|]*/));
        )") == Lines{"all,main,grew,shrank grew|70.0%|+50.0%|gone|0.0%|-30.0%|shrank|30.0%|-20.0%",
                     "0,0,1,-1", "Before: 50.0%", "Before: 100.0%"});
}

TEST_CASE("a deep graph opens where it starts to branch") {
  SKIP_UNLESS(have_program("chromium"), "chromium is not installed");
  std::vector<FedEvent> events(2, {Lines(5000, "trunk")});
  events[0].stack.emplace_back("left");
  events[1].stack.emplace_back("right");
  CHECK(browse(exported("flamegraph", events), R"(
          print(drawn().split(",").slice(-3));
          part("bottom-up").click();  print(drawn().split(",").slice(0, 4));
        )") == Lines{"trunk,left,right", "all,left,right,trunk"});
}

TEST_CASE("names stay text") {
  SKIP_UNLESS(have_program("chromium"), "chromium is not installed");
  const FedEvent event{.stack = {hostile_name}, .type = hostile_name, .comm = hostile_name};
  CHECK(browse(exported("flamegraph", {event}, hostile_name), R"(
          print(drawn());
          pointAt("<", "pointermove");  print(part("tooltip").firstChild.textContent);
          part("hottest").firstChild.click();  print(textOf("matched"));
          print(document.title);
          print(document.images.length, performance.getEntriesByType("resource").length);
        )") == Lines{"all," + hostile_name + "," + hostile_name, hostile_name, "100.0%",
                     hostile_name + " · phost", "0 0"});
}

TEST_CASE("an empty profile is still a page") {
  SKIP_UNLESS(have_program("chromium"), "chromium is not installed");
  CHECK(browse(exported("flamegraph", {}), R"(print(drawn(), textOf("selection"));)") ==
        Lines{"all 0 samples"});
}

TEST_CASE("the page does not grow with the number of samples, and loses none") {
  std::vector<FedEvent> events(70'000, {{"main"}, 3});
  uint64_t time_ns = 0;
  for (FedEvent& event : events) {
    event.time_ns = time_ns += 250'000;
  }
  const Scratch scratch;
  scratch.write("page.html", exported("flamegraph", events));
  CHECK(scratch.output(R"(grep -oP '^"cells":\K[^]]*]' page.html |
          jq -c '[length / 6 <= 4097, ([.[range(4; length; 6)]], [.[range(5; length; 6)]] | add)]')") ==
        "[true,70000,210000]\n");
}
