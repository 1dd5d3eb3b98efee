/* usage: tune DEVICE. A program to trace: it asks the radio for a frequency. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "acme.h"

int main(int argc, char** argv) {
  struct acme_tuning tuning = {.kilohertz = 99930, .flags = ACME_STEREO};
  const char* device = argc > 1 ? argv[1] : "/dev/null";
  const int fd = open(device, O_RDONLY);
  if (fd < 0 || ioctl(fd, ACME_TUNE, &tuning) != 0) {
    perror(device);
    return 1;
  }
  printf("tuned to %u kHz\n", tuning.kilohertz);
  return 0;
}
