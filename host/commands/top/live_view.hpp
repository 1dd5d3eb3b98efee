// Shows a profile again and again while it is being taken.
#pragma once

#include "pipeline/pipeline.hpp"
#include "views/browser/browser.hpp"
#include "views/browser/profile_outline.hpp"

namespace phost {

struct LiveOptions {
  // -d, -z, -K and -U.
  void define(Options& options);

  uint64_t interval_ns = 2'000'000'000;
  bool zero = false;  // each showing starts afresh
  bool hide_kernel = false;
  bool hide_user = false;
};

// Uses the browser if it is open, and otherwise prints. All of it runs on the output thread.
class LiveView : public Sink {
 public:
  struct Parts {
    Pipeline& pipeline;
    Profile& profile;
    Browser& browser;
    const Output& output;
    const HistogramOptions& table;
    const ReportStyle& style;
  };

  LiveView(const phost_host& host, const Parts& parts, LiveOptions options);

  bool consume(const Event& event) override;
  void idle(uint64_t /*time_ns*/) override { attend(); }
  void finish() override;

 private:
  void attend();
  void refresh(std::string_view state);

  Parts parts_;
  LiveOptions options_;
  ProfileOutline outline_;
  std::optional<Profile> shown_;  // a copy, which stands still while the user zooms
  uint64_t refreshed_ns_;
  uint64_t due_ns_;
  uint64_t keys_due_ns_ = 0;
  uint64_t samples_ = 0;  // since the last refresh
  uint64_t kernel_samples_ = 0;
  bool paused_ = false;
  bool left_ = false;
};

}  // namespace phost
