// Calls getppid from the main goroutine, and then from another.
package main

import "syscall"

//go:noinline
func mark() { syscall.Getppid() }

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
