// The lines of perf trace, and those of strace -f.
#include <sys/wait.h>

#include "commands/trace/faults.hpp"
#include "commands/trace/stack_lines.hpp"
#include "commands/trace/trace_lines.hpp"
#include "syscalls/call_printer.hpp"
#include "syscalls/signal_printer.hpp"
#include "text/escape.hpp"
#include "views/thread_label.hpp"

namespace phost {
namespace {

class TextLines final : public TraceLines {
 public:
  TextLines(BufferedOutput& out, Catalogs& catalogs, Symbolizer& symbolizer,
            const LineOptions& options)
      : out_(out),
        catalogs_(catalogs),
        options_(options),
        strace_(options.style.syntax == Syntax::strace),
        calls_(catalogs, options.style),
        fields_(options.style),
        signals_(options.style),
        stacks_(symbolizer, options.style) {
    if (options.absolute_time) {
      origin_ns_ = 0;
    }
  }

  void blocked(const TracedCall& call) override {
    begin_line(call.entry.time_ns, std::nullopt, call.entry);
    calls_.put_unfinished(out_, call.call);
    end_line(&call.entry);
  }

  void call(const TracedCall& call) override {
    if (call.was_shown_blocked && call.exit == nullptr) {
      return;
    }
    begin_line(call.entry.time_ns,
               call.exit != nullptr ? std::optional(call.duration_ns()) : std::nullopt,
               call.thread());
    call.was_shown_blocked ? calls_.put_resumed(out_, call.call) : calls_.put_call(out_, call.call);
    end_line(call.was_shown_blocked ? nullptr : &call.entry);
  }

  void entry_event(const TracedCall& call) override {
    begin_line(call.entry.time_ns, std::nullopt, call.entry);
    calls_.put_entry_event(out_, entry_event_name(catalogs_, call.call), call.call);
    end_line(&call.entry);
  }

  void event(const Event& event) override {
    if (event.kind == PHOST_EVENT_LOST) {
      out_.put("LOST ");
      out_.put_decimal(event.as<phost_lost>().count);
      out_.put(" events!");
    } else if (event.kind == PHOST_EVENT_STATUS &&
               (strace_ || event.as<phost_status_change>().last != 0)) {
      begin_line(event.time_ns, std::nullopt, event);
      put_status(event.as<phost_status_change>().wait_status);
    } else if (event.kind == PHOST_EVENT_SIGNAL) {
      begin_line(event.time_ns, std::nullopt, event);
      signals_.put(out_, event.as<phost_signal>());
    } else if (event.kind == PHOST_EVENT_SAMPLE) {
      begin_line(event.time_ns, std::nullopt, event);
      put_sample(event);
    } else {
      return;
    }
    end_line(&event);
  }

  void flush() override { out_.flush(); }

 private:
  void begin_line(uint64_t time_ns, std::optional<uint64_t> duration_ns, const Event& thread) {
    if (strace_) {
      put_thread(thread);
      if (options_.absolute_time) {
        out_.put_fixed(time_ns / 1000, 6);
        out_.put(' ');
      }
      return;
    }
    origin_ns_ = std::min(origin_ns_, time_ns);
    out_.put_fixed((time_ns - origin_ns_) / 1000, 3, 10);
    if (options_.show_cpu) {
      put_cpu(thread.cpu);
    }
    if (duration_ns) {
      put_duration(*duration_ns);
    } else {
      out_.put(options_.has_durations ? " (         ): " : " ");
    }
    put_thread(thread);
  }

  void put_cpu(int32_t cpu) {
    out_.put(" [");
    cpu >= 0 ? out_.put_padded(cpu, 3, '0') : out_.put("---");
    out_.put(']');
  }

  void put_duration(uint64_t nanoseconds) {
    const bool stands_out = options_.style.colour && nanoseconds >= 1'000'000;
    out_.put(stands_out ? " (\x1b[33m" : " (");
    out_.put_fixed((nanoseconds + 500) / 1000, 3, 6);
    out_.put(stands_out ? " ms\x1b[m): " : " ms): ");
  }

  void put_thread(const Event& thread) {
    label_.put(out_, thread, [&](TextBuffer& label) {
      if (!strace_ && !options_.no_comm) {
        put_printable(label, thread.name());
        label.put('/');
      }
      label.put_signed(thread.tid);
      label.pad_to(strace_ ? 5 : 0);
      label.put(' ');
    });
  }

  void put_status(int32_t status) {
    if (WIFSIGNALED(status)) {
      out_.put("+++ killed by ");
      out_.put(signal_name(WTERMSIG(status)));
      out_.put(WCOREDUMP(status) ? " (core dumped) +++" : " +++");
    } else {
      out_.put("+++ exited with ");
      out_.put_decimal(WEXITSTATUS(status));
      out_.put(" +++");
    }
  }

  void put_sample(const Event& event) {
    const auto& sample = event.as<phost_sample>();
    if (const std::string_view fault = fault_kind(*sample.type); !fault.empty()) {
      out_.put(fault);
      out_.put(" [");
      stacks_.put_place(out_, event.frames.front(), event.time_ns);
      out_.put("] => 0x");
      out_.put_hex(sample.address);
    } else {
      put_printable(out_, sample.type->name);
      out_.put('(');
      fields_.put(out_, *sample.type, event.payload);
      out_.put(')');
    }
  }

  void end_line(const Event* with_stack) {
    out_.put('\n');
    if (with_stack != nullptr && with_stack->has_stack()) {
      stacks_.put(out_, *with_stack);
    }
    out_.flush_if_full();
  }

  BufferedOutput& out_;
  Catalogs& catalogs_;
  LineOptions options_;
  bool strace_;
  CallPrinter calls_;
  FieldPrinter fields_;
  SignalPrinter signals_;
  StackLines stacks_;
  uint64_t origin_ns_ = UINT64_MAX;
  ThreadLabel label_;
};

}  // namespace

std::unique_ptr<TraceLines> make_text_lines(BufferedOutput& out, Catalogs& catalogs,
                                            Symbolizer& symbolizer, const LineOptions& options) {
  return std::make_unique<TextLines>(out, catalogs, symbolizer, options);
}

}  // namespace phost
