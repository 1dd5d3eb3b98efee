#include "support/export_feed.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

using namespace phost::test;

namespace {

std::string query(const std::vector<FedEvent>& events, const std::string& filter) {
  const Scratch scratch;
  scratch.write("trace.json", exported("timeline", events, hostile_name));
  // jq 1.7 prints a number as it was written unless it has been computed.
  scratch.write("filter.jq", "(.. | numbers) += 0 | " + filter);
  return scratch.output("jq -rcf filter.jq trace.json");
}

// Pairs each end with its beginning as a viewer does, and prints "TID STACK FROM-TO".
const std::string slices = R"jq(
  reduce (.traceEvents[] | select(.ph == "B" or .ph == "E")) as $e ({open: {}, done: []};
    ($e.tid | tostring) as $tid
    | if $e.ph == "B" then .open[$tid] += [$e]
      else .done += ["\($tid) \(.open[$tid] | map(.name) | join(";")) \(.open[$tid][-1].ts)-\($e.ts)"]
           | .open[$tid] |= .[:-1] end)
  | (.done | sort[]), (.open[][] | "unclosed"))jq";

FedEvent tick(std::vector<std::string> stack, uint64_t time_us, int32_t tid = 7) {
  return {.stack = std::move(stack), .time_ns = time_us * 1000, .duration_ns = 10'000, .tid = tid};
}

}  // namespace

TEST_CASE("consecutive samples join into slices, and a pause parts them") {
  CHECK(query({tick({"main", "a"}, 100), tick({"worker"}, 105, 8), tick({"main", "a", "+b"}, 111),
               tick({"main", "c"}, 120), tick({"main", "c"}, 200)},
              slices) ==
        "7 main 100-130\n7 main 200-210\n7 main;a 100-120\n7 main;a;b 111-120\n"
        "7 main;c 120-130\n7 main;c 200-210\n8 worker 105-115\n");
}

TEST_CASE("waits stay apart however close they are") {
  std::vector<FedEvent> waits = {tick({"sleep"}, 100), tick({"sleep"}, 111)};
  waits[0].kind = waits[1].kind = PHOST_EXPORT_WAIT;
  CHECK(query(waits, slices) == "7 sleep 100-110\n7 sleep 111-121\n");
}

TEST_CASE("a syscall is a slice on a track of its own, and other events are instants") {
  const std::vector<FedEvent> events = {
      tick({"main"}, 1),
      {.stack = {"main", "load", "read"},
       .time_ns = 5'001,
       .duration_ns = 20'500,
       .type = "syscalls",
       .kind = PHOST_EXPORT_SYSCALL,
       .details = "(fd: 3) = 0"},
      {.stack = {"main"}, .time_ns = 40'000, .type = "sched:wake", .details = "pid=9"},
      {.weight = 9, .time_ns = 50'000, .kind = PHOST_EXPORT_LOST}};
  CHECK(
      query(events, R"(.traceEvents[] | select(.args) | [.ph, .name, .tid, .ts, .dur, .args[]])") ==
      R"(["X","read",4194311,5.001,20.5,"(fd: 3) = 0",["load","main"]]
["i","sched:wake",7,40,null,"pid=9",["main"]]
["i","lost events",0,50,null,9]
["M","thread_name",7,null,null,"app"]
["M","process_name",7,null,null,"app"]
["M","thread_name",4194311,null,null,"app 7: syscalls"]
)");
}

TEST_CASE("names stay text") {
  const std::vector<FedEvent> events = {{.stack = {hostile_name},
                                         .type = hostile_name,
                                         .comm = hostile_name,
                                         .details = hostile_name}};
  CHECK(query(events, R"([.otherData.title, (.traceEvents[] | select(.ph == "i").name, .args[])]
                         | flatten | length, unique[])") == "6\n" + hostile_name + "\n");
  CHECK(query({}, ".traceEvents") == "[]\n");
}
