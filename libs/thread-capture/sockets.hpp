// The endpoints of a traced thread's sockets.
#pragma once

#include <phost/capture.h>

#include <optional>
#include <unordered_map>

#include "tracee.hpp"

namespace phost::tracing {

struct Socket {
  phost_socket endpoints;
  std::string name;  // that a Unix socket is bound to
};

class Sockets {
 public:
  // Asks a copy of the descriptor, so it works in any network namespace. Gives nothing where
  // pidfd_getfd is refused.
  std::optional<Socket> describe(const Tracee& tracee, int32_t fd, uint64_t inode);

 private:
  uint64_t unix_peer(uint64_t inode);

  std::unordered_map<uint64_t, Socket> connected_;  // streams, whose ends no longer change
  Descriptor diagnostics_;
};

}  // namespace phost::tracing
