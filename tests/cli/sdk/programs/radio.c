/* usage: radio FILE COMMAND...
 * Stands in for the example's driver: mounts a FUSE file that answers ACME_TUNE over FILE, in a
 * mount namespace of its own, and runs the command there. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fuse.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "../../../../examples/beautifier/acme.h"

static int fuse;
static union {
  struct fuse_in_header header;
  char bytes[1 << 16];
} request;

static void reply(int error, void* body, size_t length) {
  struct fuse_out_header header = {sizeof header + length, -error, request.header.unique};
  const struct iovec parts[] = {{&header, sizeof header}, {body, length}};
  writev(fuse, parts, 2);
}

static void tune(void) {
  struct {
    struct fuse_ioctl_out header;
    struct acme_tuning tuning;
  } answer = {0};
  memcpy(&answer.tuning, request.bytes + sizeof request.header + sizeof(struct fuse_ioctl_in),
         sizeof answer.tuning);
  answer.tuning.kilohertz -= answer.tuning.kilohertz % 100;
  answer.tuning.flags |= ACME_LOCKED;
  reply(0, &answer, sizeof answer);
}

static void serve(void) {
  struct fuse_init_out init = {.major = FUSE_KERNEL_VERSION, .minor = 31, .max_write = 4096};
  struct fuse_open_out opened = {0};
  while (read(fuse, &request, sizeof request) > 0) {
    if (request.header.opcode == FUSE_INIT) {
      reply(0, &init, sizeof init);
    } else if (request.header.opcode == FUSE_OPEN) {
      reply(0, &opened, sizeof opened);
    } else if (request.header.opcode == FUSE_IOCTL) {
      tune();
    } else {
      reply(ENOSYS, NULL, 0);
    }
  }
}

int main(int argc, char** argv) {
  char options[64];
  fuse = open("/dev/fuse", O_RDWR | O_CLOEXEC);
  snprintf(options, sizeof options, "fd=%d,rootmode=100000,user_id=0,group_id=0", fuse);
  if (argc < 3 || fuse < 0 || unshare(CLONE_NEWNS) != 0 ||
      mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
      mount("radio", argv[1], "fuse", 0, options) != 0) {
    perror("radio");
    return 1;
  }
  if (fork() == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    serve();
    return 0;
  }
  execvp(argv[2], argv + 2);
  return 127;
}
