package egress

import (
	"crypto/tls"

	lru "github.com/hashicorp/golang-lru/v2"
)

// maxSessionBytes is several times a usual session. Its size is the receiver's choice, as it holds the certificates.
const maxSessionBytes = 32 << 10

// sessionCache keeps TLS sessions as bytes. Parsed, as crypto/tls keeps
// them, each is dozens of objects for the garbage collector, and of unknown size.
type sessionCache struct {
	byHost *lru.Cache[string, session]
}

type session struct{ ticket, state []byte }

func newSessionCache(most int) sessionCache {
	byHost, _ := lru.New[string, session](most) // fails only for a size of 0
	return sessionCache{byHost}
}

func (c sessionCache) Get(host string) (*tls.ClientSessionState, bool) {
	kept, found := c.byHost.Get(host)
	if !found {
		return nil, false
	}
	state, err := tls.ParseSessionState(kept.state)
	if err != nil {
		return nil, false
	}
	resumable, err := tls.NewResumptionState(kept.ticket, state)
	return resumable, err == nil
}

// Put forgets the host's session if it is given nil.
func (c sessionCache) Put(host string, resumable *tls.ClientSessionState) {
	if ticket, state, err := resumable.ResumptionState(); err == nil && state != nil {
		if encoded, err := state.Bytes(); err == nil && len(ticket)+len(encoded) <= maxSessionBytes {
			c.byHost.Add(host, session{ticket, encoded})
			return
		}
	}
	c.byHost.Remove(host)
}
