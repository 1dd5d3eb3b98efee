#include "sockets.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
// The C library's definitions must come before the kernel's.
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>

#include <cstring>

namespace phost::tracing {
namespace {

constexpr size_t most_remembered = 4096;

struct Address {
  union {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
    sockaddr_un local;
    sockaddr_storage storage{};
  };
  socklen_t length = sizeof(sockaddr_storage);

  // Returns the port.
  uint16_t copy_internet(uint8_t* to) const {
    if (any.sa_family == AF_INET) {
      std::memcpy(to, &v4.sin_addr, sizeof v4.sin_addr);
      return ntohs(v4.sin_port);
    }
    if (any.sa_family == AF_INET6) {
      std::memcpy(to, &v6.sin6_addr, sizeof v6.sin6_addr);
      return ntohs(v6.sin6_port);
    }
    return 0;
  }

  [[nodiscard]] std::string unix_name() const {
    constexpr size_t start = offsetof(sockaddr_un, sun_path);
    if (any.sa_family != AF_UNIX || length <= start) {
      return {};
    }
    const size_t size = std::min(length - start, sizeof local.sun_path);
    return {local.sun_path, local.sun_path[0] == '\0' ? size : strnlen(local.sun_path, size)};
  }
};

int option_of(const Descriptor& socket, int name) {
  int value = 0;
  socklen_t length = sizeof value;
  getsockopt(socket.get(), SOL_SOCKET, name, &value, &length);
  return value;
}

// The process's table need not be the thread's, so the inode is checked.
Descriptor borrow(const Tracee& tracee, int32_t fd, uint64_t inode) {
  const Descriptor process = open_process(tracee.pid());
  Descriptor copy(static_cast<int>(syscall(SYS_pidfd_getfd, process.get(), fd, 0)));
  struct stat status{};
  return fstat(copy.get(), &status) == 0 && status.st_ino == inode ? std::move(copy) : Descriptor();
}

}  // namespace

uint64_t Sockets::unix_peer(uint64_t inode) {
  if (!diagnostics_) {
    diagnostics_ = Descriptor(socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK, NETLINK_SOCK_DIAG));
  }
  const struct {
    nlmsghdr header;
    unix_diag_req body;
  } question{{sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
             {.sdiag_family = AF_UNIX,
              .udiag_ino = static_cast<uint32_t>(inode),
              .udiag_show = UDIAG_SHOW_PEER,
              .udiag_cookie = {~0U, ~0U}}};
  // The peer is the only optional attribute asked for, and precedes those that are always sent.
  struct {
    nlmsghdr header;
    unix_diag_msg body;
    nlattr attribute;
    uint32_t peer;
  } answer{};
  send(diagnostics_.get(), &question, sizeof question, 0);
  recv(diagnostics_.get(), &answer, sizeof answer, 0);
  const bool found = answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY &&
                     answer.attribute.nla_type == UNIX_DIAG_PEER;
  return found ? answer.peer : 0;
}

std::optional<Socket> Sockets::describe(const Tracee& tracee, int32_t fd, uint64_t inode) {
  if (const auto known = connected_.find(inode); known != connected_.end()) {
    return known->second;
  }
  const Descriptor copy = borrow(tracee, fd, inode);
  if (!copy) {
    return std::nullopt;
  }
  Address local;
  Address remote;
  getsockname(copy.get(), &local.any, &local.length);
  const bool has_peer = getpeername(copy.get(), &remote.any, &remote.length) == 0;

  Socket found{{.inode = inode}, local.unix_name()};
  phost_socket& ends = found.endpoints;
  ends.family = static_cast<uint16_t>(option_of(copy, SO_DOMAIN));
  ends.type = static_cast<uint16_t>(option_of(copy, SO_TYPE));
  ends.protocol = static_cast<uint32_t>(option_of(copy, SO_PROTOCOL));
  ends.local_port = local.copy_internet(ends.local_address);
  ends.remote_port = remote.copy_internet(ends.remote_address);
  ends.peer_inode = has_peer && ends.family == AF_UNIX ? unix_peer(inode) : 0;

  if (ends.type == SOCK_STREAM && (ends.remote_port != 0 || ends.peer_inode != 0)) {
    if (connected_.size() == most_remembered) {
      connected_.clear();
    }
    connected_.emplace(inode, found);
  }
  return found;
}

}  // namespace phost::tracing
