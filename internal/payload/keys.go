package payload

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/keyring"
)

const (
	dataKeyBytes = 32
	// logInterval is the least time between two lines about what cannot be opened.
	logInterval = 10 * time.Second
)

// Keys seals and opens for one node, and is safe for concurrent use. It keeps no workspace's data key: that comes
// wrapped with each row that is read, so none outlives its workspace here.
type Keys struct {
	// OnlyZstd gives up the tighter, slower compression of middling bodies. It is to be set before any use.
	OnlyZstd bool

	ring *keyring.Keyring
	// tags hashes the tags of all workspaces, since a search spans them.
	tags []byte
	// installation seals what belongs to no workspace.
	installation []byte
	// unsealedHeaders opens the headers of rows that are otherwise not sealed yet.
	unsealedHeaders *keyring.Keyring

	log        *slog.Logger
	logging    rate.Sometimes
	unreadable atomic.Int64
}

// NewInstallationKeys returns, wrapped, the keys that a new database gets. They are never replaced.
func NewInstallationKeys(ring *keyring.Keyring) []byte {
	return ring.Seal([]byte(keyring.Generate() + " " + keyring.Generate()))
}

// NewKeys takes what NewInstallationKeys made. A nil log discards.
func NewKeys(ring *keyring.Keyring, wrapped []byte, log *slog.Logger) (*Keys, error) {
	plain, err := ring.Open(wrapped)
	if err != nil {
		return nil, fmt.Errorf("decrypting the installation's keys: %w", err)
	}
	tags, installation, _ := strings.Cut(string(plain), " ")
	keys := &Keys{
		ring: ring, tags: []byte(tags), installation: []byte(installation),
		log:     cmp.Or(log, slog.New(slog.DiscardHandler)),
		logging: rate.Sometimes{Interval: logInterval},
	}
	if keys.unsealedHeaders, err = keyring.Parse([]string{installation}); err != nil {
		return nil, fmt.Errorf("reading the installation's keys: %w", err)
	}
	return keys, nil
}

// NewDataKey returns a random key for a workspace, wrapped together with whose it is.
func NewDataKey(ring *keyring.Keyring, workspace domain.Key) []byte {
	secret := make([]byte, dataKeyBytes)
	rand.Read(secret)
	return ring.Seal(append(ownerBytes(workspace), secret...))
}

func ownerBytes(owner domain.Key) []byte { return binary.BigEndian.AppendUint64(nil, uint64(owner)) }

// Installation is the key for broadcasts, and for rejected events whose workspace does not exist.
func (k *Keys) Installation() DataKey { return DataKey{mac: hmac.New(sha256.New, k.installation)} }

// Unwrap returns a workspace's key to seal with. A missing one gives the zero DataKey.
func (k *Keys) Unwrap(wrapped domain.WrappedKey) (DataKey, error) {
	if wrapped.IsMissing() {
		return DataKey{}, nil
	}
	plain, err := k.ring.Open(wrapped.Bytes)
	secret, isOwn := bytes.CutPrefix(plain, ownerBytes(wrapped.Owner))
	if err == nil && !isOwn {
		err = errors.New("it is another workspace's")
	}
	if err != nil {
		return DataKey{}, k.report(fmt.Errorf("%w (workspace key %d: %w)", domain.ErrDataKey, wrapped.Owner, err))
	}
	return DataKey{wrapped: wrapped, mac: hmac.New(sha256.New, secret), onlyZstd: k.OnlyZstd}, nil
}

// errDestroyed is not reported: it ends what was under way as a workspace was deleted.
var errDestroyed = fmt.Errorf("%w (the workspace has been deleted)", domain.ErrDataKey)

// cipherToOpen is for a row that is sealed.
func (k *Keys) cipherToOpen(wrapped domain.WrappedKey, r row) (rowCipher, error) {
	if wrapped.Owner == 0 {
		return k.Installation().cipherFor(r), nil
	}
	if wrapped.IsMissing() {
		return rowCipher{}, errDestroyed
	}
	key, err := k.Unwrap(wrapped)
	if err != nil {
		return rowCipher{}, err
	}
	return key.cipherFor(r), nil
}

func (k *Keys) openField(wrapped domain.WrappedKey, r row, f field, sealed []byte) ([]byte, error) {
	if len(sealed) == 0 {
		return nil, nil
	}
	c, err := k.cipherToOpen(wrapped, r)
	if err != nil {
		return nil, err
	}
	plain, err := c.open(f, sealed)
	return plain, k.reportDamage(r, err)
}

func (k *Keys) reportDamage(r row, cause error) error {
	if cause == nil {
		return nil
	}
	return k.report(fmt.Errorf("%w (%s: %w)", domain.ErrDamaged, r, cause))
}

func (k *Keys) report(err error) error {
	total := k.unreadable.Add(1)
	k.logging.Do(func() { k.log.Error("cannot open sealed data", "error", err, "total", total) })
	return err
}

// Unreadable counts the times that something could not be opened.
func (k *Keys) Unreadable() int64 { return k.unreadable.Load() }

// HashTag is how the index knows a tag.
func (k *Keys) HashTag(tag string) domain.TagHash {
	mac := hmac.New(sha256.New, k.tags)
	mac.Write([]byte(domain.ComposedTag(tag)))
	return domain.TagHash(binary.BigEndian.Uint64(mac.Sum(nil)))
}
