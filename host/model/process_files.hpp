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

  // The file of a MAPPING event, or nothing. One that `grows` may have been written to since.
  [[nodiscard]] Descriptor open_mapped(const phost_event& event, const std::string& path,
                                       bool grows) const;

 private:
  struct Root {
    Descriptor folder;
    uint64_t mount;
    uint64_t inode;
  };

  std::deque<Root> roots_;  // the most recently seen first
};

// A copy of the mapped vdso from the process's memory, or nothing.
Descriptor copy_vdso(const phost_event& event);

// The /tmp of a root directory. It outlasts the mount namespace, as a path through the root does
// not.
Descriptor open_temporary_folder(int root_fd);

struct Identity {
  int32_t namespace_pid;
  uint32_t uid;
};
// If the process has gone: its own pid, and root.
Identity identity_of(int32_t pid);

int64_t modified_ns(const Descriptor& file);

}  // namespace phost
