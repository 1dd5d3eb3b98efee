/* Socket calls among sockets of this process, on loopback and in the Unix domain. */
/* The trace has the results. NOLINTBEGIN(bugprone-unused-return-value) */
#include <linux/filter.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static char text[256];

static void internet(void) {
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  struct sockaddr_in6 address6 = {AF_INET6, 0, 0, IN6ADDR_LOOPBACK_INIT};
  struct sockaddr_storage peer;
  struct linger linger = {1, 5};
  socklen_t length = sizeof address;
  int number = 1;
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, IPPROTO_TCP);
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &number, sizeof number);
  setsockopt(client, SOL_SOCKET, SO_LINGER, &linger, sizeof linger);
  setsockopt(client, SOL_TCP, TCP_NODELAY, &number, sizeof number);
  setsockopt(client, SOL_IP, IP_TTL, &number, sizeof number);
  bind(listener, &address, length);
  listen(listener, 1);
  getsockname(listener, &address, &length);
  connect(client, &address, length);
  length = sizeof peer;
  const int server = accept4(listener, (struct sockaddr*)&peer, &length, SOCK_CLOEXEC);
  send(client, "request", 7, MSG_NOSIGNAL);
  recv(server, text, 4, MSG_PEEK | MSG_WAITALL);
  length = sizeof number;
  getsockopt(client, SOL_SOCKET, SO_ERROR, &number, &length);
  getpeername(listener, (struct sockaddr*)&peer, &length);
  shutdown(client, SHUT_WR);
  recv(server, text, sizeof text, 0);
  recv(server, text, sizeof text, 0);

  const int datagrams = socket(AF_INET6, SOCK_DGRAM, 0);
  length = sizeof address6;
  setsockopt(datagrams, SOL_IPV6, IPV6_V6ONLY, &number, sizeof number);
  bind(datagrams, &address6, length);
  getsockname(datagrams, &address6, &length);
  sendto(datagrams, "datagram", 8, 0, &address6, length);
  recvfrom(datagrams, text, 4, MSG_TRUNC | MSG_DONTWAIT, &address6, &length);

  struct ifreq interface = {.ifr_name = "lo"};
  ioctl(client, SIOCGIFINDEX, &interface);
  ioctl(client, SIOCGIFNAME, &interface);
  ioctl(client, SIOCGIFFLAGS, &interface);
  ioctl(client, SIOCGIFADDR, &interface);
  ioctl(client, SIOCGIFMTU, &interface);
  ioctl(client, SIOCGIFHWADDR, &interface);
}

static void local(void) {
  struct sockaddr_un abstract = {AF_UNIX, "\0phost\0test"};
  struct sockaddr_un named = {AF_UNIX, "socket"};
  struct ucred credentials;
  socklen_t length = sizeof credentials;
  int ends[2];
  int on = 1;
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  bind(ends[0], &named, sizeof named);
  bind(ends[0], &abstract, 13);
  getsockopt(ends[0], SOL_SOCKET, SO_PEERCRED, &credentials, &length);
  setsockopt(ends[1], SOL_SOCKET, SO_PASSCRED, &on, sizeof on);

  struct {
    struct cmsghdr header;
    int descriptors[2];
  } control = {{CMSG_LEN(8), SOL_SOCKET, SCM_RIGHTS}, {0, 1}};
  long received[16];
  struct iovec sent[] = {{"first", 5}, {"second", 6}};
  struct iovec filled[] = {{text, 3}, {text + 8, 64}};
  struct msghdr out = {NULL, 0, sent, 2, &control, sizeof control, 0};
  struct msghdr in = {&named, sizeof named, filled, 2, received, sizeof received, 0};
  sendmsg(ends[0], &out, 0);
  recvmsg(ends[1], &in, MSG_CMSG_CLOEXEC);
  recvmsg(ends[1], &in, MSG_DONTWAIT);

  struct mmsghdr many_out[] = {{{NULL, 0, sent, 1}}, {{NULL, 0, sent + 1, 1}}};
  struct mmsghdr many_in[] = {{{NULL, 0, filled, 1}}, {{NULL, 0, filled + 1, 1}}};
  sendmmsg(ends[1], many_out, 2, 0);
  recvmmsg(ends[0], many_in, 2, MSG_WAITFORONE, NULL);
}

/* The kernel refuses the request, and quotes its header. */
static void netlink(void) {
  struct {
    struct nlmsghdr header;
    struct ifaddrmsg body;
    struct rtattr attribute;
    unsigned char address[4];
  } request = {{sizeof request, RTM_GETADDR, NLM_F_REQUEST | NLM_F_ACK, 1, 0},
               {AF_INET, 8, IFA_F_PERMANENT, RT_SCOPE_HOST, 0},
               {8, IFA_LOCAL},
               {127, 0, 0, 1}};
  struct sockaddr_nl kernel = {AF_NETLINK};
  const int route = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);
  int on = 1;
  setsockopt(route, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof on);
  bind(route, (struct sockaddr*)&kernel, sizeof kernel);
  sendto(route, &request, sizeof request, 0, (struct sockaddr*)&kernel, sizeof kernel);
  recv(route, text, sizeof text, MSG_DONTWAIT);
}

int main(void) {
  internet();
  local();
  netlink();
  return 0;
}
/* NOLINTEND(bugprone-unused-return-value) */
