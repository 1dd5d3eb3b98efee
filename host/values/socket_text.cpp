#include "values/socket_text.hpp"

#include <arpa/inet.h>
#include <phost/capture.h>

#include "text/escape.hpp"

namespace phost {
namespace {

// The kernel's name for the protocol, as /proc/net/protocols has it, without "v6".
std::string_view internet_protocol(const phost_socket& socket) {
  if (socket.type == SOCK_RAW) {
    return "RAW";
  }
  switch (socket.protocol) {
    case IPPROTO_ICMP:
    case IPPROTO_ICMPV6:
      return "PING";
    case IPPROTO_SCTP:
      return "SCTP";
    case IPPROTO_UDPLITE:
      return "UDPLITE";
    case IPPROTO_MPTCP:
      return "MPTCP";
    default:
      return socket.type == SOCK_STREAM ? "TCP" : "UDP";
  }
}

void put_endpoint(TextBuffer& out, int family, const uint8_t* address, uint16_t port) {
  char text[INET6_ADDRSTRLEN];
  out.put(family == AF_INET6 ? "[" : "");
  out.put(inet_ntop(family, address, text, sizeof text));
  out.put(family == AF_INET6 ? "]:" : ":");
  out.put_decimal(port);
}

void put_internet(TextBuffer& out, const phost_socket& socket) {
  out.put(internet_protocol(socket));
  out.put(socket.family == AF_INET6 ? "v6:[" : ":[");
  if (socket.local_port == 0) {
    out.put_decimal(socket.inode);
    return;
  }
  put_endpoint(out, socket.family, socket.local_address, socket.local_port);
  if (socket.remote_port != 0) {
    out.put("->");
    put_endpoint(out, socket.family, socket.remote_address, socket.remote_port);
  }
}

void put_unix(TextBuffer& out, const phost_socket& socket, std::string_view name) {
  out.put(socket.type == SOCK_STREAM ? "UNIX-STREAM:[" : "UNIX:[");
  out.put_decimal(socket.inode);
  if (socket.peer_inode != 0) {
    out.put("->");
    out.put_decimal(socket.peer_inode);
  }
  if (!name.empty()) {
    const bool abstract = name[0] == '\0';
    out.put(abstract ? ",@" : ",");
    put_strace_quoted(out, abstract ? name.substr(1) : name.substr(0, name.find('\0')));
  }
}

}  // namespace

void put_socket(TextBuffer& out, Bytes capture) {
  phost_socket socket;
  std::memcpy(&socket, capture.data(), sizeof socket);
  if (socket.family == AF_INET || socket.family == AF_INET6) {
    put_internet(out, socket);
  } else if (socket.family == AF_UNIX) {
    put_unix(out, socket, as_text(capture.subspan(sizeof socket)));
  } else {
    out.put(socket.family == AF_NETLINK  ? "NETLINK:["
            : socket.family == AF_PACKET ? "PACKET:["
                                         : "socket:[");
    out.put_decimal(socket.inode);
  }
  out.put(']');
}

}  // namespace phost
