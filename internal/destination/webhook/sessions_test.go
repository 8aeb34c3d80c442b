package webhook

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/egress"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

func TestSessionsAreResumedWithinTheirBounds(t *testing.T) {
	const other = "other.test"
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		r := newRig(t)
		r.dns.Set(other, "127.0.0.1")
		dialer := egress.NewDialer(egress.Options{
			Guard: r.guard, RootCAs: r.ca.Pool(), Network: dialLoopback, TLSSessions: 1,
		})
		r.Destination = New(Options{Dialer: dialer, Timeout: patience, HeaderPrefix: "X-ZapyFlow"})
		t.Cleanup(r.Close)
		serve := func(stapleBytes int) string {
			certificate := r.ca.Good(host, other)
			certificate.OCSPStaple = make([]byte, stapleBytes)
			config := tlstest.Config(certificate)
			config.MaxVersion = version
			return r.serveTLS(config, func(w http.ResponseWriter, got *http.Request) {
				w.Header().Set("Connection", "close")
				fmt.Fprint(w, got.TLS.DidResume, " ")
			})
		}
		usual, huge := serve(100), serve(40<<10)
		var resumed string
		for _, url := range []string{usual, usual, strings.Replace(usual, host, other, 1), usual, usual, huge, huge} {
			resumed += string(r.send(url, domain.ReasonSuccess).Excerpt)
		}
		if resumed != "false true false false true false false " {
			t.Errorf("in %s, resumed: %s", tls.VersionName(version), resumed)
		}
	}
}
