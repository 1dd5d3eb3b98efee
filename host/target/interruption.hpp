// The signals that ask a live command to end.
#pragma once

namespace phost {

struct Interruption {
  int signal = 0;  // the latest, or 0
  int count = 0;
  bool from_terminal = false;  // then the workload got it too
};

// From now on SIGINT, SIGTERM and SIGHUP are noted, and a closed pipe or a file size limit is an
// error from write. Call it after the workload is forked, which keeps phost's original handlers.
// The third signal kills phost.
void catch_interruptions();
// For a workload that is forked later all the same.
void restore_signal_handlers();
Interruption interruption();

}  // namespace phost
