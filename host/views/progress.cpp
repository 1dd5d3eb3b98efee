#include "views/progress.hpp"

#include <fmt/core.h>

#include <phost/cxx/descriptor.hpp>
#include <phost/cxx/source.hpp>

namespace phost {
namespace {

constexpr uint64_t interval_ns = 250'000'000;

}  // namespace

Progress::Progress(Sink& next)
    : next_(next),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      due_ns_(monotonic_ns() + interval_ns) {}

bool Progress::consume(const Event& event) {
  if (on_terminal_ && event.time_ns != 0) {
    first_ns_ = events_++ == 0 ? event.time_ns : std::min(first_ns_, event.time_ns);
    if (const uint64_t now_ns = monotonic_ns(); now_ns >= due_ns_) {
      due_ns_ = now_ns + interval_ns;
      shown_ = true;
      // The cursor goes back to the start, so that a message from elsewhere replaces this one.
      write_all(STDERR_FILENO,
                fmt::format("phost: read {} events, {:.1f} s of the recording\x1b[K\r", events_,
                            static_cast<double>(event.time_ns - first_ns_) / 1e9));
    }
  }
  return next_.consume(event);
}

void Progress::finish() {
  erase();
  next_.finish();
}

void Progress::erase() {
  if (std::exchange(shown_, false)) {
    write_all(STDERR_FILENO, "\x1b[K");
  }
}

}  // namespace phost
