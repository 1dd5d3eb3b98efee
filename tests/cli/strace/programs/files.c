/* Calls on files, descriptors, terminals and memory that ordinary programs seldom make. */
/* The trace has the results. NOLINTBEGIN(bugprone-unused-return-value) */
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/loop.h>
#include <linux/openat2.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <termios.h>
#include <unistd.h>

static char text[256];

static void transfers(int file, const int* ends) {
  struct iovec sent[] = {{"one", 3}, {"a text that is longer than the limit of 32", 42}};
  struct iovec filled[] = {{text, 2}, {text + 8, 4}, {text + 16, 100}, {text + 128, 8}};
  off_t offset = 1;
  loff_t wide = 2;
  writev(file, sent, 2);
  preadv(file, filled, 4, 0);
  preadv2(file, filled, 1, 1, RWF_NOWAIT);
  pwrite64(file, "\0\1\t\n\"\\\177\3771", 9, 1LL << 33);
  pread64(file, text, 4, 1LL << 33);
  readv(-1, filled, 2);
  write(file, (void*)8, 4);
  lseek64(file, -(1LL << 32), SEEK_END);
  ftruncate64(file, 45);
  sendfile(ends[1], file, &offset, 5);
  splice(file, &wide, ends[1], NULL, 3, SPLICE_F_MORE | SPLICE_F_NONBLOCK);
  vmsplice(ends[1], sent, 1, 0);
  copy_file_range(file, &wide, -1, NULL, 3, 0);
  fallocate64(file, FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE, 1LL << 32, 4096);
  posix_fadvise64(file, 1LL << 32, 9, POSIX_FADV_DONTNEED);
  sync_file_range(file, 0, 1, SYNC_FILE_RANGE_WRITE);
  readahead(file, 1, 2);

  aio_context_t context = 0;
  struct io_event event;
  struct timespec none = {0, 0};
  syscall(SYS_io_setup, 1, &context);
  syscall(SYS_io_getevents, context, 0, 1, &event, &none);
}

static void names(int file) {
  struct stat status;
  struct statfs system;
  struct statx extended;
  struct open_how how = {.flags = O_RDONLY | O_PATH, .resolve = RESOLVE_BENEATH};
  struct timespec times[] = {{86400, 5}, {0, UTIME_OMIT}};
  struct timeval old_times[] = {{1, 2}, {3, 0}};
  mkdirat(AT_FDCWD, "folder", 01750);
  mknod("fifo", S_IFIFO | 0600, 0);
  mknod("missing/device", S_IFCHR | 0600, makedev(1, 3));
  symlink("a target whose name is longer than the limit", "link");
  readlink("link", text, sizeof text);
  linkat(AT_FDCWD, "file", AT_FDCWD, "other", AT_SYMLINK_FOLLOW);
  renameat2(AT_FDCWD, "other", AT_FDCWD, "file", RENAME_NOREPLACE);
  fchmod(file, 04711);
  fchownat(AT_FDCWD, "link", -1, -1, AT_SYMLINK_NOFOLLOW);
  faccessat(AT_FDCWD, "file", R_OK | X_OK, AT_EACCESS);
  syscall(SYS_openat2, AT_FDCWD, "file", &how, sizeof how);
  open("folder", O_TMPFILE | O_RDWR | O_SYNC, 0600);
  utimensat(AT_FDCWD, "file", times, 0);
  syscall(SYS_utimes, "file", old_times);
  syscall(SYS_lstat, "link", &status);
  stat("/dev/null", &status);
  fstatfs(file, &system);
  statx(file, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_SIZE | STATX_MODE, &extended);
  setxattr("file", "user.key", "value", 6, XATTR_CREATE);
  getxattr("file", "user.key", text, sizeof text);
  fgetxattr(file, "user.key", NULL, 0);
  listxattr("file", text, sizeof text);
  fremovexattr(file, "user.key");
  unlinkat(AT_FDCWD, "folder", AT_REMOVEDIR);
  inotify_add_watch(inotify_init1(IN_CLOEXEC), ".", IN_CREATE | IN_MOVE | IN_ONESHOT);
}

static void controls(int file, const int* ends) {
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_END, .l_start = -1, .l_len = 1};
  struct f_owner_ex owner;
  struct loop_info64 loop = {.lo_offset = 512, .lo_flags = LO_FLAGS_AUTOCLEAR};
  unsigned long long range[] = {0, 4096};
  int number = 1;
  fcntl(file, F_SETLK, &lock);
  fcntl(file, F_OFD_GETLK, &lock);
  fcntl(file, F_SETFD, FD_CLOEXEC);
  fcntl(file, F_GETFD);
  fcntl(file, F_GETFL);
  fcntl(file, F_GETOWN_EX, &owner);
  fcntl(file, F_GETLEASE);
  fcntl(file, F_DUPFD_CLOEXEC, 40);
  fcntl(ends[0], F_SETPIPE_SZ, 8192);
  const int memory = memfd_create("memory", MFD_ALLOW_SEALING | MFD_CLOEXEC);
  fcntl(memory, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK);
  fcntl(memory, F_GET_SEALS);
  flock(file, LOCK_EX | LOCK_NB);
  dup3(file, 41, O_CLOEXEC);
  syscall(SYS_close_range, 40, ~0U, 0);

  ioctl(ends[0], FIONREAD, &number);
  ioctl(ends[0], FIONBIO, &number);
  ioctl(file, FS_IOC_GETFLAGS, &number);
  ioctl(file, BLKDISCARD, range);
  ioctl(file, BLKGETSIZE64, range);
  ioctl(file, LOOP_SET_FD, file);
  ioctl(file, LOOP_GET_STATUS64, &loop);
  ioctl(file, _IOWR(0xee, 0x42, long long), 0);

  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  struct termios modes;
  struct winsize size = {24, 80, 0, 0};
  unlockpt(terminal);
  ioctl(terminal, TIOCSWINSZ, &size);
  ioctl(terminal, TIOCGPTN, &number);
  tcflush(terminal, TCIOFLUSH);
  tcgetattr(terminal, &modes);
}

static void waits(const int* ends) {
  const int counter = eventfd(0, EFD_NONBLOCK | EFD_SEMAPHORE);
  struct pollfd polled[] = {{ends[0], POLLIN | POLLRDHUP}, {-1, POLLIN}, {counter, POLLIN}};
  struct timespec second = {1, 0};
  struct timeval none = {0, 0};
  sigset_t signals = {{1}};
  poll(polled, 3, -1);
  poll(polled + 2, 1, 0);
  ppoll(polled, 1, &second, &signals);

  fd_set readable = {{1L << ends[0] | 1L << counter}};
  fd_set writable = {{1L << ends[1]}};
  pselect(counter + 1, &readable, &writable, NULL, &second, &signals);
  select(0, NULL, NULL, NULL, &none);

  const int set = epoll_create1(EPOLL_CLOEXEC);
  struct epoll_event events[2] = {{EPOLLIN | EPOLLET, {.u64 = 7}}};
  epoll_ctl(set, EPOLL_CTL_ADD, ends[0], events);
  epoll_pwait(set, events, 2, 0, &signals);
  epoll_wait(set, events, 2, 0);
}

static void memory(void) {
  unsigned char resident[3];
  char* pages = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  mprotect(pages, 4096, PROT_READ | PROT_WRITE);
  mlock2(pages, 4096, 0);
  mincore(pages, 8192, resident);
  madvise(pages, 4096, MADV_DONTDUMP);
  msync(pages, 4096, MS_ASYNC | MS_INVALIDATE);
  mremap(pages, 4096, 4096, MREMAP_MAYMOVE | MREMAP_FIXED, pages + 4096);
  mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_HUGETLB | 21 << MAP_HUGE_SHIFT, -1, 8192);
}

int main(void) {
  int ends[2];
  const int file = open("file", O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_LARGEFILE, 0640);
  pipe2(ends, O_NONBLOCK);
  transfers(file, ends);
  waits(ends);
  names(file);
  controls(file, ends);
  memory();
  return 0;
}
/* NOLINTEND(bugprone-unused-return-value) */
