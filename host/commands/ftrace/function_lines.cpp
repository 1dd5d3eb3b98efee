#include "commands/ftrace/function_lines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/escape.hpp"
#include "views/thread_label.hpp"

namespace phost {
namespace {

class Lines : public Sink {
 public:
  Lines(Registry& registry, BufferedOutput& out, const FunctionLineOptions& options)
      : names_(registry), out_(out), options_(options) {}

  void idle(uint64_t /*time_ns*/) override { out_.flush(); }
  void finish() override { idle(UINT64_MAX); }

 protected:
  // The count is 0 if an earlier gap's has included it.
  void put_loss(const Event& event) {
    const uint64_t count = event.as<phost_lost>().count;
    out_.put(count != 0 ? fmt::format("CPU:{} [LOST {} EVENTS]\n", event.cpu, count)
                        : fmt::format("CPU:{} [LOST EVENTS]\n", event.cpu));
  }
  void put_seconds(uint64_t time_ns) { out_.put_fixed(time_ns / 1000, 6, 12); }

  FunctionNames names_;
  BufferedOutput& out_;
  FunctionLineOptions options_;
};

class CallLines : public Lines {
 public:
  CallLines(Registry& registry, BufferedOutput& out, const FunctionLineOptions& options)
      : Lines(registry, out, options) {
    out_.put(
        fmt::format("# tracer: function\n#\n"
                    "#           TASK-PID     CPU#  {0}   TIMESTAMP  FUNCTION\n"
                    "#              | |         |   {1}      |         |\n",
                    options.state ? "STATE" : "", options.state ? "|||||" : ""));
  }

  bool consume(const Event& event) override {
    if (event.kind == PHOST_EVENT_LOST) {
      put_loss(event);
      return true;
    }
    const phost_function_record record = function_record(event);
    label_.put(out_, event, [&](TextBuffer& label) {
      label.put_repeated(' ', 16 - event.name().size());
      put_printable(label, event.name());
      label.put(fmt::format("-{:<7} [", event.tid));
    });
    out_.put_padded(event.cpu, 3, '0');
    out_.put("] ");
    if (options_.state) {
      out_.put(record.state);
    }
    out_.put(' ');
    put_seconds(event.time_ns);
    const bool is_stack = record.kind == PHOST_FUNCTION_STACK;
    std::string_view before = is_stack ? ": <stack trace>\n => " : ": ";
    for (const phost_frame& frame : event.frames) {
      out_.put(std::exchange(before, is_stack ? "\n => " : " <-"));
      out_.put(names_.of(frame));
    }
    out_.put('\n');
    out_.flush_if_full();
    return true;
  }

 private:
  ThreadLabel label_;
};

// An entry is held back until the next event of its thread or processor. If that is its return,
// the two share a line.
class GraphLines : public Lines {
 public:
  GraphLines(Registry& registry, BufferedOutput& out, const FunctionLineOptions& options)
      : Lines(registry, out, options),
        cpu_width_(std::to_string(sysconf(_SC_NPROCESSORS_CONF) - 1).size()) {
    out_.put("# tracer: function_graph\n#\n");
    if (!options.state) {
      out_.put(
          "# CPU  DURATION                  FUNCTION CALLS\n"
          "# |     |   |                     |   |   |   |\n");
    }
  }

  bool consume(const Event& event) override {
    if (static_cast<size_t>(event.cpu) >= cpus_.size()) {
      cpus_.resize(event.cpu + 1);
    }
    if (event.kind == PHOST_EVENT_LOST) {
      release([&](const Call& entry) { return entry.cpu == event.cpu; });
      cpus_[event.cpu].open.clear();
      put_loss(event);
      return true;
    }
    Call call{function_record(event), event.frames.front(), event.time_ns, event.cpu, {event.tid}};
    std::memcpy(call.thread.comm, event.comm, sizeof event.comm);
    const auto entry = std::ranges::find(held_, call.cpu, &Call::cpu);
    if (entry != held_.end() && call.ends(*entry)) {
      entry->record.duration_ns = call.record.duration_ns;
      put_start(*entry, true);
      put_name(*entry, "();\n");
      held_.erase(entry);
    } else {
      // Each processor has an idle thread with the id 0.
      release([&](const Call& other) {
        return other.cpu == call.cpu || (other.thread.tid == event.tid && event.tid != 0);
      });
      if (call.record.kind == PHOST_FUNCTION_ENTRY) {
        held_.push_back(call);
      } else {
        put_return(call);
      }
    }
    out_.flush_if_full();
    return true;
  }

  // A call that blocks has to show while it does.
  void idle(uint64_t time_ns) override {
    constexpr uint64_t patience_ns = 500'000'000;
    release([&](const Call& entry) { return entry.time_ns + patience_ns < time_ns; });
    out_.flush();
  }

 private:
  struct Thread {
    int32_t tid = -1;
    char comm[sizeof(phost_event::comm)];
  };
  struct Call {
    phost_function_record record;
    phost_frame frame;
    uint64_t time_ns;
    int32_t cpu;
    Thread thread;

    [[nodiscard]] bool ends(const Call& entry) const {
      return record.kind == PHOST_FUNCTION_RETURN && thread.tid == entry.thread.tid &&
             frame.address == entry.frame.address && record.depth == entry.record.depth;
    }
  };
  struct Cpu {
    Thread thread;               // of its last line
    std::vector<uint64_t> open;  // by depth: the function whose opening brace that thread wrote
  };

  template <class Predicate>
  void release(const Predicate& is_due) {
    std::erase_if(held_, [&](const Call& entry) {
      if (!is_due(entry)) {
        return false;
      }
      put_start(entry, false);
      put_name(entry, "() {\n");
      std::vector<uint64_t>& open = cpus_[entry.cpu].open;
      open.resize(entry.record.depth);
      open.push_back(entry.frame.address);
      return true;
    });
  }

  void put_return(const Call& call) {
    put_start(call, true);
    std::vector<uint64_t>& open = cpus_[call.cpu].open;
    const size_t depth = call.record.depth;
    if (depth < open.size() && open[depth] == call.frame.address && !options_.tail) {
      out_.put("}\n");
    } else {
      out_.put("} /* ");
      put_name(call, " */\n");
    }
    open.resize(std::min(open.size(), depth));
  }

  void put_name(const Call& call, std::string_view after) {
    out_.put(names_.of(call.frame));
    out_.put(after);
  }

  void put_start(const Call& call, bool has_duration) {
    Cpu& cpu = cpus_[call.cpu];
    if (cpu.thread.tid != call.thread.tid && cpu.thread.tid != -1) {
      constexpr std::string_view rule = " ------------------------------------------\n";
      out_.put(rule);
      put_cpu(call.cpu);
      out_.put(fmt::format("{} => {}\n{}\n", label(cpu.thread), label(call.thread), rule));
      cpu.open.clear();
    }
    cpu.thread = call.thread;
    if (options_.state) {
      put_seconds(call.time_ns);
      out_.put(" |  ");
      put_cpu(call.cpu);
      out_.put(fmt::format("{} |  {} | ", label(call.thread), call.record.state));
    } else {
      put_cpu(call.cpu);
    }
    const size_t column = out_.size();
    if (has_duration) {
      put_duration(call.record.duration_ns);
    }
    out_.pad_to(column + 14);
    out_.put('|');
    out_.put_repeated(' ', 2 + 2 * size_t{call.record.depth});
  }

  void put_cpu(int32_t cpu) {
    out_.put(' ');
    out_.put_padded(cpu, cpu_width_);
    out_.put(") ");
  }

  static std::string label(const Thread& thread) {
    const std::string_view name(thread.comm, strnlen(thread.comm, 7));
    return fmt::format("{:^14}", fmt::format("{}-{}", printable(name), thread.tid));
  }

  // A mark for each power of ten from 10 µs, and microseconds with up to seven digits.
  void put_duration(uint64_t nanoseconds) {
    size_t mark = 0;
    for (uint64_t bound = 10'000; mark < 6 && nanoseconds > bound; bound *= 10) {
      ++mark;
    }
    out_.put(" +!#*@$"[mark]);
    out_.put(' ');
    size_t decimals = 3;
    for (; decimals != 0 && nanoseconds >= 10'000'000; --decimals) {
      nanoseconds /= 10;
    }
    decimals != 0 ? out_.put_fixed(nanoseconds, decimals) : out_.put_decimal(nanoseconds);
    out_.put(" us ");
  }

  size_t cpu_width_;
  std::vector<Cpu> cpus_;
  std::vector<Call> held_;  // at most one for each processor, in order of time
};

}  // namespace

std::unique_ptr<Sink> make_function_lines(Registry& registry, BufferedOutput& out,
                                          const FunctionLineOptions& options) {
  if (options.graph) {
    return std::make_unique<GraphLines>(registry, out, options);
  }
  return std::make_unique<CallLines>(registry, out, options);
}

}  // namespace phost
