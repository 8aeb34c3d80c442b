package main

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"path"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// behaviour is how an endpoint answers. It is the folder of the endpoint's path.
type behaviour string

const (
	instant  behaviour = "/instant/"
	quick    behaviour = "/quick/"
	distant  behaviour = "/distant/"
	slow     behaviour = "/slow/"
	slower   behaviour = "/slower/"
	refusing behaviour = "/refusing/"
	hanging  behaviour = "/hanging/"
	// batching answers at once, to requests that are batches.
	batching behaviour = "/batching/"
)

var answerDelays = map[behaviour]time.Duration{
	quick: 20 * time.Millisecond, distant: 300 * time.Millisecond, slow: time.Second, slower: 2 * time.Second,
}

// receiver plays every endpoint. It shares the cores with what is measured, so
// it serves HTTP/1.1 with one goroutine a connection and no http.Server.
type receiver struct {
	listeners []net.Listener
	// arrivalLogs holds each load's *arrivalLog under the load's number.
	arrivalLogs sync.Map
	// hung holds each net.Conn whose request is being left unanswered.
	hung sync.Map
	// timedOut counts the unanswered requests that have ended.
	timedOut atomic.Int64
	// received counts the requests that have been read to their end.
	received atomic.Int64
}

// listen opens a loopback port, with TLS unless config is nil.
func (r *receiver) listen(config *tls.Config) (port int, err error) {
	listener, err := listenOnLoopback()
	if err != nil {
		return 0, err
	}
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	r.listeners = append(r.listeners, listener)
	go serveEach(listener, r.serve)
	return listener.Addr().(*net.TCPAddr).Port, nil
}

func listenOnLoopback() (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open a port on loopback: %w", err)
	}
	return listener, nil
}

// serveEach returns when the listener closes.
func serveEach(listener net.Listener, serve func(net.Conn)) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go serve(conn)
	}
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
		if behaviour(folder) == hanging {
			r.hang(conn)
			return
		}
		endpoint, _ := strconv.Atoi(name)
		if behaviour(folder) == batching {
			err = r.readBatch(request, endpoint)
		} else {
			err = r.readEvent(request, endpoint, head)
		}
		if err != nil {
			return
		}
		r.received.Add(1)
		time.Sleep(answerDelays[behaviour(folder)])
		if behaviour(folder) == refusing {
			_, _ = io.WriteString(conn, "HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n")
			return
		}
		if _, err := conn.Write(answer); err != nil {
			return
		}
	}
}

// readEvent takes a buffer for the stamp.
func (r *receiver) readEvent(request *http.Request, endpoint int, head []byte) error {
	// A body too short for a stamp belongs to no load, and any other error comes again below.
	clear(head)
	_, _ = io.ReadFull(request.Body, head)
	rest, err := io.Copy(io.Discard, request.Body)
	if err == nil {
		r.arrive(head, endpoint, len(head)+int(rest))
	}
	return err
}

func (r *receiver) arrive(head []byte, endpoint, size int) {
	number, event := readStamp(head)
	if found, ok := r.arrivalLogs.Load(number); ok {
		found.(*arrivalLog).arrive(event, endpoint, size)
	}
}

func (r *receiver) hang(conn net.Conn) {
	r.hung.Store(conn, nil)
	_, _ = io.Copy(io.Discard, conn)
	r.hung.Delete(conn)
	r.timedOut.Add(1)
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
