// A timeline in the Trace Event Format, which Perfetto opens. Samples that stand for a span of time
// become a flame chart, syscalls become slices, and other events become instants.
#include <fmt/compile.h>

#include <algorithm>
#include <map>
#include <phost/cxx/export.hpp>
#include <string>

#include "export-kit/function_tree.hpp"
#include "export-kit/json_string.hpp"

namespace phost::exports {
namespace {

std::string microseconds(uint64_t ns) {
  return fmt::format(FMT_COMPILE("{}.{:03}"), ns / 1000, ns % 1000);
}

// The slices of one track must nest, so a thread has a track for each type of span.
struct Track {
  std::string place;  // its "pid" and "tid" members
  std::vector<FunctionTree::FunctionId>
      open;             // the chart's slices that have begun, outermost first
  uint64_t end_ns = 0;  // of the last sample
};

class Timeline {
 public:
  explicit Timeline(phost_export_output& output) : output_(output) {
    write(output_, R"({"traceEvents":[)");
  }

  void add(const phost_export_event& event) {
    if (event.kind == PHOST_EXPORT_LOST) {
      emit(R"("ph":"i","s":"g","name":"lost events","pid":0,"tid":0,"ts":{},"args":{{"count":{}}})",
           microseconds(event.time_ns), event.weight);
    } else if (is_measurement(event)) {
      event.kind != PHOST_EXPORT_SYSCALL&& event.duration_ns != 0 ? extend_chart(event)
                                                                  : add_single(event);
    }
  }

  void finish() {
    for (auto& [key, track] : tracks_) {
      close_slices(track, 0, track.end_ns);
    }
    for (const auto& [key, thread] : threads_) {
      const std::string_view comm = thread.latest->comm;
      const std::string own = place(*thread.latest, 0);
      name_track("thread_name", own, comm);
      if (key.first == key.second) {
        name_track("process_name", own, comm);
      }
      for (size_t index = 1; index < thread.span_types.size(); ++index) {
        name_track("thread_name", place(*thread.latest, index),
                   fmt::format("{} {}: {}", comm, key.second, thread.span_types[index]->name));
      }
    }
    write(output_, text_);
    write(output_,
          fmt::format("\n],\"otherData\":{{\"title\":{}}}}}\n", json_string(output_.title)));
  }

 private:
  struct Thread {
    const phost_export_thread* latest = nullptr;
    std::vector<const phost_export_type*> span_types;
  };

  // The format has one track a thread. Further tracks take ids above the kernel's limit of 2^22.
  static std::string place(const phost_export_thread& thread, size_t track) {
    return fmt::format(R"("pid":{},"tid":{})", thread.pid,
                       thread.tid + static_cast<int64_t>(track << 22));
  }

  void start_event() {
    constexpr size_t piece = 64 << 10;
    if (text_.size() >= piece) {
      write(output_, text_);
      text_.clear();
    }
    text_ += std::exchange(separator_, ",\n{");
  }

  template <class... Values>
  void emit(fmt::format_string<Values...> members, Values&&... values) {
    start_event();
    fmt::format_to(std::back_inserter(text_), members, std::forward<Values>(values)...);
    text_ += '}';
  }

  void name_track(std::string_view what, const std::string& where, std::string_view name) {
    emit(R"("ph":"M","name":"{}",{},"args":{{"name":{}}})", what, where, json_string(name));
  }

  Track& track_of(const phost_export_event& event) {
    Thread& thread = threads_[{event.thread->pid, event.thread->tid}];
    thread.latest = event.thread;
    const phost_export_type* span_type = event.duration_ns != 0 ? event.type : nullptr;
    Track& track = tracks_[{&thread, span_type}];
    if (track.place.empty()) {
      track.place = place(*event.thread, span_type != nullptr ? thread.span_types.size() : 0);
      if (span_type != nullptr) {
        thread.span_types.push_back(span_type);
      }
    }
    return track;
  }

  std::vector<FunctionTree::FunctionId> functions_of(const phost_export_event& event) {
    return tree_.path(tree_.follow(FunctionTree::root, *event.stack));
  }

  const std::string& quoted_name(FunctionTree::FunctionId function) {
    std::string& name = slot(quoted_names_, function);
    if (name.empty()) {
      name = json_string(tree_.functions()[function].name);
    }
    return name;
  }

  void add_single(const phost_export_event& event) {
    auto functions = functions_of(event);
    std::string name = json_string(event.type->name);
    if (event.kind == PHOST_EXPORT_SYSCALL) {
      name = quoted_name(functions.back());
      functions.pop_back();
    }
    std::string stack;
    for (; !functions.empty(); functions.pop_back()) {
      stack.append(stack.empty() ? "" : ",").append(quoted_name(functions.back()));
    }
    const std::string shape = event.duration_ns != 0
                                  ? R"("X","dur":)" + microseconds(event.duration_ns)
                                  : R"("i","s":"t")";
    emit(R"("ph":{},"name":{},{},"ts":{},"args":{{"details":{},"stack":[{}]}})", shape, name,
         track_of(event).place, microseconds(event.time_ns), json_string(event.details), stack);
  }

  // A function's slice goes on while consecutive samples hold it. Samples come with some jitter,
  // so only a gap of half a sample or more means that the thread was not running. Waits are exact.
  void extend_chart(const phost_export_event& event) {
    Track& track = track_of(event);
    if (event.kind == PHOST_EXPORT_WAIT || event.time_ns >= track.end_ns + event.duration_ns / 2) {
      close_slices(track, 0, std::min(track.end_ns, event.time_ns));
    }
    const auto functions = functions_of(event);
    const size_t shared = std::ranges::mismatch(functions, track.open).in1 - functions.begin();
    close_slices(track, shared, event.time_ns);
    set_ending(track, event.time_ns);
    for (const auto function : std::span(functions).subspan(shared)) {
      start_event();
      text_.append(R"("ph":"B","name":)").append(quoted_name(function)).append(ending_);
    }
    track.open = functions;
    track.end_ns = event.time_ns + event.duration_ns;
  }

  void close_slices(Track& track, size_t keep, uint64_t time_ns) {
    if (track.open.size() > keep) {
      set_ending(track, time_ns);
    }
    for (; track.open.size() > keep; track.open.pop_back()) {
      start_event();
      text_.append(R"("ph":"E")").append(ending_);
    }
  }

  void set_ending(const Track& track, uint64_t time_ns) {
    ending_.assign(",").append(track.place).append(R"(,"ts":)").append(microseconds(time_ns)) +=
        '}';
  }

  phost_export_output& output_;
  std::string text_;    // yet to be written
  std::string ending_;  // of the events that a sample begins or ends
  std::string_view separator_ = "\n{";
  FunctionTree tree_{FunctionTree::Identity::name};
  std::vector<std::string> quoted_names_;
  std::map<std::pair<int32_t, int32_t>, Thread> threads_;  // by pid and tid
  std::map<std::pair<const Thread*, const phost_export_type*>, Track> tracks_;
};

constexpr phost_export table = export_table<Timeline>("json", PHOST_EXPORT_NEEDS_DETAILS);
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
