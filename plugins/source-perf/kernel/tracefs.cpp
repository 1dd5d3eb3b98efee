#include "tracefs.hpp"

#include <fnmatch.h>
#include <sys/mount.h>

#include <algorithm>
#include <phost/cxx/descriptor.hpp>

#include "procfs/kernel_file.hpp"

namespace phost::perf {
namespace {

// The "events" folder. Where tracefs is not mounted, it is that of a mount which is attached
// nowhere, so that nobody else sees it and it ends with the process.
struct EventsFolder {
  EventsFolder() {
    for (const char* path : {"/sys/kernel/tracing/events", "/sys/kernel/debug/tracing/events"}) {
      if (open(AT_FDCWD, path)) {
        return;
      }
    }
    const Descriptor context(::fsopen("tracefs", FSOPEN_CLOEXEC));
    if (context && ::fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0) {
      mount = Descriptor(::fsmount(context.get(), FSMOUNT_CLOEXEC, 0));
    }
    if (!mount || !open(mount.get(), "events")) {
      failure = errno;
    }
  }

  bool open(int directory, const char* path) {
    folder = Descriptor(::openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    return static_cast<bool>(folder);
  }

  Descriptor mount;
  Descriptor folder;
  int failure = 0;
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

void require_tracefs() {
  if (events().failure == ENODEV) {
    throw Error(PHOST_UNSUPPORTED, "this kernel has no tracefs",
                "tracepoints need a kernel built with CONFIG_EVENT_TRACING");
  }
  if (events().failure != 0) {
    throw os_error("cannot read tracefs, which lists the tracepoints", events().failure,
                   "run as root, or mount tracefs at /sys/kernel/tracing for this user to read");
  }
}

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
