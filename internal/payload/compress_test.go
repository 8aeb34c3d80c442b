package payload

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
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

func TestWhatIsCompressedIsSealedToo(t *testing.T) {
	f := newFixture(t)
	for size, want := range map[int]format{1000: formatZstd, 4000: formatDeflate, 40_000: formatZstd} {
		event := sample()
		event.Body = bytes.Repeat([]byte(`{"customer_id":"private"},`), size)[:size]
		var compressed bytes.Buffer
		compress(&compressed, event.Body, false)
		stored := f.asRead(f.acme, event)
		if got := format(stored.Stored.Body[0]); got != want {
			t.Fatalf("%d bytes took format %d, want %d", size, got, want)
		}
		for piece := range slices.Chunk(compressed.Bytes(), 8) {
			if len(piece) == 8 && bytes.Contains(stored.Stored.Body, piece) {
				t.Errorf("%d bytes are stored with %x of the compressor's output", size, piece)
			}
		}
		stored.Stored.DataKey = f.other.wrapped
		if f.OpenEvent(&stored) == nil {
			t.Errorf("%d bytes open with another workspace's key", size)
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

func TestKeysThatKeepToZstdStillOpenWhatWasDeflated(t *testing.T) {
	f := newFixture(t)
	text := bytes.Repeat([]byte(`{"id":1},`), 400)
	deflated := f.acme.SealShaped(7, text)
	f.OnlyZstd = true
	key, err := f.Unwrap(f.acme.wrapped)
	if err != nil {
		t.Fatal(err)
	}
	for want, stored := range map[format]StoredBytes{formatDeflate: deflated, formatZstd: key.SealShaped(7, text)} {
		got, err := f.OpenShaped(key.wrapped, 7, stored)
		if format(stored.Bytes[0]) != want || err != nil || !bytes.Equal(got, text) {
			t.Errorf("format %d was stored as %d, and came back as %d bytes: %v", want, stored.Bytes[0], len(got), err)
		}
	}
}
