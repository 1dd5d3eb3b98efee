/* Runs the program that the file in its argument names, without touching the page with the name. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int count, char** arguments) {
  char* path = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, open(arguments[count - 1], O_RDONLY), 0);
  char* words[] = {path, NULL};
  return execv(path, words);
}
