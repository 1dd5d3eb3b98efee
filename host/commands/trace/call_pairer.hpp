// Pairs syscall entries with their exits.
#pragma once

#include <deque>
#include <unordered_map>

#include "commands/trace/trace_filter.hpp"
#include "pipeline/packed_event.hpp"

namespace phost {

// A view gets each call whole and in the order in which calls began, so what happens during a call
// waits in line behind it. A call that outlasts the patience is shown as blocked and leaves the
// line, which it joins again when it ends.
class CallPairer : public Sink {
 public:
  CallPairer(Catalogs& catalogs, TraceFilter& view, uint64_t patience_ns)
      : catalogs_(catalogs), view_(view), patience_ns_(patience_ns) {}

  bool consume(const Event& event) override;
  void idle(uint64_t time_ns) override;
  void finish() override;

 private:
  struct Held {
    OwnedEvent event;
    OwnedEvent exit;
    std::vector<uint8_t> late_captures;
    bool in_progress = false;
    bool has_exit = false;
    bool shown_blocked = false;
  };

  Held* hold(const Event& event);
  Held* take_call_of(int32_t tid);
  void begin_call(const Event& entry);
  void end_call(int32_t tid, const Event* exit);
  void advance(uint64_t time_ns);
  void show(Held& held, const Event* exit);

  Catalogs& catalogs_;
  TraceFilter& view_;
  uint64_t patience_ns_;
  std::deque<Held> storage_;
  std::vector<Held*> unused_;
  std::deque<Held*> line_;
  // Calls in progress by thread. The latest stays out of the map, as its exit usually comes next.
  std::unordered_map<int32_t, Held*> calls_;
  Held* latest_call_ = nullptr;
};

}  // namespace phost
