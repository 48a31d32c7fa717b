package servertest

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"
)

// Listen hands each connection on a loopback port to handle, and returns the
// address. Connections are closed when handle returns, or the test ends.
func Listen(t testing.TB, handle func(net.Conn)) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var handlers sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		handlers.Wait()
	})
	handlers.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			handlers.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(t.Context(), func() { _ = conn.Close() })()
				handle(conn)
			})
		}
	})
	return listener.Addr().String()
}

// Relay joins a client to a server until either leaves.
func Relay(client io.ReadWriter, server string) {
	conn, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	defer conn.Close()
	go func() {
		_, _ = io.Copy(conn, client)
		_ = conn.Close()
	}()
	_, _ = io.Copy(client, conn)
}
