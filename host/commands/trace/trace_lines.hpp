// A trace as lines, in any syntax.
#pragma once

#include <memory>

#include "commands/trace/trace_view.hpp"
#include "text/buffered_output.hpp"
#include "values/style.hpp"
#include "views/symbolizer.hpp"

namespace phost {

struct LineOptions {
  Style style;
  bool absolute_time = false;
  bool no_comm = false;
  bool show_cpu = false;
  bool has_durations = true;  // false if no syscall will need the column
};

class TraceLines : public TraceView {
 public:
  // A call's entry, shown as the tracepoint that -e named.
  virtual void entry_event(const TracedCall& call) = 0;
};

std::unique_ptr<TraceLines> make_text_lines(BufferedOutput& out, Catalogs& catalogs,
                                            Symbolizer& symbolizer, const LineOptions& options);
std::unique_ptr<TraceLines> make_json_lines(BufferedOutput& out, Catalogs& catalogs,
                                            Symbolizer& symbolizer, const LineOptions& options);

constexpr std::string_view entry_tracepoint = "syscalls:sys_enter_";

// Such as "syscalls:sys_enter_openat".
inline std::string entry_event_name(Catalogs& catalogs, const Call& call) {
  return std::string(entry_tracepoint) + catalogs.of(*call.abi).name_of(call.number);
}

}  // namespace phost
