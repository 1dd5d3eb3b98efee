/* Makes the calls that a scene names. getpgid, whose arguments the kernel ignores after the first,
 * carries whatever the test's capture rules are to find. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static void carry(const void* address, long number) { syscall(SYS_getpgid, 0, address, number); }

static void memory(void) {
  const long page = getpagesize();
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(pages + page, page);
  carry("abcdefgh", 3);
  carry("abcdefghijklmnop", 16);
  carry(memcpy(pages + page - 4, "end", 4), 8);
  carry(pages + page, 8);
  carry(NULL, 8);
}

static void nested(void) {
  static char one[] = "one";
  static char three[] = "three";
  const struct iovec vector[] = {{one, 3}, {NULL, 3}, {three, 5}, {one, 1}};
  carry(vector, 3);
}

static void pointers(void) {
  const char* const words[] = {"first", "", "third", NULL};
  carry((const void*)words, 0);
}

/* Prints what the kernel says of each descriptor, for the test to compare. */
static void describe(int fd) {
  char link[64];
  char text[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  if (readlink(link, text, sizeof text - 1) > 0) {
    puts(text);
  }
  carry(NULL, fd);
}

static void descriptors(void) {
  int ends[2];
  const int file = open("file", O_CREAT | O_RDWR, 0600);
  describe(file);
  mkdir("folder", 0700);
  rename("file", "folder/renamed");
  describe(dup(file));
  unlink("folder/renamed");
  describe(file);
  describe(open("/", O_PATH));
  describe(open("/dev/null", O_RDONLY));
  describe(open("/proc/self/ns/net", O_RDONLY));
  describe(pipe(ends) == 0 ? ends[1] : -1);
  describe(eventfd(0, 0));
  describe(memfd_create("name", 0));
  describe((int)syscall(SYS_pidfd_open, getpid(), 0));
  describe(999);
}

static void* make_calls(void* count) {
  for (long i = 0; i < (long)count; ++i) {
    carry(NULL, i);
  }
  return NULL;
}

/* Four processes, each with a second thread. */
static void family(long count) {
  pthread_t thread;
  const pid_t first = fork();
  const pid_t second = fork();
  pthread_create(&thread, NULL, make_calls, (void*)count);
  make_calls((void*)count);
  pthread_join(thread, NULL);
  waitpid(second, NULL, 0);
  waitpid(first, NULL, 0);
}

/* Below a frame whose pages are mostly never touched. */
static __attribute__((noinline)) void deep(void) {
  volatile char untouched[300000];
  untouched[sizeof untouched - 1] = 0;
  carry((const char*)untouched, 0);
}

static void stack(void) {
  volatile char marker[] = "far up the stack";
  deep();
  marker[0] = marker[1];
}

static void refused(void) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getpgid, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EXDEV),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog program = {4, code};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
  carry(NULL, 7);
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*play)(void);
  } scenes[] = {{"memory", memory},           {"nested", nested}, {"pointers", pointers},
                {"descriptors", descriptors}, {"stack", stack},   {"refused", refused}};
  if (chdir(argv[1]) != 0 || freopen("out", "w", stdout) == NULL) {
    return 1;
  }
  if (argc > 3) {
    family(atol(argv[3]));
  }
  for (size_t i = 0; i < sizeof scenes / sizeof *scenes; ++i) {
    if (strcmp(argv[2], scenes[i].name) == 0) {
      scenes[i].play();
    }
  }
  return 0;
}
