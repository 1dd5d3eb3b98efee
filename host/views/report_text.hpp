// A profile as `perf report --stdio` prints it.
#pragma once

#include "profile/histogram.hpp"
#include "text/output.hpp"

namespace phost {

struct ReportStyle {
  // -n, --show-total-period, -q, -t and --percentage.
  void define(Options& options);

  bool show_samples = false;
  bool show_period = false;
  bool quiet = false;     // no comments
  bool relative = false;  // percentages are of the selected samples, not of all
  double least_percent = 0;
  std::string separator;  // between cells, instead of aligning them
};

// Fills a profile and prints it at the end, which a recording that is cut short also reaches.
class ReportText : public Sink {
 public:
  ReportText(const Output& output, Profile& profile, const HistogramOptions& options,
             const ReportStyle& style)
      : output_(output), profile_(profile), options_(options), style_(style) {}

  bool consume(const Event& event) override {
    profile_.add(event);
    return true;
  }
  void finish() override;

 private:
  const Output& output_;
  Profile& profile_;
  const HistogramOptions& options_;
  const ReportStyle& style_;
};

}  // namespace phost
