// Package dnstest is a real DNS server on loopback whose answers can be changed.
package dnstest

import (
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/miekg/dns"
)

// Server answers for the names that were Set, and denies that any other exists.
type Server struct {
	server       *dns.Server
	down, silent atomic.Bool
	brokenZone   atomic.Pointer[string]
	queries      atomic.Int64
	// ignored is the type of the questions that get no answer, or 0.
	ignored atomic.Uint32
	// failed is the type of the questions that get SERVFAIL, or 0.
	failed   atomic.Uint32
	ttl      atomic.Uint32
	needsTCP atomic.Bool

	mu      sync.RWMutex
	names   map[string][]netip.Addr
	aliases map[string]*dns.CNAME
}

// Start serves on a free UDP port.
func Start() (*Server, error) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{names: map[string][]netip.Addr{}, aliases: map[string]*dns.CNAME{}}
	started := make(chan error, 2)
	s.server = &dns.Server{PacketConn: conn, Handler: dns.HandlerFunc(s.answer)}
	s.server.NotifyStartedFunc = func() { started <- nil }
	go func() { started <- s.server.ActivateAndServe() }()
	return s, <-started
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	t.Helper()
	s, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Addr is the value for --dns-server.
func (s *Server) Addr() string { return s.server.PacketConn.LocalAddr().String() }

// Set replaces a name's addresses. With none, the name no longer exists.
func (s *Server) Set(name string, addrs ...string) {
	var parsed []netip.Addr
	for _, addr := range addrs {
		parsed = append(parsed, netip.MustParseAddr(addr))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names[dns.CanonicalName(name)] = parsed
}

// SetTTL gives every address a TTL. At first it is 0, so that each change is seen at once.
func (s *Server) SetTTL(ttl time.Duration) { s.ttl.Store(uint32(ttl.Seconds())) }

// SetAlias makes a name stand for another, with a TTL of its own.
func (s *Server) SetAlias(name, target string, ttl time.Duration) {
	name = dns.CanonicalName(name)
	header := dns.RR_Header{Name: name, Rrtype: dns.TypeCNAME, Class: dns.ClassINET, Ttl: uint32(ttl.Seconds())}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.aliases[name] = &dns.CNAME{Hdr: header, Target: dns.CanonicalName(target)}
}

// RequireTCP truncates every answer over UDP, and serves the same port over TCP until the test ends.
// It reports false if something else has that port.
func (s *Server) RequireTCP(t testing.TB) bool {
	listener, err := net.Listen("tcp", s.Addr())
	if err != nil {
		return false
	}
	t.Cleanup(func() { listener.Close() })
	go func() { _ = dns.ActivateAndServe(listener, nil, dns.HandlerFunc(s.answer)) }() // ends with the listener
	s.needsTCP.Store(true)
	return true
}

// Fail answers every question of a type, "A" or "AAAA", with SERVFAIL. "" ends that.
func (s *Server) Fail(recordType string) { s.failed.Store(uint32(dns.StringToType[recordType])) }

// SetDown makes every query fail with SERVFAIL, or ends that.
func (s *Server) SetDown(down bool) { s.down.Store(down) }

// SetSilent leaves every query without an answer, or ends that.
func (s *Server) SetSilent(silent bool) { s.silent.Store(silent) }

// BreakZone makes the queries for a name, and for all below it, fail with SERVFAIL.
func (s *Server) BreakZone(zone string) { s.brokenZone.Store(new(dns.CanonicalName(zone))) }

// Ignore leaves every question of a type, "A" or "AAAA", without an answer. "" ends that.
func (s *Server) Ignore(recordType string) { s.ignored.Store(uint32(dns.StringToType[recordType])) }

// Queries counts the questions so far. A look-up asks two: A and AAAA.
func (s *Server) Queries() int { return int(s.queries.Load()) }

// Close stops the server.
func (s *Server) Close() { _ = s.server.Shutdown() }

func (s *Server) answer(w dns.ResponseWriter, query *dns.Msg) {
	s.queries.Add(1)
	question := query.Question[0]
	if s.silent.Load() || uint32(question.Qtype) == s.ignored.Load() {
		return
	}
	reply := new(dns.Msg).SetReply(query)
	reply.Authoritative, reply.RecursionAvailable, reply.Compress = true, true, true
	header := dns.RR_Header{Name: question.Name, Rrtype: question.Qtype, Class: dns.ClassINET, Ttl: s.ttl.Load()}
	s.mu.RLock()
	if alias := s.aliases[dns.CanonicalName(question.Name)]; alias != nil {
		reply.Answer, header.Name = []dns.RR{alias}, alias.Target
	}
	addrs := s.names[dns.CanonicalName(header.Name)]
	s.mu.RUnlock()

	zone := s.brokenZone.Load()
	switch {
	case s.down.Load(), uint32(question.Qtype) == s.failed.Load(), zone != nil && dns.IsSubDomain(*zone, question.Name):
		reply.Rcode, addrs = dns.RcodeServerFailure, nil
	case s.needsTCP.Load() && w.LocalAddr().Network() == "udp":
		reply.Truncated, addrs = true, nil
	case addrs == nil:
		reply.Rcode = dns.RcodeNameError
	}
	for _, addr := range addrs {
		if question.Qtype == dns.TypeA && addr.Is4() {
			reply.Answer = append(reply.Answer, &dns.A{Hdr: header, A: addr.AsSlice()})
		} else if question.Qtype == dns.TypeAAAA && addr.Is6() {
			reply.Answer = append(reply.Answer, &dns.AAAA{Hdr: header, AAAA: addr.AsSlice()})
		}
	}
	_ = w.WriteMsg(reply) // a client that has left needs no answer
}
