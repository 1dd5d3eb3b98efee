// Which samples of a recording the user wants.
#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"
#include "pipeline/event.hpp"
#include "views/symbolizer.hpp"

namespace phost {

class SampleFilter {
 public:
  explicit SampleFilter(Symbolizer& symbolizer) : symbolizer_(symbolizer) {}

  void define(Options& options);
  // Throws if --event names something that is not among these.
  void check(std::span<const phost_event_type* const> types) const;

  [[nodiscard]] bool names_functions() const { return !symbols_.empty() || !symbol_part_.empty(); }

  // By time, processor and event. What fails this is no part of any total.
  [[nodiscard]] bool in_scope(const Event& event) const;
  // By thread, and by the object and function that were running.
  bool selects(const Event& event);
  // By thread alone.
  [[nodiscard]] bool selects_thread(const Event& event) const;
  bool accepts(const Event& event) { return in_scope(event) && selects(event); }

 private:
  struct TimeRange {
    uint64_t first_ns;
    uint64_t last_ns;
  };

  void add_times(const std::string& text);
  [[nodiscard]] bool selects(const Site& site) const;

  Symbolizer& symbolizer_;
  std::vector<std::string> comms_;
  std::vector<std::string> objects_;
  std::vector<std::string> symbols_;
  std::string symbol_part_;
  bool named_only_ = false;
  std::vector<std::string> events_;
  std::vector<int32_t> pids_;
  std::vector<int32_t> tids_;
  std::vector<int32_t> cpus_;
  std::vector<TimeRange> times_;
};

}  // namespace phost
