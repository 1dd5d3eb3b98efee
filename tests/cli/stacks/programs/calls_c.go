// Calls getppid from C code that has put other values in Go's register and in the frame pointer,
// and then from Go code that C has called back. The main goroutine does so, and then another.
package main

/*
extern void called_back(void);

static __attribute__((noinline, unused)) void in_c(void) {
  long number = 110;
  __asm__ volatile("mov $1, %%r14; mov $1, %%rbp; syscall"
                   : "+a"(number) : : "rcx", "r11", "r14", "rbp");
  called_back();
  __asm__ volatile("");  // not a tail call
}
*/
import "C"
import "syscall"

//export called_back
//go:noinline
func called_back() { syscall.Getppid() }

//go:noinline
func mark() { C.in_c() }

//go:noinline
func worker(done chan bool) {
	mark()
	done <- true
}

func main() {
	mark()
	done := make(chan bool)
	go worker(done)
	<-done
}
