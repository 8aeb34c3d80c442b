// Package payload compresses, seals and opens what may hold personal data: bodies, tags, events' headers, response
// excerpts and the errors of expressions.
//
// Each workspace has a data key, wrapped by --encryption-key. A row's key is the HMAC-SHA256, under that data key,
// of the row's name. So a ciphertext opens in no other row, and no key sees enough messages for random nonces to meet.
// A ciphertext is a format byte and AES-256-GCM output that starts with its nonce. The format byte and the field are
// authenticated with it.
package payload

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"
	"hash"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// purpose keeps apart the uses of one data key. Its values, and those of field, must never change.
type purpose byte

const (
	forEvent     purpose = 'e'
	forRejected  purpose = 'r'
	forBroadcast purpose = 'b'
	forShaped    purpose = 's'
	forAttempt   purpose = 'a'
	forDigest    purpose = 'd'
)

type field byte

const (
	fieldBody         field = 'b'
	fieldTags         field = 't'
	fieldHeaders      field = 'h'
	fieldFilterErrors field = 'f'
	fieldExcerpt      field = 'x'
)

// row names one row among those of a data key.
type row struct {
	table purpose
	name  string
}

func (r row) String() string {
	tables := map[purpose]string{
		forEvent: "event", forRejected: "rejected event", forBroadcast: "broadcast",
		forShaped: "the transformed body of", forAttempt: "attempt",
	}
	return tables[r.table] + " " + r.name
}

// DataKey is an unwrapped key, for one goroutine. The zero value seals nothing.
type DataKey struct {
	wrapped  domain.WrappedKey
	mac      hash.Hash
	onlyZstd bool
}

// sum is the HMAC of the parts, each after its length.
func (k DataKey) sum(use purpose, parts ...[]byte) []byte {
	scratch := append(make([]byte, 0, k.mac.Size()), byte(use))
	k.mac.Reset()
	k.mac.Write(scratch)
	for _, part := range parts {
		k.mac.Write(binary.AppendUvarint(scratch[:0], uint64(len(part))))
		k.mac.Write(part)
	}
	return k.mac.Sum(scratch[:0])
}

type rowCipher struct {
	aead     cipher.AEAD
	onlyZstd bool
}

func (k DataKey) cipherFor(r row) rowCipher {
	// Neither call fails on a key of 32 bytes.
	block, _ := aes.NewCipher(k.sum(r.table, []byte(r.name)))
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return rowCipher{aead, k.onlyZstd}
}

func (c rowCipher) seal(f field, plain []byte) []byte {
	if len(plain) == 0 {
		return nil
	}
	form := formatRaw
	if len(plain) >= minCompressedBytes {
		compressed := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(compressed)
		compressed.Reset()
		if used := compress(compressed, plain, c.onlyZstd); compressed.Len() < len(plain) {
			form, plain = used, compressed.Bytes()
		}
	}
	sealed := append(make([]byte, 0, 1+len(plain)+c.aead.Overhead()), byte(form))
	return c.aead.Seal(sealed, nil, plain, []byte{byte(form), byte(f)})
}

func (c rowCipher) open(f field, sealed []byte) ([]byte, error) {
	if len(sealed) == 0 {
		return nil, nil
	}
	stored, err := c.aead.Open(nil, nil, sealed[1:], []byte{sealed[0], byte(f)})
	if err != nil {
		return nil, fmt.Errorf("decrypting it: %w", err)
	}
	return decompress(format(sealed[0]), stored)
}
