#include "tracefs.hpp"

#include <fcntl.h>
#include <sys/mount.h>

#include <phost/cxx/descriptor.hpp>

namespace phost::procfs {
namespace {

struct TopFolder {
  TopFolder() {
    for (const char* path : {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"}) {
      if (open(AT_FDCWD, path)) {
        return;
      }
    }
    const Descriptor context(::fsopen("tracefs", FSOPEN_CLOEXEC));
    if (context && ::fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0) {
      mount = Descriptor(::fsmount(context.get(), FSMOUNT_CLOEXEC, 0));
    }
    if (!mount || !open(mount.get(), ".")) {
      failure = errno;
    }
  }

  // A mount point exists whether or not anything is mounted on it.
  bool open(int directory, const char* path) {
    Descriptor opened(::openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (opened && ::faccessat(opened.get(), "events", R_OK, AT_EACCESS) == 0) {
      folder = std::move(opened);
    }
    return static_cast<bool>(folder);
  }

  Descriptor mount;
  Descriptor folder;
  int failure = 0;
};

}  // namespace

int find_tracefs() {
  static const TopFolder top;
  errno = top.failure;
  return top.folder.get();
}

int tracefs() {
  const int folder = find_tracefs();
  if (folder < 0 && errno == ENODEV) {
    throw Error(PHOST_UNSUPPORTED, "this kernel has no tracefs",
                "tracepoints need a kernel built with CONFIG_EVENT_TRACING");
  }
  if (folder < 0) {
    const int failure = errno;
    throw os_error("cannot read tracefs, which lists the tracepoints", failure,
                   "run as root, or mount tracefs at /sys/kernel/tracing for this user to read");
  }
  return folder;
}

}  // namespace phost::procfs
