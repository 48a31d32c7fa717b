package app

import (
	"errors"
	"net"
	"net/http"
	"testing"
)

func TestAWebServerThatStopsEndsServingWithItsError(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	broken := make(chan error, 1)
	go func() { broken <- newServer(http.NotFoundHandler()).Serve(listener) }()
	listener.Close()
	if err := awaitBreak(t.Context(), broken); !errors.Is(err, net.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
