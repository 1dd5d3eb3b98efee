#include "tracefs.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <phost/cxx/descriptor.hpp>

#include "procfs/kernel_file.hpp"
#include "procfs/tracefs.hpp"

namespace phost::perf {
namespace {

struct EventsFolder {
  Descriptor folder{::openat(procfs::find_tracefs(), "events", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
};

const EventsFolder& events() {
  static const EventsFolder folder;
  return folder;
}

std::vector<std::string> matching(const std::string& folder, const std::string& pattern) {
  if (pattern.find_first_of("*?[") == std::string::npos) {
    return {pattern};
  }
  std::vector<std::string> names = procfs::list_directory(folder, events().folder.get());
  std::erase_if(names, [&](const std::string& name) {
    return ::fnmatch(pattern.c_str(), name.c_str(), 0) != 0;
  });
  return names;
}

std::string path_of(const TracepointName& tracepoint, const char* file) {
  return "./" + tracepoint.system + "/" + tracepoint.name + "/" + file;
}

}  // namespace

void require_tracefs() { procfs::tracefs(); }

std::vector<TracepointName> find_tracepoints(const TracepointName& pattern) {
  std::vector<TracepointName> found;
  for (const std::string& system : matching(".", pattern.system)) {
    for (const std::string& name : matching("./" + system, pattern.name)) {
      TracepointName tracepoint{system, name};
      // ftrace's own record types have a format, but no id by which to open them.
      if (::faccessat(events().folder.get(), path_of(tracepoint, "id").c_str(), F_OK, AT_EACCESS) ==
          0) {
        found.push_back(std::move(tracepoint));
      }
    }
  }
  return found;
}

std::vector<std::string> tracepoint_names() {
  require_tracefs();
  const auto list = procfs::read_file("../available_events", events().folder.get());
  if (!list) {
    throw os_error("cannot read available_events in tracefs", errno, "run as root");
  }
  std::vector<std::string> names;
  for (std::string_view rest = *list; !rest.empty();) {
    names.emplace_back(procfs::take_until(rest, '\n'));
  }
  // That file leaves out what ftrace cannot enable.
  for (const TracepointName& own : find_tracepoints({"ftrace", "*"})) {
    names.push_back("ftrace:" + own.name);
  }
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::optional<std::string> read_tracepoint_format(const TracepointName& tracepoint) {
  return procfs::read_file(path_of(tracepoint, "format"), events().folder.get());
}

}  // namespace phost::perf
