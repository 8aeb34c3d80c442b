package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/wait"
)

// connection is a client that does without http.Transport, whose two further goroutines
// would take processor time from what is measured.
type connection struct {
	url, key string
	conn     net.Conn
	in       *bufio.Reader
	head     []byte
	answer   bytes.Buffer
}

func (c *connection) address() string { return strings.TrimPrefix(c.url, "http://") }

// dial replaces the socket with one that lasts until ctx ends.
func (c *connection) dial(ctx context.Context) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", c.address())
	if err != nil {
		return fmt.Errorf("connect a client: %w", err)
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	c.conn, c.in = conn, bufio.NewReader(conn)
	return nil
}

// post returns the response and its body, which lasts until the next call.
func (c *connection) post(path string, body []byte) (*http.Response, []byte, error) {
	const head = "POST %s HTTP/1.1\r\n" +
		"Host: %s\r\n" +
		"Authorization: Bearer %s\r\n" +
		"Content-Type: application/json\r\n" +
		"Content-Length: %d\r\n\r\n"
	c.head = fmt.Appendf(c.head[:0], head, path, c.address(), c.key, len(body))
	if err := c.conn.SetDeadline(time.Now().Add(wait.Limit)); err != nil {
		return nil, nil, err
	}
	// A server may refuse a large request without reading it, so the answer counts for more than a failed write.
	_, _ = (&net.Buffers{c.head, body}).WriteTo(c.conn)
	response, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return nil, nil, err
	}
	c.answer.Reset()
	_, err = c.answer.ReadFrom(response.Body)
	return response, c.answer.Bytes(), err
}
