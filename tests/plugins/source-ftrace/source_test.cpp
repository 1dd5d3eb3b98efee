// The plugin on a stand-in for tracefs, with buffers that a real kernel filled. Live tracing
// changes the whole machine, and so is tested in tests/guest/amd64/ftrace.sh.
#include <phost/draft/function_tracer.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <phost/cxx/source.hpp>

#include "support/paths.hpp"
#include "support/shell.hpp"
#include "support/test.hpp"

namespace phost::test {
namespace {

using Catch::Contains;

struct Seen {
  uint32_t kind;  // PHOST_FUNCTION_*, or 0 for a loss
  uint64_t time_ns;
  uint64_t number;  // a duration, or how many were lost
  int32_t cpu;
  std::string thread;
  uint32_t depth;
};

class Tracefs : public Scratch {
 public:
  Tracefs() {
    output(R"sh(
      cp -r "$SOURCE"/tests/plugins/source-ftrace/recorded t && cd t && mkdir instances options
      echo function_graph function nop >available_tracers
      echo nop >current_tracer
      echo counter >trace_clock
      echo 1408 >buffer_size_kb
      touch set_ftrace_{filter,notrace,pid,notrace_pid} set_graph_{function,notrace}
      echo 1 | tee tracing_on options/{sleep-time,funcgraph-irqs,overwrite,function-trace}
      echo 0 | tee max_graph_depth tracing_thresh options/function-fork events/{,task/task_{newtask,rename}/}enable
      printf 'entries: 0\noverrun: 0\nnow ts:    60.000000\n' | tee per_cpu/cpu{0,1}/stats)sh");
    set_setting("ftrace.tracefs", path("t"));
  }

  [[nodiscard]] std::string state() const {
    return output("cd t; find . -type f | sort | xargs md5sum; ls instances");
  }

  // Runs `meanwhile` while the source is open.
  std::vector<Seen> trace(const char* pattern = "vfs_*", const std::string& meanwhile = "") const {
    const phost_function_request functions{.size = sizeof functions,
                                           .flags = PHOST_FUNCTIONS_GRAPH,
                                           .only = {&pattern, 1},
                                           .max_depth = 7};
    const phost_event_type type{
        .size = sizeof type, .kind = PHOST_TYPE_FUNCTIONS, .context = &functions};
    const phost_sample_request sample{&type};
    const phost_target target{.size = sizeof target, .kind = PHOST_TARGET_SYSTEM, .uid = -1};
    const phost_source_request request{.size = sizeof request,
                                       .target = &target,
                                       .samples = &sample,
                                       .sample_count = 1,
                                       .buffer_bytes = 3 << 20};
    const auto& source = require<phost_source>(host(), PHOST_SOURCE_ID, "ftrace");
    auto info = sized<phost_source_info>();
    void* instance = nullptr;
    check(source.open, &host(), &request, &instance, &info);
    const std::unique_ptr<void, void (*)(void*)> closer(instance, source.close);
    output(meanwhile);
    source.stop(instance);
    std::vector<Seen> seen;
    for (auto batch = sized<phost_batch>(); batch.finished == 0;) {
      check(source.read, instance, 0, &batch);
      for (uint64_t i = 0; i < batch.count; ++i) {
        const phost_event& event = *batch.events[i];
        const auto* record = reinterpret_cast<const phost_function_record*>(event.payload.data);
        seen.push_back(event.kind == PHOST_EVENT_LOST
                           ? Seen{0, event.time_ns,
                                  static_cast<const phost_lost*>(event.detail)->count, event.cpu}
                           : Seen{record->kind, event.time_ns, record->duration_ns, event.cpu,
                                  event.comm + ("-" + std::to_string(event.tid)), record->depth});
      }
    }
    return seen;
  }
};

bool has_host_pids() {
  struct stat space{};
  return stat("/proc/self/ns/pid", &space) == 0 && space.st_ino == 0xEFFFFFFC;
}

// The records are up to a minute old.
bool can_replay() {
  return std::endian::native == std::endian::little && getpagesize() == 4096 &&
         monotonic_ns() > 60'000'000'000 && has_host_pids();
}

constexpr const char* replay_needs =
    "needs little-endian 4 KB pages, a minute of uptime and the first PID namespace";

TEST_CASE("recorded buffers give the calls that the kernel's own text shows") {
  SKIP_UNLESS(can_replay(), replay_needs);
  const Tracefs tracefs;
  const std::vector<Seen> seen = tracefs.trace();
  std::string returns;
  for (const Seen& each : seen) {
    if (each.kind == PHOST_FUNCTION_RETURN) {
      returns += std::to_string(each.cpu) + " " + each.thread + " " + std::to_string(each.depth) +
                 " " + std::to_string(each.number) + "\n";
    }
  }
  CHECK(returns ==
        tracefs.output(R"(awk -F '[|)]' '/ us / { gsub(/[^0-9.]/, "", $3); gsub(/ /, "", $2)
      printf "%d %s %d %.0f\n", $1, $2, /write_null/, $3 * 1000 }' t/trace)"));
  // Three runs of 20 writes with two calls each, and the entry of the write that ended the trace.
  CHECK(seen.size() == 3 * 20 * 4 + 1);
  CHECK(std::ranges::is_sorted(seen, {}, &Seen::time_ns));
}

TEST_CASE("dropped records are counted where the gap is") {
  SKIP_UNLESS(can_replay(), replay_needs);
  const Tracefs tracefs;
  // The top bit of a page's 32-bit length says that records before it were overwritten.
  tracefs.output(
      R"(printf '\x80' | dd of=t/per_cpu/cpu0/trace_pipe_raw bs=1 seek=4107 conv=notrunc)");
  const std::vector<Seen> seen = tracefs.trace("vfs_*", R"(
      echo 'overrun: 500' >>t/per_cpu/cpu0/stats
      printf 'commit overrun: 3\ndropped events: 4\n' >>t/per_cpu/cpu1/stats)");
  REQUIRE(std::ranges::count(seen, 0U, &Seen::kind) == 2);
  const auto gap = std::ranges::find(seen, 0U, &Seen::kind);
  CHECK(gap->number == 500);
  CHECK(gap->cpu == 0);
  CHECK(gap - seen.begin() > 160);
  CHECK(seen.end() - gap > 2);
  CHECK(seen.back().number == 7);
  CHECK(seen.back().cpu == 1);
}

TEST_CASE("a page that claims too much is refused") {
  SKIP_UNLESS(can_replay(), replay_needs);
  const Tracefs tracefs;
  tracefs.output(R"(printf '\x7f' | dd of=t/per_cpu/cpu1/trace_pipe_raw bs=1 seek=9 conv=notrunc)");
  CHECK_THROWS_WITH(tracefs.trace(), Contains("shorter than it claims"));
}

TEST_CASE("the top folder is set up, and given back as it was") {
  SKIP_UNLESS(can_replay(), replay_needs);
  const Tracefs tracefs;
  const std::string before = tracefs.state();
  tracefs.trace("vfs_*", "cp -r t during");
  CHECK(tracefs.output("cd during; cat current_tracer set_ftrace_filter buffer_size_kb "
                       "max_graph_depth trace_clock tracing_on") ==
        "function_graph\nvfs_*\n3072\n7\nmono\n1\n");
  CHECK(tracefs.state() == before);

  // As a killed run leaves it.
  tracefs.output("rm -r t; cp -r during t; mkdir t/instances/phost-1");
  tracefs.trace();
  CHECK(tracefs.state() == before);

  tracefs.output("rm -r t; cp -r during t; echo blk >t/current_tracer");
  const std::string taken_over = tracefs.state();
  CHECK_THROWS_WITH(tracefs.trace(), Contains("in use"));
  CHECK(tracefs.state() == taken_over);
}

TEST_CASE("a refusal changes nothing") {
  SKIP_UNLESS(has_host_pids(), "needs the first PID namespace");
  const auto [change, pattern, cause] = GENERATE(table<std::string, const char*, std::string>({
      {"echo function nop >available_tracers", "a", "has no function_graph tracer"},
      {"echo function >current_tracer", "a", "in use: current_tracer"},
      {"echo X >events/enable", "a", "in use: events/enable"},
      {"echo schedule >set_graph_function", "a", "in use: set_graph_function"},
      {"echo 12 >set_ftrace_pid", "a", "in use: set_ftrace_pid"},
      {"echo 'entries: 2' >per_cpu/cpu1/stats", "a", "in use: its buffer holds a trace"},
      {"mkdir instances/x; echo function_graph >instances/x/current_tracer", "a", "instance x"},
      {"rm set_graph_notrace", "a", "has no set_graph_notrace"},
      {"sed -i /rettime/d events/ftrace/funcgraph_exit/format", "a", "no field 'rettime'"},
      {":", "schedule:traceoff", "does not name kernel functions"},
      {":", "a b", "does not name kernel functions"},
  }));
  CAPTURE(change);
  const Tracefs tracefs;
  tracefs.output("cd t; " + change);
  const std::string before = tracefs.state();
  CHECK_THROWS_WITH(tracefs.trace(pattern), Contains(cause));
  CHECK(tracefs.state() == before);
}

}  // namespace
}  // namespace phost::test
