package egress

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// sessionsOfOne covers an endpoint's receiver and its token server, or the nodes of its broker.
const sessionsOfOne = 8

// TLSConfigFor is TLSConfig with an endpoint's own certificate and authority, which may be nil.
// Neither the result nor a connection made with it may serve another endpoint.
func (d *Dialer) TLSConfigFor(own *domain.TLS) (*tls.Config, error) {
	config := d.TLSConfig()
	config.ClientSessionCache = newSessionCache(sessionsOfOne)
	if own == nil {
		return config, nil
	}
	if own.ClientCert != "" {
		certificate, err := tls.X509KeyPair([]byte(own.ClientCert), []byte(own.ClientKey))
		if err != nil {
			return nil, fmt.Errorf("reading an endpoint's client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	if own.CA != "" {
		config.RootCAs = d.copyOfRoots()
		config.RootCAs.AppendCertsFromPEM([]byte(own.CA))
	}
	return config, nil
}

func (d *Dialer) copyOfRoots() *x509.CertPool {
	if d.rootCAs != nil {
		return d.rootCAs.Clone()
	}
	if system, err := x509.SystemCertPool(); err == nil {
		return system
	}
	return x509.NewCertPool()
}
