/* Does the awkward thing that its first argument names. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static long number;

static void require(int holds) {
  if (!holds) {
    perror("scenes");
    _exit(99);
  }
}

/* Marks a place in the trace. */
static void mark(const char* name) { syscall(SYS_faccessat, AT_FDCWD, name, 0); }

/* A copy in a fresh mapping of a file, which no page table knows yet. */
static char* not_resident(const char* text) {
  const int file = memfd_create("text", 0);
  require(write(file, text, strlen(text) + 1) > 0);
  return mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, file, 0);
}

static void strings(void) {
  const long page = getpagesize();
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mark(strcpy(pages + page - 3, "across"));
  munmap(pages + page, page);
  mark(strcpy(pages + page - 5, "edge"));
  mark(not_resident("cold"));
  mark((const char*)8);
  char* const words[] = {not_resident("true"), not_resident("cold word"), NULL};
  execv(not_resident("/bin/true"), words);
}

static void* run_echo(void* unused) {
  execl("/bin/echo", "echo", "from a thread", NULL);
  return unused;
}

static void exec_from_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_echo, NULL);
  pause();
}

static void vforks(void) {
  while (number-- > 0) {
    const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions)
    if (child == 0) {
      execl("/bin/true", "true", NULL);
      _exit(1);
    }
    waitpid(child, NULL, 0);
  }
}

static int wake[2];

static void feed(int signal) { require(signal == SIGALRM && write(wake[1], "x", 1) == 1); }

static void* interrupt_once_asleep(void* thread) {
  char state[256] = "";
  const int file = open("/proc/self/stat", O_RDONLY);
  while (pread(file, state, sizeof state - 1, 0) > 0 && strstr(state, ") S ") == NULL) {
    usleep(1000);
  }
  pthread_kill(*(pthread_t*)thread, SIGALRM);
  return NULL;
}

static void restart(void) {
  const struct sigaction action = {.sa_handler = feed, .sa_flags = SA_RESTART};
  pthread_t self = pthread_self();
  pthread_t other;
  char byte;
  require(pipe(wake) == 0 && dup2(wake[0], 77) == 77);
  sigaction(SIGALRM, &action, NULL);
  pthread_create(&other, NULL, interrupt_once_asleep, &self);
  require(read(77, &byte, 1) == 1);
}

/* Needs a PID namespace of its own. Two children get the same id, and open different files. */
static void reuse_pid(void) {
  for (int i = 0; i < 2; ++i) {
    const int last = open("/proc/sys/kernel/ns_last_pid", O_WRONLY);
    require(write(last, "499", 3) == 3);
    if (fork() == 0) {
      prctl(PR_SET_NAME, i == 0 ? "first" : "second");
      fsync(dup2(open(i == 0 ? "/dev/null" : "/dev/zero", O_RDONLY), 77));
      _exit(0);
    }
    wait(NULL);
  }
}

static void many_calls(void) {
  for (int i = 0; i < 16; ++i) {
    if (fork() == 0) {
      for (long call = 0; call < number / 16; ++call) {
        syscall(SYS_getppid);
      }
      _exit(0);
    }
  }
  while (wait(NULL) > 0) {
  }
}

static void* tick(void* name) {
  for (;;) {
    mark(name);
    fsync(77);
    usleep(5000);
  }
  return NULL;
}

static void ticks(void) {
  pthread_t thread;
  alarm(100);
  dup2(open("/dev/zero", O_RDONLY), 77);
  pthread_create(&thread, NULL, tick, "second");
  close(creat("ready", 0600));
  tick("first");
}

/* Prints the endpoints that its calls of fsync should show. */
static void sockets(void) {
  struct sockaddr_in server = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  struct sockaddr_in client;
  socklen_t size = sizeof server;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  require(bind(listener, (struct sockaddr*)&server, size) == 0 && listen(listener, 1) == 0);
  getsockname(listener, (struct sockaddr*)&server, &size);
  require(connect(connection, (struct sockaddr*)&server, size) == 0);
  getsockname(connection, (struct sockaddr*)&client, &size);
  printf("TCP:[127.0.0.1:%d]\n", ntohs(server.sin_port));
  fsync(listener);
  printf("TCP:[127.0.0.1:%d->127.0.0.1:%d]\n", ntohs(client.sin_port), ntohs(server.sin_port));
  fsync(connection);

  const struct sockaddr_un name = {AF_UNIX, "socket"};
  int pair[2];
  struct stat ends[2];
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
  require(bind(pair[0], (const struct sockaddr*)&name, sizeof name) == 0);
  require(fstat(pair[0], &ends[0]) == 0 && fstat(pair[1], &ends[1]) == 0);
  printf("UNIX-STREAM:[%lu->%lu,\"socket\"]\n", ends[0].st_ino, ends[1].st_ino);
  fsync(pair[0]);
}

static void hostile_bytes(void) {
  prctl(PR_SET_NAME, "\33[2J\n\xff");
  fsync(creat("a\33]0;x\a\xff\xc2\x9b\"\n", 0600));
}

static void in_handler(int signal) { mark(signal != 0 ? "handler" : ""); }

static __attribute__((noinline)) void* interrupted(void* stack) {
  const stack_t alternate = {.ss_sp = stack, .ss_size = 65536};
  const struct sigaction action = {.sa_handler = in_handler, .sa_flags = SA_ONSTACK};
  mark("plain");
  sigaltstack(&alternate, NULL);
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);
  return NULL;
}

static void alternate_stacks(void) {
  pthread_t thread;
  interrupted(malloc(65536));
  pthread_create(&thread, NULL, interrupted, malloc(65536));
  pthread_join(thread, NULL);
}

/* Fails unless its child stops, stays stopped, and goes on, as it would untraced. */
static void job_control(void) {
  int status = 0;
  const pid_t child = fork();
  if (child == 0) {
    raise(SIGSTOP);
    _exit(access("continued", F_OK) == 0 ? 0 : 1);
  }
  require(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
  usleep(50000);
  close(creat("continued", 0600));
  kill(child, SIGCONT);
  require(waitpid(child, &status, 0) == child && status == 0);
}

#ifdef __x86_64__
/* 20 is getpid for i386 and writev for x86-64. */
static void both_abis(void) {
  long result = 20;
  __asm__ volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
  syscall(20, -1, NULL, 0);
}
#endif

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*play)(void);
  } scenes[] = {
      {"strings", strings},
      {"exec-from-thread", exec_from_thread},
      {"vforks", vforks},
      {"restart", restart},
      {"reuse-pid", reuse_pid},
      {"many-calls", many_calls},
      {"ticks", ticks},
      {"sockets", sockets},
      {"hostile-bytes", hostile_bytes},
      {"alternate-stacks", alternate_stacks},
      {"job-control", job_control},
#ifdef __x86_64__
      {"both-abis", both_abis},
#endif
  };
  number = argc > 2 ? atol(argv[2]) : 0;
  for (size_t i = 0; i < sizeof scenes / sizeof *scenes; ++i) {
    if (strcmp(argv[1], scenes[i].name) == 0) {
      scenes[i].play();
      return 0;
    }
  }
  return 2;
}
