// Package mail tells a workspace's owner, over SMTP, that an endpoint was disabled.
package mail

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"

	"github.com/zapyflow/zapyflow/internal/domain"
)

const sendTimeout = 30 * time.Second

// Options configure a Mailer.
type Options struct {
	// SMTPURL is smtp://user:pass@host:587, which requires STARTTLS unless it ends in ?tls=off, or smtps://….
	SMTPURL string
	From    string
	Brand   string
	// ManageURL is the company's own webhooks page, or empty. {workspace} is filled in.
	ManageURL string
	// RootCAs are the trusted roots; nil means the system's.
	RootCAs *x509.CertPool
}

// Mailer sends notices, each over a connection of its own.
type Mailer struct {
	host             string
	dial             gomail.DialContextFunc
	client           []gomail.Option
	from             *netmail.Address
	brand, manageURL string
}

// New checks the options without connecting. Its errors quote no part of the
// URL, since a badly escaped password can end up in any of them.
func New(options Options) (*Mailer, error) {
	m := &Mailer{brand: options.Brand, manageURL: strings.TrimSpace(options.ManageURL)}
	if err := m.useServer(strings.TrimSpace(options.SMTPURL), options.RootCAs); err != nil {
		return nil, fmt.Errorf("--smtp-url %w", err)
	}
	var err error
	if m.from, err = netmail.ParseAddress(strings.TrimSpace(options.From)); err != nil {
		return nil, errors.New(`--mail-from must be one address, such as "Acme <webhooks@example.com>"`)
	}
	if m.from.Name == "" {
		m.from.Name = options.Brand
	}
	return m, nil
}

func (m *Mailer) useServer(raw string, roots *x509.CertPool) error {
	server, err := url.Parse(raw)
	if err != nil || server.Hostname() == "" || server.Fragment != "" || strings.Trim(server.Path, "/") != "" {
		return errors.New("must look like smtp://user:password@host:587, with any / ? # or % in the password percent-encoded")
	}
	m.host = server.Hostname()
	secure := &tls.Config{ServerName: m.host, RootCAs: roots, MinVersion: tls.VersionTLS12}
	m.dial = new(net.Dialer).DialContext
	port, policy := gomail.DefaultPortTLS, gomail.TLSMandatory
	auth := gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin, gomail.SMTPAuthSCRAMSHA256, gomail.SMTPAuthCramMD5)
	switch server.Scheme + "?" + strings.ToLower(server.RawQuery) {
	case "smtp?":
	case "smtp?tls=off":
		policy, auth = gomail.NoTLS, gomail.WithSMTPAuth(gomail.SMTPAuthPlainNoEnc)
	case "smtps?":
		// The connection is encrypted from its first byte, so there is no STARTTLS.
		port, policy, m.dial = gomail.DefaultPortSSL, gomail.NoTLS, (&tls.Dialer{Config: secure}).DialContext
	default:
		return errors.New("must start with smtp:// or smtps://, and its only option is ?tls=off on smtp://")
	}
	if server.Port() != "" {
		if port, err = strconv.Atoi(server.Port()); err != nil || port < 1 || port > 65535 {
			return errors.New("must have a port between 1 and 65535")
		}
	}
	m.client = []gomail.Option{gomail.WithPort(port), gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(secure), gomail.WithTimeout(sendTimeout)}
	if server.User != nil {
		password, _ := server.User.Password()
		m.client = append(m.client, auth, gomail.WithUsername(server.User.Username()), gomail.WithPassword(password))
	}
	return nil
}

// Send returns nil once the mail server has taken the notice.
func (m *Mailer) Send(ctx context.Context, notice domain.Notice) error {
	message, err := m.compose(notice)
	if err != nil {
		return fmt.Errorf("writing the notice: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	// go-mail heeds the context only while dialling, and leaves the connection open after a failed greeting.
	dial := func(dialing context.Context, network, address string) (net.Conn, error) {
		conn, err := m.dial(dialing, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { conn.Close() })
		}
		return conn, err
	}
	client, err := gomail.NewClient(m.host, append(slices.Clone(m.client), gomail.WithDialContextFunc(dial))...)
	if err != nil {
		return err
	}
	// A failed goodbye must not get the owner a second copy.
	if err := client.DialAndSendWithContext(ctx, message); err != nil && !message.IsDelivered() {
		return fmt.Errorf("sending mail through %s: %w", client.ServerAddr(), err)
	}
	return nil
}
