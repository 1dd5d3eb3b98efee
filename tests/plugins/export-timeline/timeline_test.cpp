#include "support/export_feed.hpp"
#include "support/perfetto.hpp"
#include "support/test.hpp"

using namespace phost::test;

namespace {

// In the query, `event` is a slice or an instant, with its thread, its track and its whole stack.
std::string query(const std::vector<FedEvent>& events, const std::string& sql) {
  const Scratch scratch;
  scratch.write("trace", exported("timeline", events, hostile_name));
  return ask_perfetto(scratch, "trace", R"(
    with recursive path(id, text) as (
        select id, name from slice where parent_id is null
        union all select slice.id, text || ';' || name from slice join path on parent_id = path.id),
      event as (
        select s.name, ts, dur, arg_set_id, text as path, tid, track.name as track
        from slice s join path using (id) join track on track.id = track_id
          left join thread_track on thread_track.id = track_id left join thread using (utid))
    )" + sql);
}

const std::string slices =
    "select printf('%d %s %d-%d', tid, path, ts / 1000, (ts + dur) / 1000) from event order by 1";

FedEvent tick(std::vector<std::string> stack, uint64_t time_us, int32_t tid = 7) {
  return {.stack = std::move(stack), .time_ns = time_us * 1000, .duration_ns = 10'000, .tid = tid};
}

}  // namespace

TEST_CASE("consecutive samples join into slices, and a pause parts them") {
  NEED_PERFETTO();
  CHECK(query({tick({"main", "a"}, 100), tick({"all"}, 105, 8), tick({"main", "a", "+b"}, 111),
               tick({"main", "c"}, 120), tick({"main", "c"}, 200)},
              slices) ==
        "7 main 100-130\n7 main 200-210\n7 main;a 100-120\n7 main;a;b 111-120\n"
        "7 main;c 120-130\n7 main;c 200-210\n8 all 105-115\n");
}

TEST_CASE("a stack may hold names whose ids differ in length") {
  NEED_PERFETTO();
  std::vector<FedEvent> events;
  events.reserve(17'001);
  for (uint64_t i = 0; i < 17'000; ++i) {
    events.push_back(tick({"f" + std::to_string(i)}, 10 * i));
  }
  events.push_back(tick({"f1", "f2", "f16998", "f16999", "f3"}, 200'000));
  CHECK(query(events, "select max(path) from event where ts = 200e6") ==
        "f1;f2;f16998;f16999;f3\n");
}

TEST_CASE("waits stay apart however close they are") {
  NEED_PERFETTO();
  std::vector<FedEvent> waits = {tick({"sleep"}, 100), tick({"sleep"}, 111)};
  waits[0].kind = waits[1].kind = PHOST_EXPORT_WAIT;
  CHECK(query(waits, slices) == "7 sleep 100-110\n7 sleep 111-121\n");
}

TEST_CASE("each processor's idle thread has its own chart") {
  NEED_PERFETTO();
  std::vector<FedEvent> events = {tick({"poll"}, 100, 0), tick({"halt"}, 105, 0)};
  events[0].cpu = 0;
  events[1].cpu = 1;
  CHECK(query(events, "select printf('%s|%s %d', track, name, dur) from event order by ts") ==
        "app on CPU 0: clock|poll 10000\napp on CPU 1: clock|halt 10000\n");
}

TEST_CASE("a syscall is a slice on a track of its own, and other events are instants") {
  NEED_PERFETTO();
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
  CHECK(query(events, R"(
    select printf('%s|%s|%s|%d+%d|%s', tid, track, name, ts, dur,
                  (select group_concat(key || '=' || display_value, ' ') from args
                   where arg_set_id = event.arg_set_id and key like 'debug.%'))
    from event order by ts)") == R"(7|app 7: clock|main|1000+10000|
7|app 7: syscalls|read|5001+20500|debug.details=(fd: 3) = 0 debug.stack[0]=load debug.stack[1]=main
7|app 7: sched:wake|sched:wake|40000+0|debug.details=pid=9 debug.stack[0]=main
|lost events|lost events|50000+0|debug.count=9
)");
}

TEST_CASE("threads and processes have their last names") {
  NEED_PERFETTO();
  std::vector<FedEvent> events = {tick({"a"}, 1), tick({"a"}, 2, 8), tick({"a"}, 30)};
  events[1].comm = "worker";
  events[2].comm = "renamed";
  CHECK(query(events, R"(select printf('%d %s %d %s', pid, process.name, tid, thread.name)
                         from thread join process using (upid) where pid != 0 order by tid)") ==
        "7 renamed 7 renamed\n7 renamed 8 worker\n");
}

TEST_CASE("names stay text") {
  NEED_PERFETTO();
  const std::vector<FedEvent> events = {{.stack = {hostile_name},
                                         .type = hostile_name,
                                         .comm = hostile_name,
                                         .details = hostile_name}};
  CHECK(lines_of(query(events, R"(
    select name, extract_arg(arg_set_id, 'debug.details'),
           extract_arg(arg_set_id, 'debug.stack[0]'), (select name from thread where tid = 7),
           (select str_value from metadata where name = 'unique_session_name')
    from event)")) == std::vector(5, hostile_name));
  CHECK(query({}, "select name from event").empty());
}
