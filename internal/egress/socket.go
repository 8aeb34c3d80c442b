package egress

import (
	"crypto/tls"
	"errors"
	"net"
	"os"
	"time"
)

// Socket returns the TCP connection beneath one of a Dialer. Closing it never waits, as closing TLS can.
func Socket(conn net.Conn) net.Conn {
	for {
		switch layer := conn.(type) {
		case *tls.Conn:
			conn = layer.NetConn()
		case *judgedConn:
			conn = layer.Conn
		default:
			return conn
		}
	}
}

// IsQuiet reports whether the peer of a connection that nobody is reading has neither closed it nor written to it.
// If it has, the connection is of no further use.
func IsQuiet(conn net.Conn) bool {
	socket := Socket(conn)
	if !isSocketQuiet(socket) {
		return false
	}
	if judged, ok := conn.(*judgedConn); ok && judged.Conn == socket {
		return true
	}
	// TLS reads ahead. With a deadline in the past it gives what it holds, and leaves the socket alone.
	return readsNothing(conn, time.Unix(1, 0))
}

func readsNothing(conn net.Conn, until time.Time) bool {
	if conn.SetReadDeadline(until) != nil {
		return false
	}
	_, err := conn.Read(make([]byte, 1))
	return errors.Is(err, os.ErrDeadlineExceeded) && conn.SetReadDeadline(time.Time{}) == nil
}
