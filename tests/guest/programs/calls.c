/* Makes the calls whose numbers, argument order or structures differ between architectures, with
 * arguments and results that are the same on each run. They lie between two calls to chdir. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static void use_files(void) {
  const int fd = open("/tmp", O_RDWR | O_TMPFILE | O_CLOEXEC, 0640);
  const struct iovec parts[] = {{"big", 3}, {"endian", 6}};
  writev(fd, parts, 2);
  char text[16];
  pread(fd, text, sizeof text, 3);
  struct stat status;
  fstat(fd, &status);
  struct statx extended;
  statx(fd, "", AT_EMPTY_PATH, STATX_SIZE, &extended);
  const struct flock lock = {.l_type = F_WRLCK, .l_start = 1, .l_len = 0x100000002};
  fcntl(fd, F_SETLK, &lock);
  int waiting = 0;
  ioctl(fd, FIONREAD, &waiting);
  void* mapped = mmap((void*)0x10000000, 8192, PROT_READ, MAP_SHARED | MAP_FIXED, fd, 4096);
  munmap(mapped, 8192);
  open("/absent", O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
}

static void use_sockets(void) {
  const int fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, IPPROTO_UDP);
  const int on = 1;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  struct sockaddr_in address = {AF_INET, htons(4660), {htonl(INADDR_LOOPBACK)}};
  socklen_t length = sizeof address;
  bind(fd, (const struct sockaddr*)&address, length);  // NOLINT(*-unused-return-value)
  getsockname(fd, (struct sockaddr*)&address, &length);
  sendto(fd, "hello", 5, MSG_DONTWAIT, (const struct sockaddr*)&address, length);
  const struct epoll_event event = {EPOLLIN | EPOLLET, {.u64 = 0x100000002}};
  epoll_ctl(epoll_create1(EPOLL_CLOEXEC), EPOLL_CTL_ADD, fd, (struct epoll_event*)&event);
#ifdef SYS_socketcall
  const long arguments[] = {fd, SHUT_RDWR};
  syscall(SYS_socketcall, 13, arguments);
#endif
}

static int never_runs(void* argument) { return argument != NULL; }

static void use_the_process(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigaddset(&set, SIGWINCH);
  sigprocmask(SIG_BLOCK, &set, NULL);
  const struct rlimit limit = {4096, 0x100000000};
  setrlimit(RLIMIT_CORE, &limit);
  nanosleep(&(struct timespec){0, 1000}, NULL);
  char* stack = mmap((void*)0x20000000, 4096, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  /* A thread must share its signal handlers, so this fails. */
  clone(never_runs, stack + 4096, CLONE_THREAD | CLONE_SETTLS | CLONE_CHILD_CLEARTID, NULL, NULL,
        (void*)0x3000, (void*)0x4000);
}

int main(void) {
  chdir("/");
  use_files();
  use_sockets();
  use_the_process();
  return chdir("/");
}
