/* Calls on processes, signals, time, limits and sandboxes. */
/* The trace has the results. NOLINTBEGIN(bugprone-unused-return-value) */
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/landlock.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <mqueue.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Every signal stays blocked, so none is delivered. */
static void signals(void) {
  static char stack[65536];
  struct sigaction action = {.sa_handler = SIG_IGN, .sa_flags = SA_RESTART | SA_NODEFER};
  stack_t alternate = {stack, 0, sizeof stack};
  sigset_t set;
  siginfo_t information;
  sigfillset(&set);
  sigprocmask(SIG_SETMASK, &set, &action.sa_mask);
  sigaddset(&action.sa_mask, SIGRTMIN + 2);
  sigaddset(&action.sa_mask, SIGHUP);
  sigaction(SIGPIPE, &action, &action);
  sigaltstack(&alternate, &alternate);
  sigqueue(getpid(), SIGUSR2, (union sigval){.sival_ptr = (void*)5});
  sigpending(&set);
  signalfd(-1, &set, SFD_CLOEXEC);
  sigwaitinfo(&set, &information);
}

static void children(void) {
  int status;
  int pidfd;
  struct clone_args arguments = {
      .flags = CLONE_PIDFD, .pidfd = (unsigned long)&pidfd, .exit_signal = SIGCHLD};
  if (syscall(SYS_clone3, &arguments, sizeof arguments) == 0) {
    _exit(3);
  }
  wait(&status);
  syscall(SYS_pidfd_send_signal, pidfd, SIGTERM, NULL, 0);
  if (fork() == 0) {
    execl("/missing", "one", "an argument that is longer than the limit", (char*)NULL);
    _exit(0);
  }
  waitpid(-1, &status, WUNTRACED | __WALL);
  waitid(P_ALL, 0, NULL, WEXITED | WNOHANG);
  unshare(CLONE_FILES | CLONE_FS);
}

static void clocks(void) {
  struct itimerspec period = {{100, 0}, {200, 5}};
  struct itimerval interval = {{0, 0}, {0, 0}};
  struct timespec moment = {0, 1};
  int word = 0;
  timerfd_settime(timerfd_create(CLOCK_BOOTTIME, TFD_NONBLOCK), 0, &period, &period);
  setitimer(ITIMER_VIRTUAL, &interval, &interval);
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &moment, NULL);
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, &moment);
  syscall(SYS_futex, &word, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, 1, NULL, NULL, 6);
  syscall(SYS_futex, &word, FUTEX_CMP_REQUEUE, 1, 2, &word, 3);
  syscall(SYS_futex, &word, FUTEX_UNLOCK_PI);
}

static void attributes(void) {
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct sets[2] = {{0, 1 << CAP_KILL | 1 << CAP_CHOWN, 0}};
  struct rlimit limit = {0, 4096};
  struct sched_param priority = {0};
  struct rusage usage;
  struct utsname names;
  cpu_set_t processors;
  uid_t ids[3];
  char name[16];
  setrlimit(RLIMIT_CORE, &limit);
  getrusage(RUSAGE_THREAD, &usage);
  uname(&names);
  getresuid(ids, ids + 1, ids + 2);
  setregid(-1, -1);
  sched_getaffinity(0, sizeof processors, &processors);
  sched_setscheduler(0, SCHED_BATCH, &priority);
  syscall(SYS_ioprio_set, 1, 0, 2 << 13 | 7);
  prctl(PR_SET_NAME, "renamed");
  prctl(PR_GET_NAME, name);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_GET_DUMPABLE);
  prctl(PR_CAPBSET_READ, CAP_BPF);
  syscall(SYS_capset, &header, sets);
}

/* These name nothing that exists, so each fails after its arguments were read. */
static void absent(void) {
  struct sembuf operations[] = {{0, -1, SEM_UNDO}, {1, 1, 0}};
  struct mq_attr queue = {0, 4, 64, 0};
  struct {
    long type;
    char text[4];
  } message = {7, "text"};
  semop(-1, operations, 2);
  msgsnd(-1, &message, 4, IPC_NOWAIT);
  shmget(0x1234, 0, IPC_CREAT | IPC_EXCL | 0600);
  mq_open("/a/b", O_RDWR | O_CREAT, 0600, &queue);
  mount("none", "missing", "tmpfs", MS_NOSUID | MS_RDONLY, "size=1");
  umount2("missing", MNT_DETACH);
}

static void sandbox(void) {
  struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_EXECUTE, 0};
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_acct, 0, 1),
      BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  struct sock_fprog program = {4, steps};
  syscall(SYS_landlock_create_ruleset, &rule, 8, 0);
  syscall(SYS_landlock_add_rule, -1, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_LOG, &program);
}

int main(void) {
  signals();
  children();
  clocks();
  attributes();
  absent();
  sandbox();
  return 0;
}
/* NOLINTEND(bugprone-unused-return-value) */
