#include "commands/top/live_view.hpp"

#include <fmt/core.h>

#include <phost/cxx/source.hpp>

#include "cli/values.hpp"
#include "target/interruption.hpp"
#include "views/graph_text.hpp"

namespace phost {
namespace {

constexpr uint64_t millisecond = 1'000'000;
constexpr uint64_t kept_eighths = 7;  // at each refresh, as in perf

}  // namespace

void LiveOptions::define(Options& options) {
  options.value({'d', "delay"}, "SECONDS", "the time between refreshes (2)",
                [this](const std::string& text) {
                  const double seconds = parse_decimal(text);
                  if (seconds < 0.01 || seconds > 1e6) {
                    throw Error(PHOST_BAD_INPUT, "it must be from 0.01 to 1000000");
                  }
                  interval_ns = static_cast<uint64_t>(seconds * 1e9);
                });
  options.flag({'z', "zero"}, "show only the samples since the last refresh", zero);
  options.flag({'K', "hide_kernel_symbols"}, "leave out samples taken in the kernel", hide_kernel);
  options.flag({'U', "hide_user_symbols"}, "leave out samples taken in user space", hide_user);
}

LiveView::LiveView(const phost_host& host, const Parts& parts, LiveOptions options)
    : parts_(parts),
      options_(options),
      outline_(host, parts.table, parts.style),
      refreshed_ns_(monotonic_ns()),
      due_ns_(refreshed_ns_ + options.interval_ns) {
  if (!parts_.browser.is_open()) {
    return;
  }
  due_ns_ = std::min(due_ns_, refreshed_ns_ + 250 * millisecond);
  outline_.show(shown_.emplace(parts_.profile), "collecting");
  outline_.add_key('p', "pause the screen, or go on", [this] {
    paused_ = !paused_;
    outline_.show(*shown_, paused_ ? "paused" : "");
    return "";
  });
  outline_.add_key('z', "show only the samples since the last refresh, or let them fade", [this] {
    options_.zero = !options_.zero;
    return options_.zero ? "Each refresh starts afresh" : "Old samples fade";
  });
}

bool LiveView::consume(const Event& event) {
  if (event.kind == PHOST_EVENT_SAMPLE) {
    const bool in_kernel = (event.as<phost_sample>().flags & PHOST_SAMPLE_KERNEL) != 0;
    kernel_samples_ += in_kernel ? 1 : 0;
    // Under a backlog there is no idle moment.
    if (++samples_ % 256 == 0) {
      attend();
    }
    if (in_kernel ? options_.hide_kernel : options_.hide_user) {
      return !left_;
    }
  }
  parts_.profile.add(event);
  return !left_;
}

// When the processes have ended, the browser stays until the user leaves.
void LiveView::finish() {
  if (!parts_.browser.is_open()) {
    refresh("  ended");
    return;
  }
  paused_ = false;
  refresh("  ended");
  while (!left_ && interruption().count == 0 && parts_.browser.turn(outline_, 100)) {
  }
  parts_.browser.close();
}

void LiveView::attend() {
  const uint64_t now_ns = monotonic_ns();
  if (now_ns >= due_ns_) {
    refresh("");
    due_ns_ = monotonic_ns() + options_.interval_ns;
  }
  if (parts_.browser.is_open() && !left_ && now_ns >= keys_due_ns_) {
    keys_due_ns_ = now_ns + 15 * millisecond;
    if (!parts_.browser.turn(outline_, 0)) {
      left_ = true;
      parts_.pipeline.stop();
    }
  }
}

void LiveView::refresh(std::string_view state) {
  const uint64_t now_ns = monotonic_ns();
  const std::string rates =
      fmt::format("{} samples/s  kernel: {:.1f}%{}",
                  samples_ * 1'000'000'000 / std::max<uint64_t>(now_ns - refreshed_ns_, 1),
                  percentage(kernel_samples_, samples_), state);
  refreshed_ns_ = now_ns;
  samples_ = kernel_samples_ = 0;
  if (!parts_.browser.is_open()) {
    parts_.output.write(parts_.output.is_terminal() ? "\x1b[H\x1b[J" : "");
    parts_.output.write(parts_.style.quiet ? "" : "# " + rates + "\n");
    print_report(parts_.output, parts_.profile, parts_.table, parts_.style);
  } else if (!paused_) {
    outline_.show(shown_.emplace(parts_.profile), rates);
  }
  parts_.profile.thin(options_.zero ? 0 : kept_eighths);
}

}  // namespace phost
