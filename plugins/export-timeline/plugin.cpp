// A timeline in Perfetto's own format. Samples that stand for a span of time become a flame chart,
// syscalls become slices, and other events become instants.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <phost/cxx/export.hpp>
#include <tuple>

#include "export-kit/function_tree.hpp"
#include "trace_writer.hpp"

namespace phost::exports {
namespace {

using perfetto::NameId;
using perfetto::TrackId;

// The slices of one track must nest, so a thread has a track for each type of event.
struct Track {
  TrackId id = 0;
  std::vector<NameId> open;  // the chart's slices that have begun, outermost first
  uint64_t end_ns = 0;       // of the last sample
};

class Timeline {
 public:
  explicit Timeline(phost_export_output& output) : trace_(output) {}

  void add(const phost_export_event& event) {
    if (event.kind == PHOST_EXPORT_LOST) {
      add_loss(event);
    } else if (!is_measurement(event)) {
      return;
    } else if (event.kind == PHOST_EXPORT_SYSCALL || event.duration_ns == 0) {
      add_single(event);
    } else {
      extend_chart(event);
    }
  }

  void finish() {
    for (auto& [key, track] : tracks_) {
      close_slices(track, 0, track.end_ns);
    }
    // Perfetto keeps a process's first name, and the one that counts is that of its last exec.
    for (const auto& [ids, thread] : threads_) {
      if (ids.first == ids.second) {
        trace_.describe_process(++last_track_, ids.first, thread.described->comm);
      }
    }
    trace_.flush();
  }

 private:
  struct Thread {
    TrackId track = 0;
    const phost_export_thread* described = nullptr;
  };

  TrackId assign(TrackId& id) { return id != 0 ? id : id = ++last_track_; }

  TrackId thread_track(const phost_export_thread& thread) {
    Thread& known = threads_[{thread.pid, thread.tid}];
    if (std::exchange(known.described, &thread) != &thread) {
      trace_.describe_thread(assign(known.track), thread);
    }
    return known.track;
  }

  Track& track_of(const phost_export_event& event) {
    const phost_export_thread& thread = *event.thread;
    const TrackId parent = thread_track(thread);
    // Every processor has an idle thread, and all have the id 0.
    const int32_t cpu = thread.tid == 0 ? event.cpu : -1;
    Track& track = tracks_[{thread.id, event.type->id, cpu}];
    if (track.id == 0) {
      // Perfetto shows the name of the track, and not that of its thread.
      trace_.describe_track(assign(track.id), parent,
                            fmt::format("{} {}{}: {}", thread.comm, cpu >= 0 ? "on CPU " : "",
                                        cpu >= 0 ? cpu : thread.tid, event.type->name));
    }
    return track;
  }

  // A function's number is also its name's.
  std::vector<NameId> functions_of(const phost_export_event& event) {
    const FunctionTree::NodeId node = tree_.follow(FunctionTree::root, *event.stack);
    for (; named_ < tree_.functions().size(); ++named_) {
      trace_.define_name(named_, tree_.functions()[named_].name);
    }
    return tree_.path(node);
  }

  void add_loss(const phost_export_event& event) {
    constexpr std::string_view name = "lost events";
    if (loss_track_ == 0) {
      trace_.describe_track(assign(loss_track_), 0, name);
    }
    trace_.add_count({loss_track_, event.time_ns}, name, event.weight);
  }

  void add_single(const phost_export_event& event) {
    std::vector<NameId> functions = functions_of(event);
    std::string_view name = event.type->name;
    if (event.kind == PHOST_EXPORT_SYSCALL) {
      name = tree_.functions()[functions.back()].name;
      functions.pop_back();
    }
    trace_.add_single({track_of(event).id, event.time_ns},
                      {name, event.details, functions, event.duration_ns});
  }

  // A function's slice goes on while consecutive samples hold it. Samples come with some jitter,
  // so only a gap of half a sample or more means that the thread was not running. Waits are exact.
  void extend_chart(const phost_export_event& event) {
    Track& track = track_of(event);
    if (event.kind == PHOST_EXPORT_WAIT || event.time_ns >= track.end_ns + event.duration_ns / 2) {
      close_slices(track, 0, std::min(track.end_ns, event.time_ns));
    }
    std::vector<NameId> functions = functions_of(event);
    const size_t shared = std::ranges::mismatch(functions, track.open).in1 - functions.begin();
    close_slices(track, shared, event.time_ns);
    trace_.begin_slices({track.id, event.time_ns}, std::span(functions).subspan(shared));
    track.open = std::move(functions);
    track.end_ns = event.time_ns + event.duration_ns;
  }

  void close_slices(Track& track, size_t keep, uint64_t time_ns) {
    trace_.end_slices({track.id, time_ns}, track.open.size() - keep);
    track.open.resize(keep);
  }

  perfetto::TraceWriter trace_;
  FunctionTree tree_{FunctionTree::Identity::name};
  NameId named_ = 0;  // functions before it have been written
  TrackId last_track_ = 0;
  TrackId loss_track_ = 0;
  std::map<std::pair<int32_t, int32_t>, Thread> threads_;  // by pid and tid
  // By thread under one name, type and processor.
  std::map<std::tuple<uint32_t, uint32_t, int32_t>, Track> tracks_;
};

constexpr phost_export table = export_table<Timeline>("pftrace", PHOST_EXPORT_NEEDS_DETAILS);
constexpr phost_interface provides[] = {{PHOST_EXPORT_ID, "timeline", &table}, {}};

}  // namespace
}  // namespace phost::exports

const phost_plugin phost_plugin_v1 = {
    .size = sizeof(phost_plugin),
    .oldest_host = 1,
    .name = "export-timeline",
    .version = PHOST_VERSION,
    .summary = "a timeline of threads, for Perfetto",
    .provides = phost::exports::provides,
};
