package main

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"path"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// manner is how an endpoint answers. It is the folder of the endpoint's path.
type manner string

const (
	prompt  manner = "/prompt/"
	slow    manner = "/slow/"
	hanging manner = "/hanging/"
)

const slowAnswer = time.Second

// receiver plays every endpoint. It shares the cores with what is measured, so
// it serves HTTP/1.1 with one goroutine a connection and no http.Server.
type receiver struct {
	listeners []net.Listener
	// ledgers holds each load's *ledger under the load's number.
	ledgers sync.Map
	// hung holds each net.Conn whose request is being left unanswered.
	hung sync.Map
	// givenUp counts the unanswered requests that have ended.
	givenUp atomic.Int64
}

// listen opens a loopback port, with TLS unless config is nil.
func (r *receiver) listen(config *tls.Config) (port int, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	r.listeners = append(r.listeners, listener)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(conn)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

func (r *receiver) serve(conn net.Conn) {
	defer conn.Close()
	in := bufio.NewReader(conn)
	answer := []byte("HTTP/1.1 204 No Content\r\n\r\n")
	head := make([]byte, len(stampTemplate))
	for {
		request, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		folder, name := path.Split(request.URL.Path)
		if manner(folder) == hanging {
			r.hang(conn)
			return
		}
		if _, err := io.ReadFull(request.Body, head); err != nil {
			return
		}
		rest, err := io.Copy(io.Discard, request.Body)
		if err != nil {
			return
		}
		number, event := readStamp(head)
		endpoint, _ := strconv.Atoi(name)
		if found, ok := r.ledgers.Load(number); ok {
			found.(*ledger).arrive(event, endpoint, len(head)+int(rest))
		}
		if manner(folder) == slow {
			time.Sleep(slowAnswer)
		}
		if _, err := conn.Write(answer); err != nil {
			return
		}
	}
}

func (r *receiver) hang(conn net.Conn) {
	r.hung.Store(conn, nil)
	_, _ = io.Copy(io.Discard, conn)
	r.hung.Delete(conn)
	r.givenUp.Add(1)
}

// releaseDuring keeps cutting the hanging requests while stop runs, which spares it their timeout.
func (r *receiver) releaseDuring(stop func() error) error {
	stopped := make(chan error)
	go func() { stopped <- stop() }()
	for {
		select {
		case err := <-stopped:
			return err
		case <-time.After(100 * time.Millisecond):
			for conn := range r.hung.Range {
				conn.(net.Conn).Close()
			}
		}
	}
}

func (r *receiver) close() {
	for _, listener := range r.listeners {
		listener.Close()
	}
}
