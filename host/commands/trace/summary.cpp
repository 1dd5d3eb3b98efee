#include "commands/trace/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "commands/trace/faults.hpp"
#include "syscalls/errors.hpp"
#include "text/escape.hpp"

namespace phost {
namespace {

double milliseconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

template <class Map, class Order, class Key>
auto sorted_values(const Map& map, Order order, Key key) {
  std::vector<const typename Map::mapped_type*> values;
  values.reserve(map.size());
  for (const auto& entry : map) {
    values.push_back(&entry.second);
  }
  std::ranges::stable_sort(values, order, key);
  return values;
}

}  // namespace

void Summary::call(const TracedCall& call) {
  if (call.call.result) {
    count(call.thread(), *call.call.abi, call.call.number, error_of(*call.call.result), 1)
        .latencies.add(call.duration_ns());
  }
}

void Summary::event(const Event& event) {
  if (event.kind == PHOST_EVENT_SYSCALL_TOTALS) {
    const auto& totals = event.as<phost_syscall_totals>();
    count(event, *event.abi, totals.number, totals.error, totals.count)
        .latencies.add(totals, {reinterpret_cast<const phost_latency_bucket*>(event.payload.data),
                                event.payload.size / sizeof(phost_latency_bucket)});
  } else if (event.kind == PHOST_EVENT_SAMPLE) {
    Group& group = group_of(event);
    const std::string_view fault = fault_kind(*event.as<phost_sample>().type);
    group.major_faults += fault == major_fault ? 1 : 0;
    group.minor_faults += fault == minor_fault ? 1 : 0;
    ++group.events;
    ++events_;
  }
}

Summary::Group& Summary::group_of(const Event& event) {
  Group& group = groups_[options_.by_thread ? event.tid : 0];
  if (event.time_ns >= group.named_ns) {
    group.named_ns = event.time_ns;
    group.pid = event.pid;
    group.tid = event.tid;
    group.comm = event.name();
  }
  return group;
}

Summary::Row& Summary::count(const Event& thread, const phost_abi& abi, uint32_t number,
                             uint32_t error, uint64_t calls) {
  Group& group = group_of(thread);
  group.events += 2 * calls;
  events_ += 2 * calls;
  Row& row = group.rows[{&abi, number}];
  if (row.syscall.empty()) {
    row.syscall = catalogs_.of(abi).name_of(number);
  }
  if (error != 0) {
    row.failures += calls;
    row.errors[error] += calls;
  }
  return row;
}

std::vector<const Summary::Row*> Summary::Group::slowest_first(uint32_t most) const {
  auto sorted =
      sorted_values(rows, std::greater(), [](const Row* row) { return row->latencies.total_ns(); });
  sorted.resize(most != 0 ? std::min<size_t>(most, sorted.size()) : sorted.size());
  return sorted;
}

std::vector<const Summary::Group*> Summary::busiest_last() const {
  return sorted_values(groups_, std::less(), [](const Group* group) { return group->events; });
}

void Summary::put_text(TextBuffer& out) const {
  out.put("\n Summary of events:\n\n");
  for (const Group* group : busiest_last()) {
    put_heading(out, *group);
    for (const Row* row : group->slowest_first(options_.most_rows)) {
      put_row(out, *row);
    }
    out.put("\n\n");
  }
}

void Summary::put_heading(TextBuffer& out, const Group& group) const {
  if (options_.by_thread) {
    out.put(fmt::format(" {} ({}), {} events, {:.1f}%", printable(group.comm), group.tid,
                        group.events,
                        100.0 * static_cast<double>(group.events) / static_cast<double>(events_)));
  } else {
    out.put(fmt::format(" total, {} events", group.events));
  }
  for (const auto& [count, kind] :
       {std::pair{group.major_faults, major_fault}, std::pair{group.minor_faults, minor_fault}}) {
    out.put(count != 0 ? fmt::format(", {} {}s", count, kind) : "");
  }
  out.put(
      "\n\n"
      "   syscall            calls  errors  total       min       avg       max       stddev       "
      "p50       p90       p99\n"
      "                                     (msec)    (msec)    (msec)    (msec)        (%)     "
      "(msec)    (msec)    (msec)\n"
      "   --------------- --------  ------ -------- --------- --------- ---------     ------ "
      "--------- --------- ---------\n");
}

void Summary::put_row(TextBuffer& out, const Row& row) const {
  const Latencies& times = row.latencies;
  out.put(fmt::format(
      "   {:<15} {:8} {:6} {:9.3f} {:9.3f} {:9.3f} {:9.3f} {:9.2f}% {:9.3f} {:9.3f} {:9.3f}\n",
      row.syscall, times.count(), row.failures, milliseconds(times.total_ns()),
      milliseconds(times.min_ns()), milliseconds(times.mean_ns()), milliseconds(times.max_ns()),
      100 * times.relative_error(), milliseconds(times.percentile_ns(50)),
      milliseconds(times.percentile_ns(90)), milliseconds(times.percentile_ns(99))));
  if (options_.errno_counts) {
    for (const auto& [error, count] : row.errors) {
      out.put(fmt::format("\t\t\t\t{}: {}\n", error_name(error), count));
    }
  }
}

void Summary::put_json(TextBuffer& out) const {
  for (const Group* group : busiest_last()) {
    for (const Row* row : group->slowest_first(options_.most_rows)) {
      const Latencies& times = row->latencies;
      out.put(R"({"type":"summary")");
      if (options_.by_thread) {
        out.put(fmt::format(R"(,"pid":{},"tid":{},"comm":)", group->pid, group->tid));
        put_json_string(out, group->comm);
      }
      out.put(fmt::format(
          R"(,"name":"{}","calls":{},"errors":{},"total_ns":{},"min_ns":{},"max_ns":{},"p50_ns":{},"p90_ns":{},"p99_ns":{},"errnos":{{)",
          row->syscall, times.count(), row->failures, times.total_ns(), times.min_ns(),
          times.max_ns(), times.percentile_ns(50), times.percentile_ns(90),
          times.percentile_ns(99)));
      const char* separator = "";
      for (const auto& [error, count] : row->errors) {
        out.put(
            fmt::format(R"({}"{}":{})", std::exchange(separator, ","), error_name(error), count));
      }
      out.put("}}\n");
    }
  }
}

}  // namespace phost
