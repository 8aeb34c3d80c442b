package egress

import (
	"context"
	"net"
	"sync"
	"time"

	"golang.org/x/net/dns/dnsmessage"
)

// ttlWatch reads the replies to one look-up, since package net does not tell their TTL.
type ttlWatch struct {
	mu             sync.Mutex
	asked, replied int
	least          time.Duration
}

type ttlWatchKey struct{}

func watchTTL(ctx context.Context) (context.Context, *ttlWatch) {
	watch := &ttlWatch{least: maxAnswerAge}
	return context.WithValue(ctx, ttlWatchKey{}, watch), watch
}

// ttl is known only if every question got a proper reply: otherwise a family's addresses may be missing. Nor is
// it known to a look-up that asked nothing, because it joined another one or found the name in the hosts file.
func (w *ttlWatch) ttl() (ttl time.Duration, known bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.least, w.asked > 0 && w.replied == w.asked
}

// watchQuestion notes a question of the context's look-up, and returns the connection to ask it on. conn may be nil.
func watchQuestion(ctx context.Context, conn net.Conn) net.Conn {
	w, ok := ctx.Value(ttlWatchKey{}).(*ttlWatch)
	if !ok {
		return conn
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.asked++
	switch conn := conn.(type) {
	case *net.UDPConn:
		return &watchedUDP{UDPConn: conn, watch: w}
	case *net.TCPConn:
		return &watchedTCP{Conn: conn, watch: w}
	}
	return conn
}

func (w *ttlWatch) takeIn(reply []byte) {
	var parser dnsmessage.Parser
	header, err := parser.Start(reply)
	if err != nil || header.RCode != dnsmessage.RCodeSuccess && header.RCode != dnsmessage.RCodeNameError {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.replied++
	if parser.SkipAllQuestions() != nil {
		return
	}
	// An alias on the way to the addresses may run out before they do.
	for {
		record, err := parser.AnswerHeader()
		if err != nil || parser.SkipAnswer() != nil {
			return
		}
		w.least = min(w.least, time.Duration(record.TTL)*time.Second)
	}
}

// watchedUDP is still a net.PacketConn, by which package net tells the two protocols apart.
type watchedUDP struct {
	*net.UDPConn
	watch *ttlWatch
	// last is the packet that package net accepted, since it reads on after any other.
	last []byte
}

func (c *watchedUDP) Read(p []byte) (int, error) {
	n, err := c.UDPConn.Read(p)
	c.last = append(c.last[:0], p[:n]...)
	return n, err
}

func (c *watchedUDP) Close() error {
	c.watch.takeIn(c.last)
	return c.UDPConn.Close()
}

type watchedTCP struct {
	net.Conn
	watch *ttlWatch
	read  []byte
}

func (c *watchedTCP) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.read = append(c.read, p[:n]...)
	if err != nil {
		c.read = nil
	}
	return n, err
}

func (c *watchedTCP) Close() error {
	const lengthBytes = 2
	if len(c.read) > lengthBytes {
		c.watch.takeIn(c.read[lengthBytes:])
	}
	return c.Conn.Close()
}
