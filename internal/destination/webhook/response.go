package webhook

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// maxDrainBytes is how much of a response is read past the excerpt, to keep its connection.
const maxDrainBytes = 64 << 10

func statusOutcome(status int, header http.Header) domain.Outcome {
	outcome := domain.Outcome{
		Reason:     domain.ReasonForStatus(status),
		StatusCode: status,
		Overloaded: status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable,
	}
	if outcome.Reason == domain.ReasonRedirect {
		outcome.Detail = header.Get("Location")
	}
	return outcome
}

// readResponse ignores errors in the body: a status that arrived in time decides.
func readResponse(response *http.Response) domain.Outcome {
	defer response.Body.Close()
	outcome := statusOutcome(response.StatusCode, response.Header)
	if response.Body == http.NoBody {
		return outcome
	}
	start := readExcerpt(response.Body)
	if len(start) == domain.MaxExcerptBytes {
		_, _ = io.CopyN(io.Discard, response.Body, maxDrainBytes)
	}
	unpacked := unpack(start, response.Header.Get("Content-Encoding"))
	outcome.Excerpt = toUTF8(unpacked, response.Header.Get("Content-Type"))
	return outcome
}

// readExcerpt keeps what came before an error, as most bodies here are cut short.
func readExcerpt(body io.Reader) []byte {
	excerpt, _ := io.ReadAll(io.LimitReader(body, domain.MaxExcerptBytes))
	return excerpt
}

// unpack undoes compression, which some servers apply although we ask for none.
func unpack(start []byte, contentEncoding string) []byte {
	var reader io.Reader
	var err error
	switch strings.ToLower(contentEncoding) {
	case "gzip", "x-gzip":
		reader, err = gzip.NewReader(bytes.NewReader(start))
	case "deflate":
		reader, err = zlib.NewReader(bytes.NewReader(start))
	default:
		return start
	}
	if err != nil {
		return start
	}
	return readExcerpt(reader)
}

// toUTF8 goes by the declared charset alone.
func toUTF8(text []byte, contentType string) []byte {
	_, parameters, _ := mime.ParseMediaType(contentType)
	charset, err := htmlindex.Get(parameters["charset"])
	if err != nil {
		return text
	}
	// A decoder replaces what it cannot read, and does not fail.
	text, _ = charset.NewDecoder().Bytes(text)
	return text[:min(len(text), domain.MaxExcerptBytes)]
}
