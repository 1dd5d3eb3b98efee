/* Threads that each make and remove a folder of their own. */
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static void* work(void* name) {
  for (int i = 0; i < 20; ++i) {
    mkdir(name, 0700);
    rmdir(name);
  }
  return NULL;
}

int main(void) {
  char names[][2] = {"a", "b", "c"};
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i) {
    pthread_create(&threads[i], NULL, work, names[i]);
  }
  for (int i = 0; i < 3; ++i) {
    pthread_join(threads[i], NULL);
  }
  return 0;
}
