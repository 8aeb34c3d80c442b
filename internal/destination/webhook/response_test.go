package webhook

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

func TestStatusDecides(t *testing.T) {
	r := newRig(t)
	for status, want := range map[int]domain.Reason{
		200: domain.ReasonSuccess, 299: domain.ReasonSuccess, 401: domain.ReasonClientError,
		408: domain.ReasonTryLater, 410: domain.ReasonGone, 429: domain.ReasonRateLimited,
		503: domain.ReasonServerError, 600: domain.ReasonUnexpectedStatus,
	} {
		// An interim answer comes first, and the body is neither UTF-8 nor complete.
		const response = "HTTP/1.1 103 Hints\r\n\r\n" +
			"HTTP/1.1 %d X\r\nRetry-After: 119.5\r\nContent-Length: 9\r\n\r\n\xff\x00\xe2"
		attempt := r.send(r.answer(fmt.Sprintf(response, status)), want)
		if attempt.StatusCode != status || string(attempt.Excerpt) != "\xff\x00\xe2" {
			t.Errorf("%d gave %+v", status, attempt)
		}
		if attempt.RetryAfter != map[int]time.Duration{429: 2 * time.Minute}[status] {
			t.Errorf("%d asks for a wait of %v", status, attempt.RetryAfter)
		}
		if attempt.Overloaded != (status == 429 || status == 503) {
			t.Errorf("%d: Overloaded is %v", status, attempt.Overloaded)
		}
	}
}

func TestRedirectsAreLoggedAndNotFollowed(t *testing.T) {
	r := newRig(t)
	elsewhere := r.serve(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for _, status := range []int{301, 302, 303, 307, 308} {
		for location, want := range map[string]string{elsewhere: elsewhere, "::%zz\xff\t!": "::%zz\ufffd !"} {
			url := r.answer(fmt.Sprintf("HTTP/1.1 %d X\r\nLocation: %s\r\n\r\n", status, location))
			attempt := r.send(url, domain.ReasonRedirect)
			if attempt.Detail != want {
				t.Errorf("%d: the detail is %q, want %q", status, attempt.Detail, want)
			}
		}
	}
}

func TestUnboundedResponsesAreCutOff(t *testing.T) {
	need.Time(t)
	const ok = "HTTP/1.1 200 OK\r\n"
	const upgrade = "HTTP/1.1 101 X\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n"
	for name, c := range map[string]struct {
		start, repeated string
		pause, timeout  time.Duration
		want            domain.Reason
	}{
		"endless body":     {ok + "\r\n", strings.Repeat("a", 999), 0, time.Hour, domain.ReasonSuccess},
		"endless headers":  {ok, "X-Filler: aaaaaaaaaaaaaaaaaaaaaaaa\r\n", 0, time.Hour, domain.ReasonSuccess},
		"endless interims": {"", "HTTP/1.1 100 Continue\r\n\r\n", 0, time.Hour, domain.ReasonInvalidResponse},
		"upgrade":          {upgrade, "a", shortTimeout, time.Hour, domain.ReasonUnexpectedStatus},
		"dripping body":    {ok + "\r\n", "a", 50 * time.Millisecond, 3 * shortTimeout, domain.ReasonSuccess},
		"dripping headers": {ok, "X: a\r\n", 50 * time.Millisecond, shortTimeout, domain.ReasonTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.timeouts.usual = c.timeout
			hungUp := make(chan struct{})
			attempt := r.send(r.serveRaw(func(w wire) {
				defer close(hungUp)
				w.request()
				for w.say(c.start); w.say(c.repeated); {
					time.Sleep(c.pause)
				}
			}), c.want)
			await(t, "the sender to hang up", hungUp)
			if len(attempt.Excerpt) > domain.MaxExcerptBytes {
				t.Errorf("kept %d bytes", len(attempt.Excerpt))
			}
		})
	}
}

func packed[W io.WriteCloser](newWriter func(io.Writer) W, text string) string {
	var buffer bytes.Buffer
	writer := newWriter(&buffer)
	_, _ = io.WriteString(writer, text)
	writer.Close()
	return buffer.String()
}

func TestExcerptIsReadableAndBounded(t *testing.T) {
	const (
		latin1  = "Content-Type: text/html; Charset=\"ISO-8859-1\"\r\n"
		gzipped = "Content-Encoding: GZIP\r\n"
		limit   = domain.MaxExcerptBytes
	)
	huge := strings.Repeat("a", 8<<20)
	r := newRig(t)
	for name, c := range map[string]struct{ headers, body, want string }{
		"ISO-8859-1":          {latin1, "n\xe3o", "não"},
		"Shift JIS":           {"Content-Type: text/plain;charset=shift_jis\r\n", "\x93\xfa\x96\x7b", "日本"},
		"UTF-16":              {"Content-Type: text/plain; charset=utf-16\r\n", "n\x00\xe3\x00o\x00", "não"},
		"an unknown charset":  {"Content-Type: text/plain; charset=nonsense\r\n", "não", "não"},
		"text that grows":     {latin1, strings.Repeat("\xe3", limit), strings.Repeat("ã", limit/2)},
		"gzip and ISO-8859-1": {gzipped + latin1, packed(gzip.NewWriter, "n\xe3o"), "não"},
		"deflate":             {"Content-Encoding: deflate\r\n", packed(zlib.NewWriter, "não"), "não"},
		"gzip that is huge":   {gzipped, packed(gzip.NewWriter, huge), huge[:limit]},
		"gzip in name only":   {gzipped, "this is plain text", "this is plain text"},
	} {
		got := r.send(r.answer("HTTP/1.1 500 X\r\n"+c.headers+"\r\n"+c.body), domain.ReasonServerError)
		if string(got.Excerpt) != c.want {
			t.Errorf("%s: %d bytes, starting %.40q", name, len(got.Excerpt), got.Excerpt)
		}
	}
}

func TestStatusOfAMalformedResponseDecides(t *testing.T) {
	r := newRig(t)
	for rest, cause := range map[string]string{
		"Transfer-Encoding: identity\r\n\r\nok":              "unsupported transfer encoding",
		"Content-Length: 2\r\nContent-Length: 3\r\n\r\nok":   "multiple Content-Length",
		"Content-Length: two\r\n\r\nok":                      "bad Content-Length",
		"Warning from a script, and no header\r\n\r\nok":     "malformed MIME header",
		"X: " + strings.Repeat("a", maxHeaderBytes) + "\r\n": "headers exceeded",
		"": "",
	} {
		for _, status := range []int{200, 429, 500} {
			head := fmt.Sprintf("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 %d X\r\nRetry-After: 7\r\n", status)
			got := r.send(r.answer(head+rest), domain.ReasonForStatus(status))
			waits := got.RetryAfter == 7*time.Second
			if got.StatusCode != status || !strings.Contains(got.Detail, cause) || waits != (status == 429) {
				t.Errorf("%d with %.40q: %+v", status, rest, got)
			}
		}
	}
}

func TestEarlierResponseOnAConnectionDecidesNothing(t *testing.T) {
	r := newRig(t)
	url := r.serveRaw(func(w wire) {
		for _, answer := range []string{answerOK, "nonsense\r\n"} {
			w.request()
			w.say(answer)
		}
	})
	r.send(url, domain.ReasonSuccess)
	r.send(url, domain.ReasonInvalidResponse)
}

func TestFailuresAreNamedWithoutLeaks(t *testing.T) {
	r := newRig(t)
	echo := func(prefix string) string {
		return r.serveRaw(func(w wire) { w.say(prefix + w.request()) })
	}
	for url, want := range map[string]domain.Reason{
		r.answer(""): domain.ReasonConnection,
		r.answer("HTTP/1.1 100 Continue\r\n\r\n"):   domain.ReasonConnection,
		r.answer("HTTP/1.1 2000 X\r\n\r\n"):         domain.ReasonInvalidResponse,
		echo(""):                                    domain.ReasonInvalidResponse,
		echo("HTTP/1.1 500 X\r\n"):                  domain.ReasonServerError,
		echo("HTTP/1.1 500 X\r\nX: \x01"):           domain.ReasonServerError,
		echo("HTTP/1.1 500 X\r\n "):                 domain.ReasonServerError,
		"https://missing.test":                      domain.ReasonDNS,
		r.serveWith(r.ca.Expired(host), nil):        domain.ReasonCertExpired,
		r.serveWith(r.ca.NotYetValid(host), nil):    domain.ReasonCertNotYetValid,
		r.serveWith(r.ca.WrongName(), nil):          domain.ReasonCertInvalid,
		r.serveWith(tlstest.New(t).Good(host), nil): domain.ReasonCertInvalid,
	} {
		got := r.send(url+"/s3cret?token=s3cret", want)
		if got.Detail == "" || strings.Contains(got.Detail, "s3cret") || strings.Contains(got.Detail, "127.0.0.1") {
			t.Errorf("%s: %+v", want, got)
		}
	}
}
