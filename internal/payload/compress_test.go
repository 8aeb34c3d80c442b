package payload

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"testing"
)

func TestEachSizeTakesItsFormatAndComesBack(t *testing.T) {
	f := newFixture(t)
	text := bytes.Repeat([]byte(`{"id":1,"customer_id":"private","created_at":null},`), 1000)
	for size, want := range map[int]format{
		minCompressedBytes - 1: formatRaw, minCompressedBytes: formatZstd, maxDeflatedBytes + 1: formatZstd,
		minDeflatedBytes: formatDeflate, 4000: formatDeflate, maxDeflatedBytes: formatDeflate,
	} {
		stored := f.acme.SealShaped(7, text[:size])
		got, err := f.OpenShaped(f.acme.wrapped, 7, stored)
		if format(stored.Bytes[0]) != want || err != nil || !bytes.Equal(got, text[:size]) {
			t.Errorf("%d bytes took format %d, and came back as %d: %v", size, stored.Bytes[0], len(got), err)
		}
	}
}

// Another dictionary would turn stored bodies into other bytes, without any error.
func TestDictionaryNeverChanges(t *testing.T) {
	const want = "e08175f94ee30722f23e273d78763d36194da334458ebe70e9530e2a17e04b58"
	if got := fmt.Sprintf("%x", sha256.Sum256(dictionary())); got != want {
		t.Fatalf("its SHA-256 is %s; give a new dictionary a new format", got)
	}
}
