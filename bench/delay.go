package main

import (
	"fmt"
	"io"
	"net"
	"net/url"
	"runtime"
	"sync/atomic"
	"time"
)

// proxyThreads is one for each connection of three nodes.
const proxyThreads = 48

// delayingProxy makes a database on loopback seem further away. It adds the whole round trip to the answers.
type delayingProxy struct {
	target string
	delay  atomic.Int64
	// roundTrips counts the times that a client has spoken after the server.
	roundTrips atomic.Int64
}

// runDelayingProxy reads a database's URL and answers with its own. Then it reads each new delay,
// and answers with the round trips so far.
func runDelayingProxy(parent pipe) error {
	// A goroutine in sleepExactly holds its thread's place, and must keep no other connection waiting.
	runtime.GOMAXPROCS(proxyThreads)
	var databaseURL string
	if err := parent.Decode(&databaseURL); err != nil {
		return err
	}
	address, err := url.Parse(databaseURL)
	if err != nil {
		return fmt.Errorf("read the database's URL: %w", err)
	}
	listener, err := listenOnLoopback()
	if err != nil {
		return err
	}
	proxy := &delayingProxy{target: address.Host}
	go serveEach(listener, proxy.serve)
	address.Host = listener.Addr().String()
	if err := parent.Encode(address.String()); err != nil {
		return err
	}
	for {
		var delay time.Duration
		if err := parent.Decode(&delay); err != nil {
			return err
		}
		proxy.delay.Store(int64(delay))
		if err := parent.Encode(proxy.roundTrips.Load()); err != nil {
			return err
		}
	}
}

type delayedBytes struct {
	bytes []byte
	due   time.Time
}

// serve ends when either side fails, which the other side sees as a closed connection.
func (p *delayingProxy) serve(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	asked := &countingWriter{Writer: server, roundTrips: &p.roundTrips}
	go func() {
		defer server.Close()
		_, _ = io.Copy(asked, client)
	}()
	// Reading goes on while earlier bytes wait, so that the delay does not also limit the bandwidth.
	waiting := make(chan delayedBytes, 1024)
	go p.read(server, waiting)
	for next := range waiting {
		sleepExactly(time.Until(next.due))
		asked.awaitsAnswer.Store(false)
		_, _ = client.Write(next.bytes)
	}
}

type countingWriter struct {
	io.Writer
	roundTrips   *atomic.Int64
	awaitsAnswer atomic.Bool
}

func (w *countingWriter) Write(bytes []byte) (int, error) {
	if !w.awaitsAnswer.Swap(true) {
		w.roundTrips.Add(1)
	}
	return w.Writer.Write(bytes)
}

func (p *delayingProxy) read(server net.Conn, waiting chan<- delayedBytes) {
	defer close(waiting)
	buffer := make([]byte, 64<<10)
	for {
		n, err := server.Read(buffer)
		if err != nil {
			return
		}
		due := time.Now().Add(time.Duration(p.delay.Load()))
		waiting <- delayedBytes{append([]byte(nil), buffer[:n]...), due}
	}
}

// setDatabaseDelay returns the round trips so far. It does nothing to an instance that was started without the proxy.
func (m *measurement) setDatabaseDelay(in *instance, delay time.Duration) (roundTrips float64) {
	if in.proxy == nil {
		return 0
	}
	roundTrips, err := ask[float64](in.proxy, delay)
	m.ok(err)
	return roundTrips
}
