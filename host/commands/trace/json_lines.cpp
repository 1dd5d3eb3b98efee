// A trace as one JSON object a line.
#include <sys/wait.h>

#include "commands/trace/trace_lines.hpp"
#include "syscalls/call_printer.hpp"
#include "syscalls/signal_printer.hpp"
#include "views/json_events.hpp"

namespace phost {
namespace {

class JsonLines final : public TraceLines {
 public:
  JsonLines(BufferedOutput& out, Catalogs& catalogs, Symbolizer& symbolizer,
            const LineOptions& options)
      : out_(out),
        catalogs_(catalogs),
        show_cpu_(options.show_cpu),
        calls_(catalogs, options.style),
        signals_(options.style),
        events_(symbolizer) {}

  void call(const TracedCall& call) override {
    events_.begin(out_, "syscall", call.thread(), call.entry.time_ns);
    out_.put(',');
    calls_.put_call(out_, call.call);
    if (call.exit != nullptr) {
      out_.put(R"(,"duration_ns":)");
      out_.put_decimal(call.duration_ns());
    }
    end(call.entry);
  }

  void entry_event(const TracedCall& call) override {
    events_.begin(out_, "event", call.entry, call.entry.time_ns);
    out_.put(',');
    calls_.put_entry_event(out_, entry_event_name(catalogs_, call.call), call.call);
    end(call.entry);
  }

  void event(const Event& event) override {
    if (event.kind == PHOST_EVENT_SAMPLE) {
      events_.put_sample(out_, event);
    } else if (event.kind == PHOST_EVENT_LOST) {
      events_.put_lost(out_, event);
    } else if (event.kind == PHOST_EVENT_SIGNAL) {
      events_.begin(out_, "signal", event, event.time_ns);
      out_.put(',');
      signals_.put(out_, event.as<phost_signal>());
      end(event);
    } else if (event.kind == PHOST_EVENT_STATUS && event.as<phost_status_change>().last != 0) {
      events_.begin(out_, "exit", event, event.time_ns);
      put_status(event.as<phost_status_change>().wait_status);
      end(event);
    }
    out_.flush_if_full();
  }

  void flush() override { out_.flush(); }

 private:
  void put_status(int32_t status) {
    if (WIFSIGNALED(status)) {
      out_.put(R"(,"signal":")");
      out_.put(signal_name(WTERMSIG(status)));
      out_.put(WCOREDUMP(status) ? R"(","core_dumped":true)" : R"(","core_dumped":false)");
    } else {
      out_.put(R"(,"status":)");
      out_.put_decimal(WEXITSTATUS(status));
    }
  }

  void end(const Event& event) {
    if (show_cpu_ && event.cpu >= 0) {
      out_.put(R"(,"cpu":)");
      out_.put_signed(event.cpu);
    }
    events_.end(out_, event);
    out_.flush_if_full();
  }

  BufferedOutput& out_;
  Catalogs& catalogs_;
  bool show_cpu_;
  CallPrinter calls_;
  SignalPrinter signals_;
  JsonEvents events_;
};

}  // namespace

std::unique_ptr<TraceLines> make_json_lines(BufferedOutput& out, Catalogs& catalogs,
                                            Symbolizer& symbolizer, const LineOptions& options) {
  return std::make_unique<JsonLines>(out, catalogs, symbolizer, options);
}

}  // namespace phost
