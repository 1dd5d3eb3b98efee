/* Passes an array whose layout depends on the word size. */
#include <sys/uio.h>

int main(void) {
  static char one[] = "one";
  static char three[] = "three";
  const struct iovec parts[] = {{one, 3}, {three, 5}};
  return writev(1, parts, 2) == 8 ? 0 : 1;
}
