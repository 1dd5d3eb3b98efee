// Makes the runtime map memory, which it does on the thread's system stack.
package main

var kept []byte

//go:noinline
func grow() { kept = make([]byte, 200<<20) }

func main() { grow() }
