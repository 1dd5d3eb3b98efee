// Serves HTTP on a free port of loopback for as long as a client runs. The client is the command
// line, with the address added.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go http.Serve(listener, http.FileServer(http.Dir("/usr/include")))

	address := fmt.Sprintf("http://%s/errno.h", listener.Addr())
	client := exec.Command(os.Args[1], append(os.Args[2:], address)...)
	client.Stderr = os.Stderr
	if err := client.Run(); err != nil {
		log.Fatal(err)
	}
}
