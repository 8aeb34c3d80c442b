package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// access is what a key may do. Each level includes those before it.
type access int

const (
	accessPublic access = iota
	accessPublish
	accessFull
)

// keySet holds digests, so that a comparison shows neither a key's bytes nor its length.
type keySet [][sha256.Size]byte

func newKeySet(keys []string) keySet {
	var set keySet
	for _, key := range keys {
		set = append(set, sha256.Sum256([]byte(key)))
	}
	return set
}

func (s keySet) holds(digest [sha256.Size]byte) bool {
	found := 0
	for _, known := range s {
		found |= subtle.ConstantTimeCompare(known[:], digest[:])
	}
	return found == 1
}

func (a *api) authorize(r *http.Request, needed access) error {
	if needed == accessPublic {
		return nil
	}
	scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if key = strings.TrimSpace(key); key == "" || !strings.EqualFold(scheme, "Bearer") {
		return domain.Errorf(domain.KindUnauthorized, domain.CodeUnauthorized, "send the API key in the header Authorization: Bearer <key>")
	}
	digest := sha256.Sum256([]byte(key))
	full, publish := a.apiKeys.holds(digest), a.publishKeys.holds(digest)
	switch {
	case full, publish && needed == accessPublish:
		return nil
	case publish:
		return domain.Errorf(domain.KindForbidden, domain.CodeForbidden, "this key can only publish events; use an API key")
	}
	return domain.Errorf(domain.KindUnauthorized, domain.CodeUnauthorized, "the key is not one of this server's; see --api-key, or the file api-key in its data folder")
}
