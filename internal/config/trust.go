package config

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Trust is the flag of commands that connect over TLS.
type Trust struct {
	CAFile string `name:"ca-file" type:"text" placeholder:"FILE" help:"PEM certificates to trust besides the system's."`
}

// RootCAs returns the system's roots with those of --ca-file. Without the flag
// it returns nil, which crypto/tls takes as the system's and loads only on need.
func (t Trust) RootCAs() (roots *x509.CertPool, err error) {
	if t.CAFile == "" {
		return roots, nil
	}
	pem, err := readTextFile(t.CAFile)
	if err == nil {
		roots, err = x509.SystemCertPool()
	}
	if err != nil {
		return nil, fmt.Errorf("--ca-file: %w", err)
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("--ca-file: %s holds no PEM certificate", t.CAFile)
	}
	return roots, nil
}

// HTTPClient is for commands that call a URL which their user gave. Like the
// sender, it follows no redirect and ignores the proxy variables.
func (t Trust) HTTPClient(timeout time.Duration) (*http.Client, error) {
	roots, err := t.RootCAs()
	return &http.Client{
		Timeout:       timeout,
		Transport:     &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, err
}

// readTextFile reads a file that an editor may have saved with a byte-order mark.
func readTextFile(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}
