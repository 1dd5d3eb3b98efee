// Reads the clock for a while, which Go does through the vdso, on the system stack.
package main

import "time"

func main() {
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
	}
}
