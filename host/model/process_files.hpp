// Opening files as a live process sees them.
#pragma once

#include <phost/draft/event.h>

#include <deque>
#include <phost/cxx/descriptor.hpp>
#include <string>

namespace phost {

// A mapping is heard of some time after it was made. By then the process may have gone, and its
// path may lead to another file, which must not be taken for it.
class ProcessFiles {
 public:
  // The process's root directory, or -1 if that is phost's own or unknown. It stays open.
  int root_of(int32_t pid);

  // The /tmp of a root directory, or -1. It stays open, and outlasts the mount namespace as a path
  // through the root does not.
  int temporary_folder_of(int root_fd);

  // The file of a MAPPING event, or nothing. One that `grows` may have been written to since; any
  // other must be ELF.
  Descriptor open_mapped(const phost_event& event, const std::string& path, bool grows);

  // Whether something was left unopened for want of descriptors.
  [[nodiscard]] bool ran_short() const { return ran_short_; }

 private:
  struct Folder {
    Descriptor handle;
    uint64_t mount;
    uint64_t inode;
  };

  int keep(Descriptor folder, std::deque<Folder>& kept);
  bool can_spare(const Descriptor& file);

  // The most recently seen come first.
  std::deque<Folder> roots_;
  std::deque<Folder> temporary_folders_;
  bool ran_short_ = false;
};

// A copy of the mapped vdso from the process's memory, or nothing.
Descriptor copy_vdso(const phost_event& event);

struct Identity {
  int32_t namespace_pid;
  uint32_t uid;
};
// If the process has gone: its own pid, and root.
Identity identity_of(int32_t pid);

int64_t modified_ns(const Descriptor& file);

}  // namespace phost
