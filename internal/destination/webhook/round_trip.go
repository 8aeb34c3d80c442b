package webhook

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/egress"
)

const (
	// maxHeaderBytes bounds a response's head together with any interim answers.
	maxHeaderBytes = 64 << 10
	// smallBodyBytes fit into a socket's buffer, so writing them does not wait for the receiver to read.
	smallBodyBytes = 12 << 10
	// answerGrace is how long after a failed write we look for an answer that came before it.
	answerGrace = time.Second
	// writeGrace is how long after its answer a write may take to end, for the connection to be kept.
	writeGrace = 50 * time.Millisecond
)

var (
	errLongHead = fmt.Errorf("its headers exceeded %d bytes", maxHeaderBytes)

	// Buffers belong to requests, so that an idle connection holds none.
	writeBuffers    = sync.Pool{New: func() any { return new([]byte) }}
	responseReaders = sync.Pool{New: func() any {
		reader := &responseReader{}
		reader.buffered = bufio.NewReaderSize(reader, maxRecordedBytes)
		return reader
	}}
)

// trip is one request on a connection. It is also the response's body, and ends when that is closed.
type trip struct {
	conn *connection
	// stopWatching reports whether it kept the end of the context from closing the connection.
	stopWatching func() bool
	// writing is closed when a large request's write has ended, and nil for a small one. writeErr is then set.
	writing  chan struct{}
	writeErr error
	// reader is nil once the trip has ended.
	reader *responseReader

	body                io.Reader
	bodyEnded, lastTrip bool
}

// roundTrip follows no redirect and repeats nothing. It releases or discards the connection when it has done with it.
func roundTrip(ctx context.Context, conn *connection, route egress.Route, sent request) (*http.Response, error) {
	t := &trip{conn: conn, stopWatching: context.AfterFunc(ctx, conn.interrupt)}
	t.write(route, sent)
	t.reader = responseReaders.Get().(*responseReader)
	response, err := t.reader.readHead(conn)
	if err != nil {
		return nil, t.fail(ctx, err)
	}
	t.lastTrip = response.Close || response.StatusCode < http.StatusOK
	if response.Body == http.NoBody {
		t.bodyEnded = true
		return response, t.Close()
	}
	t.body, response.Body = response.Body, t
	return response, nil
}

// write leaves a large request to a goroutine, since a receiver may answer it without reading on.
func (t *trip) write(route egress.Route, sent request) {
	if len(sent.body) > smallBodyBytes {
		head, body := sent.appendHead(nil, route), sent.body
		t.writing = make(chan struct{})
		go func() {
			defer close(t.writing)
			t.writeAll(head, body)
		}()
		return
	}
	buffer := writeBuffers.Get().(*[]byte)
	*buffer = append(sent.appendHead((*buffer)[:0], route), sent.body...)
	t.writeAll(*buffer)
	writeBuffers.Put(buffer)
}

func (t *trip) writeAll(parts ...[]byte) {
	for _, part := range parts {
		if _, t.writeErr = t.conn.Write(part); t.writeErr != nil {
			_ = t.conn.SetReadDeadline(time.Now().Add(answerGrace)) // if it is closed, the read fails anyway
			return
		}
	}
}

// fail ends a trip that has no response, and returns the reason.
func (t *trip) fail(ctx context.Context, readErr error) error {
	start := string(t.reader.start)
	t.end(false)
	// Of a reset only one of the two hears, and the other finds the connection closed.
	saysLittle := errors.Is(readErr, io.ErrUnexpectedEOF) || errors.Is(readErr, os.ErrDeadlineExceeded)
	if saysLittle && t.writeErr != nil && !errors.Is(t.writeErr, net.ErrClosed) {
		readErr = t.writeErr
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case start != "":
		return &brokenResponse{cause: readErr, start: start}
	}
	return egress.ExplainTLS(t.conn.Conn, readErr)
}

func (t *trip) Read(p []byte) (int, error) {
	if t.reader == nil {
		return 0, http.ErrBodyReadAfterClose
	}
	n, err := t.body.Read(p)
	t.bodyEnded = errors.Is(err, io.EOF)
	return n, err
}

// Close reads no further, so it keeps the connection only if the body was read to its end.
func (t *trip) Close() error {
	if t.reader != nil {
		t.end(t.bodyEnded && !t.lastTrip && t.reader.buffered.Buffered() == 0)
	}
	return nil
}

func (t *trip) end(reusable bool) {
	t.reader.conn = nil
	responseReaders.Put(t.reader)
	t.reader = nil
	if t.writing != nil {
		late := time.AfterFunc(writeGrace, t.conn.interrupt)
		<-t.writing
		reusable = late.Stop() && reusable
	}
	if t.stopWatching() && reusable && t.writeErr == nil {
		t.conn.release()
	} else {
		t.conn.discard()
	}
}

// responseReader bounds a response's head. It also keeps its start, since
// net/http gives nothing of a response that breaks its rules, not even the status.
type responseReader struct {
	conn     io.Reader
	buffered *bufio.Reader
	start    []byte
	inHead   bool
	headLeft int
}

// readHead passes over interim answers.
func (r *responseReader) readHead(conn io.Reader) (*http.Response, error) {
	r.conn, r.start, r.inHead, r.headLeft = conn, r.start[:0], true, maxHeaderBytes
	r.buffered.Reset(r)
	for {
		response, err := http.ReadResponse(r.buffered, nil)
		switch {
		case err != nil && r.headLeft == 0:
			return nil, errLongHead
		case err != nil:
			return nil, err
		case response.StatusCode/100 != 1 || response.StatusCode == http.StatusSwitchingProtocols:
			r.inHead = false
			return response, nil
		}
	}
}

func (r *responseReader) Read(p []byte) (int, error) {
	if !r.inHead {
		return r.conn.Read(p)
	}
	if r.headLeft == 0 {
		return 0, errLongHead
	}
	n, err := r.conn.Read(p[:min(len(p), r.headLeft)])
	r.headLeft -= n
	r.start = append(r.start, p[:min(n, maxRecordedBytes-len(r.start))]...)
	return n, err
}
