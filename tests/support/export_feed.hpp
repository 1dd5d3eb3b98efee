// Feeds made-up events to a built export plugin, as the host would.
#pragma once

#include <phost/export.h>

#include <string>
#include <vector>

namespace phost::test {

// Printable, as all of the host's text is, and with a meaning in every format.
inline const std::string hostile_name =
    R"(</script><img src=x onerror="document.title='run'"><!-- a;b \" \ é)";

struct FedEvent {
  // Outermost first. A name that starts with '+' is inlined into the one before it. Each function
  // is in /bin/app and NAME.c, at the line that its name's length gives.
  std::vector<std::string> stack;
  uint64_t weight = 1;
  uint64_t time_ns = 0;
  uint64_t duration_ns = 0;
  std::string type = "clock";  // the only type that counts nanoseconds, apart from "syscalls"
  std::string comm = "app";
  int32_t tid = 7;  // of process 7
  uint32_t kind = PHOST_EXPORT_SAMPLE;
  std::string details;
  int32_t cpu = -1;
};

// What the plugin of a format writes for these events.
std::string exported(const std::string& format, const std::vector<FedEvent>& events,
                     const std::string& title = "test", uint32_t flags = 0);

}  // namespace phost::test
