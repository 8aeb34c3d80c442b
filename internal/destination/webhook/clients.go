package webhook

import (
	"cmp"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/egress"
)

const (
	usualIdleConnections = 2048
	// Endpoints with TLS settings have a client each. Its TLS sessions outlast its idle connections.
	mostOwnClients = 1024
	ownClientIdle  = 10 * time.Minute
)

// clients keeps apart the connections, TLS sessions and trust of endpoints that have their own TLS settings.
type clients struct {
	dialer *egress.Dialer
	pool   *pool
	shared *client
	own    *perEndpoint[*ownClient]
}

// ownClient is made at its first use, since reading a key is too slow to do under a lock that all endpoints share.
type ownClient struct {
	get func() (*client, error)
}

func newClients(dialer *egress.Dialer, idleConnections int) *clients {
	pool := newPool(cmp.Or(idleConnections, usualIdleConnections))
	return &clients{
		dialer: dialer,
		pool:   pool,
		shared: newClient(dialer, dialer.TLSConfig(), pool),
		own: newPerEndpoint(mostOwnClients, ownClientIdle, func(dropped *ownClient) {
			if c, err := dropped.get(); err == nil {
				c.idle.closeAll()
			}
		}),
	}
}

func (c *clients) of(endpoint *domain.Endpoint) (*client, error) {
	settings := endpoint.TLS
	if settings == nil {
		return c.shared, nil
	}
	return c.own.get(endpoint, func() *ownClient {
		return &ownClient{sync.OnceValues(func() (*client, error) {
			config, err := c.dialer.TLSConfigFor(settings)
			if err != nil {
				return nil, err
			}
			return newClient(c.dialer, config, c.pool), nil
		})}
	}).get()
}

func (c *clients) closeIdle() {
	c.pool.closeIdle()
	c.own.clear()
}
