package egress

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strings"
	"syscall"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
)

const usualSessions = 1024

// TLSConfig returns new settings for DialTLS, with a session cache of their own.
func (d *Dialer) TLSConfig() *tls.Config {
	return &tls.Config{
		RootCAs:            d.rootCAs,
		ClientSessionCache: newSessionCache(d.sessions),
		// IIS and Apache renegotiate once they have seen the path, and may do so for every request.
		Renegotiation: tls.RenegotiateFreelyAsClient,
	}
}

// DialTLS is Dial, followed by a handshake with the route's host.
func (d *Dialer) DialTLS(ctx context.Context, route Route, config *tls.Config) (net.Conn, error) {
	conn, err := d.dial(ctx, route)
	if err != nil {
		return nil, err
	}
	return Handshake(ctx, conn, route.host, config)
}

// Handshake secures a connection from Dial, or closes it.
func Handshake(ctx context.Context, plain net.Conn, host string, config *tls.Config) (net.Conn, error) {
	conn := plain.(*judgedConn)
	config = config.Clone()
	config.ServerName = host
	shown := new(tls.Certificate)
	if len(config.Certificates) > 0 {
		shown = &config.Certificates[0]
		conn.certificate = shown.Leaf
	}
	// Left to itself, crypto/tls shows nothing to a server that lists other authorities than the certificate's.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		conn.certificateAsked.Store(true)
		return shown, nil
	}
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, handshakeFailure(err, conn)
	}
	return secured, nil
}

func handshakeFailure(err error, conn *judgedConn) error {
	if isTimeout(err) || IsShortage(err) {
		return err
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		// Go has one reason for both ends of a certificate's life.
		from, until := invalid.Cert.NotBefore, invalid.Cert.NotAfter
		if time.Now().Before(from) {
			return &failure{domain.ReasonCertNotYetValid, "the certificate is valid from " + from.Format(time.RFC3339)}
		}
		return &failure{domain.ReasonCertExpired, "the certificate expired at " + until.Format(time.RFC3339)}
	}
	if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &failure{domain.ReasonCertInvalid, unverified.Err.Error()}
	}
	return conn.turnedAway(err)
}

// turnedAway names the failure of a connection that the server ended before TLS was set up.
func (c *judgedConn) turnedAway(err error) error {
	asked := c.certificateAsked.Load()
	switch {
	case !asked || c.certificate == nil:
		return &failure{domain.ReasonTLS, tlsDetail(err, asked)}
	case time.Now().After(c.certificate.NotAfter):
		expiry := c.certificate.NotAfter.Format(time.RFC3339)
		return &failure{domain.ReasonClientCertRefused, domain.DetailClientCertExpired + " " + expiry}
	}
	return &failure{domain.ReasonClientCertRefused, "after we showed the client certificate: " + describe(err)}
}

// tlsDetail goes by an error's words, since crypto/tls has no exported type for an alert that it receives.
func tlsDetail(err error, certificateAsked bool) string {
	text := describe(err)
	header, badRecord := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case certificateAsked:
		return domain.DetailClientCertificate
	case badRecord && header.Conn != nil: // only the first record has Conn
		return domain.DetailNotTLS
	case strings.Contains(text, "protocol version"):
		return domain.DetailOldTLS
	case text == "tls: handshake failure", text == "tls: insufficient security level":
		return domain.DetailHandshakeRefused
	}
	return text
}

// ExplainTLS returns the cause of err, which ended a connection from DialTLS before any answer. In TLS 1.3,
// and in a renegotiation, a server turns us away only after the handshake has seemed to succeed.
func ExplainTLS(conn net.Conn, err error) error {
	judged, ok := asJudged(conn)
	if !ok {
		return err
	}
	asked := judged.certificateAsked.Load()
	operation, ok := errors.AsType[*net.OpError](err)
	alerted := ok && operation.Op == "remote error"
	// The reset can overtake the alert while the request is still being written.
	reset := errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) || errors.Is(err, net.ErrClosed)
	if alerted || asked && reset {
		return judged.turnedAway(err)
	}
	return err
}
