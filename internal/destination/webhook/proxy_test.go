package webhook

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/egress"
	"github.com/zapyflow/zapyflow/internal/testkit/need"
	"github.com/zapyflow/zapyflow/internal/testkit/proxytest"
	"github.com/zapyflow/zapyflow/internal/testkit/tlstest"
)

func accept(http.ResponseWriter, *http.Request) {}

func portOf(url string) string { return url[strings.LastIndex(url, ":"):] }

// servePlain starts an HTTP receiver and returns its URL.
func (r *rig) servePlain(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	r.t.Cleanup(server.Close)
	return "http://" + host + portOf(server.URL)
}

func TestProxyIsAskedForTheJudgedAddress(t *testing.T) {
	for _, secured := range []bool{false, true} {
		r := newRig(t)
		var options proxytest.Options
		if secured {
			options = proxytest.Options{User: "me", Password: "p@ss:word", TLS: tlstest.Config(r.ca.Good("127.0.0.1"))}
		}
		proxy := proxytest.New(t, options)
		r.through(egress.Proxy{URL: proxy.URL()})
		handler := func(_ http.ResponseWriter, request *http.Request) {
			if request.Header.Get("Proxy-Authorization") != "" {
				t.Error("the receiver got the proxy's credentials")
			}
		}
		var want []string
		for _, url := range []string{r.servePlain(handler), r.serve(handler)} {
			r.send(url, domain.ReasonSuccess)
			want = append(want, "127.0.0.1"+portOf(url))
		}
		if got := proxy.Targets(); !slices.Equal(got, want) {
			t.Errorf("the proxy was asked for %v, want %v", got, want)
		}
	}
}

func TestGuardRunsBeforeTheProxy(t *testing.T) {
	r := newRig(t)
	url := proxytest.New(t, proxytest.Options{}).URL()
	r.dns.Set(host, "10.0.0.1")
	wanted := r.dialNothing(errNoNetwork)
	for _, proxy := range []egress.Proxy{{URL: url}, {URL: url, Resolves: true}, {URL: url, Except: []string{host}}} {
		r.through(proxy).send("https://"+host, domain.ReasonURLRefused)
		r.send("http://"+host, domain.ReasonURLRefused)
	}
	if len(wanted) > 0 {
		t.Errorf("%s was dialled", <-wanted)
	}
}

func TestProxyVariablesAreIgnored(t *testing.T) {
	proxy := proxytest.New(t, proxytest.Options{})
	t.Setenv("HTTPS_PROXY", proxy.URL().String())
	t.Setenv("NO_PROXY", "")
	r := newRig(t)
	r.send(r.serve(accept), domain.ReasonSuccess)
	if got := proxy.Targets(); len(got) > 0 {
		t.Errorf("the proxy was asked for %v", got)
	}
}

func TestExceptionsGoDirect(t *testing.T) {
	r := newRig(t)
	url := r.serve(accept)
	for exception, direct := range map[string]bool{
		host: true, "test": true, "127.0.0.0/30": true, "ceiver.test": false, "a." + host: false, "10.0.0.0/8": false,
	} {
		proxy := proxytest.New(t, proxytest.Options{})
		r.through(egress.Proxy{URL: proxy.URL(), Except: []string{exception}}).send(url, domain.ReasonSuccess)
		if got := proxy.Targets(); (len(got) == 0) != direct {
			t.Errorf("except %s, the proxy was asked for %v", exception, got)
		}
	}
}

func TestSquidThatTunnelsOnlyTo443(t *testing.T) {
	need.Time(t)
	t.Parallel()
	squid := proxytest.Squid(t, proxytest.DefaultRules, host)
	squid.User = proxytest.New(t, proxytest.Options{User: "me", Password: "unused"}).URL().User
	for resolves, wantHost := range map[bool]string{false: "127.0.0.1", true: host} {
		r := newRig(t).through(egress.Proxy{URL: squid, Resolves: resolves})
		const resource = "/in/a%2Fb?token=1+2"
		message := messageTo("")
		url := r.servePlain(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path == "/forbidden" {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			body, _ := io.ReadAll(request.Body)
			if request.RequestURI != resource || !bytes.Equal(body, message.Body) {
				t.Errorf("the receiver got %s with %s", request.RequestURI, body)
			}
			if !strings.HasPrefix(request.Host, wantHost+":") || request.Header.Get("Proxy-Authorization") != "" {
				t.Errorf("the receiver got the host %s and %v", request.Host, request.Header)
			}
		})
		r.send(url+resource, domain.ReasonSuccess)
		r.send(url+resource, domain.ReasonSuccess)
		r.send(url+"/forbidden", domain.ReasonClientError)
		// Squid's own error pages are no answer from the receiver, and TLS is never given up for a way through.
		r.send(r.answer(""), domain.ReasonProxy)
		r.send(r.serve(accept), domain.ReasonProxy)
	}
}

func TestSquidWithAListOfNames(t *testing.T) {
	need.Time(t)
	t.Parallel()
	const unlisted = "unlisted.test"
	squid := proxytest.Squid(t, "acl listed dstdomain -n "+host+"\nhttp_access allow listed", host, unlisted)
	r := newRig(t)
	r.dns.Set(unlisted, "127.0.0.1")
	for _, url := range []string{r.serveWith(r.ca.Good(host, unlisted), accept), r.servePlain(accept)} {
		other := strings.Replace(url, host, unlisted, 1)
		r.through(egress.Proxy{URL: squid}).send(url, domain.ReasonProxy)
		r.through(egress.Proxy{URL: squid, Resolves: true}).send(url, domain.ReasonSuccess)
		if got := r.send(other, domain.ReasonProxy); !strings.Contains(got.Detail, "403") || got.Excerpt != nil {
			t.Errorf("a name that is not listed: %+v", got)
		}
		r.through(egress.Proxy{URL: squid, Resolves: true, Except: []string{unlisted}})
		r.send(other, domain.ReasonSuccess)
	}
}
