package egress

import (
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// maxAnswerAge bounds a TTL, and so how long a receiver that has moved is still called at its old address.
	maxAnswerAge = 30 * time.Second
	mostAnswers  = 100_000
	// mostKeptAddrs bounds the memory of one answer, which a customer's DNS could make thousands of addresses long.
	mostKeptAddrs = 32
)

// answers keeps the addresses that DNS gave for each name. They are not judged yet. Failures are never kept.
type answers struct {
	now    func() time.Time
	byName *lru.Cache[string, answer]
}

type answer struct {
	addrs []netip.Addr
	until time.Time
}

func newAnswers() *answers {
	byName, _ := lru.New[string, answer](mostAnswers) // fails only for a size of 0
	return &answers{now: time.Now, byName: byName}
}

// get returns addresses that others share, or nil.
func (a *answers) get(name string) []netip.Addr {
	if kept, found := a.byName.Get(name); found && a.now().Before(kept.until) {
		return kept.addrs
	}
	return nil
}

// replace takes in the latest word on a name, which may be that it has no address.
func (a *answers) replace(name string, addrs []netip.Addr, askedAt time.Time, ttl time.Duration) {
	if ttl == 0 || len(addrs) == 0 || len(addrs) > mostKeptAddrs {
		a.byName.Remove(name)
		return
	}
	a.byName.Add(name, answer{unmapped(addrs), askedAt.Add(ttl)})
}

func unmapped(addrs []netip.Addr) []netip.Addr {
	plain := make([]netip.Addr, len(addrs))
	for i, addr := range addrs {
		plain[i] = addr.Unmap()
	}
	return plain
}
