package main

import (
	"fmt"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/dnstest"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

// httpsHosts makes the receiver reachable over HTTPS, under one host name for each standard endpoint.
type httpsHosts struct {
	dns  *dnstest.Server
	ca   *tlstest.CA
	port int
}

const (
	receiverDomain = ".receivers.test"
	// usualTTL is what load balancers in the cloud commonly give.
	usualTTL = time.Minute
)

func hostName(endpoint int) string { return fmt.Sprint("hooks", endpoint, receiverDomain) }

func (h *httpsHosts) start(r *receiver) (err error) {
	if h.dns, err = dnstest.Start(); err != nil {
		return err
	}
	h.dns.SetTTL(usualTTL)
	for endpoint := range standardEndpoints {
		h.dns.Set(hostName(endpoint), "127.0.0.1")
	}
	if h.ca, err = tlstest.Start(); err != nil {
		return err
	}
	h.port, err = r.listen(tlstest.Config(h.ca.Good("*" + receiverDomain)))
	return err
}

func (h *httpsHosts) origin(endpoint int) string {
	return fmt.Sprintf("https://%s:%d", hostName(endpoint), h.port)
}

func (h *httpsHosts) close() {
	if h.dns != nil {
		h.dns.Close()
	}
	if h.ca != nil {
		h.ca.Close()
	}
}
