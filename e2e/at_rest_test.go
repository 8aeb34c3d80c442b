package e2e

import (
	"bytes"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// atRest is all that somebody without the encryption key could lay hands on, by where it lies.
type atRest map[string][]byte

// atRest reads the database's files, and a backup or a dump.
func (db database) atRest(t *testing.T) atRest {
	t.Helper()
	if db.url != "" {
		return atRest{"the dump": db.decodedDump(t), "the tables' files": db.tableFiles(t)}
	}
	found := atRest{}
	for _, name := range must(filepath.Glob(filepath.Join(db.dir, "zapyflow.db*")))(t) {
		found[filepath.Base(name)] = must(os.ReadFile(name))(t)
	}
	found["the backup"] = must(os.ReadFile(db.backUp(t)))(t)
	return found
}

func (db database) backUp(t *testing.T) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "zapyflow.db")
	if out, err := run(t, "backup", db.flag(), path); err != nil {
		t.Fatalf("making a backup: %v\n%s", err, out)
	}
	return path
}

// decodedDump has bytes in place of the hex that pg_dump writes.
func (db database) decodedDump(t *testing.T) []byte {
	return regexp.MustCompile(`\\x([0-9a-f]{2})+`).ReplaceAllFunc(db.dump(t, "--data-only"), func(text []byte) []byte {
		return must(hex.AppendDecode(nil, text[2:]))(t)
	})
}

// tableFiles leaves out the outbox, which applications write to without our key.
func (db database) tableFiles(t *testing.T) (files []byte) {
	conn, _ := db.open(t)
	defer conn.Close()
	must(conn.Exec(`CHECKPOINT`))(t)
	check(t, conn.QueryRow(`SELECT string_agg(pg_read_binary_file(pg_relation_filepath(file)), '')
		FROM pg_class, unnest(ARRAY[oid, nullif(reltoastrelid, 0)]) AS file
		WHERE relnamespace = 'zapyflow'::regnamespace AND relkind IN ('r', 'i') AND relname <> 'outbox'`).Scan(&files))
	return files
}

// showing names the places that hold the marker, as it is or compressed.
func (a atRest) showing(t *testing.T, marker string) (places []string) {
	for place, data := range a {
		if bytes.Contains(data, []byte(marker)) || bytes.Contains(unpackedFrames(t, data), []byte(marker)) {
			places = append(places, place)
		}
	}
	slices.Sort(places)
	return places
}

func (a atRest) hides(t *testing.T, markers ...string) {
	t.Helper()
	for _, marker := range markers {
		if places := a.showing(t, marker); len(places) > 0 {
			t.Errorf("%q can be read in %q", marker, places)
		}
	}
}

// unpackedFrames decodes whatever starts as a zstd frame, as far as it goes. Bodies of 2 to 32 KiB take DEFLATE,
// whose start cannot be found, so a search needs markers in smaller and larger ones too.
func unpackedFrames(t *testing.T, data []byte) []byte {
	magic := []byte{0x28, 0xb5, 0x2f, 0xfd}
	decoder := must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)))(t)
	defer decoder.Close()
	var unpacked bytes.Buffer
	for at := bytes.Index(data, magic); at >= 0; at = bytes.Index(data, magic) {
		check(t, decoder.Reset(bytes.NewReader(data[at:])))
		_, _ = io.Copy(&unpacked, decoder) // What follows the frame is none.
		data = data[at+1:]
	}
	return unpacked.Bytes()
}

func TestSearchAtRestSeesThroughCompression(t *testing.T) {
	const marker = "MARKER-in-a-compressed-body"
	for _, size := range []int{1000, 40_000} {
		frame := must(zstd.NewWriter(nil))(t).EncodeAll([]byte(jsonOfAbout(size, marker)), []byte("before"))
		lacks(t, "the frame", string(frame), marker)
		equal(t, "found", atRest{"file": append(frame, "after"...)}.showing(t, marker), []string{"file"})
	}
}
