package mail

import (
	_ "embed"
	"html/template"
	netmail "net/mail"
	"net/url"
	"strings"
	"sync"

	gomail "github.com/wneessen/go-mail"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/i18n"
)

var (
	//go:embed notice.html
	layoutSource string
	layout       = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("notice").Parse(layoutSource))
	})
)

// letter is a notice in words, from which both the text and the HTML part are made.
type letter struct {
	Locale         domain.Locale
	Brand, Subject string
	Paragraphs     []string
	Link, LinkText string
	Closing        string
	Look           look
}

func (m *Mailer) write(notice domain.Notice) letter {
	words, workspace := i18n.For(notice.Workspace.Locale), notice.Workspace.DisplayName()
	host, ofType := notice.EndpointHost, notice.EndpointType
	if notice.IsForPull() {
		host, ofType = words.Text("type.pull"), domain.TypePull
	}
	next := "mail.next"
	opening := words.Text("mail.opening", notice.EndpointID, host, workspace,
		words.Moment(notice.DisabledAt)) + " " + words.WhyDisabled(notice.Reason, notice.Failures)
	if notice.IsWarning() {
		next = "mail.warning_next"
		opening = words.Text("mail.warning_opening", notice.EndpointID, host, workspace,
			words.Moment(notice.FailingSince), notice.Failures)
	}
	if notice.IsCertificateWarning() {
		next = "mail.certificate_next"
		opening = words.Text("mail.certificate_opening", notice.EndpointID, notice.EndpointHost, workspace,
			words.Moment(notice.CertificateExpiresAt))
	}
	paragraphs := []string{opening}
	if notice.LastReason != "" {
		outcome := words.Outcome(notice.LastReason, notice.LastStatusCode)
		advice := words.AdviceFor(ofType, notice.LastReason, notice.LastStatusCode)
		paragraphs = append(paragraphs, words.Text("mail.last_attempt", outcome, advice))
	}
	return letter{
		Locale: words.Locale, Brand: m.brand, Look: m.look,
		Subject:    m.subject(words, notice),
		Paragraphs: append(paragraphs, words.Text(next)),
		Link:       strings.ReplaceAll(m.manageURL, "{workspace}", url.QueryEscape(notice.Workspace.ID)),
		LinkText:   words.Text("mail.manage"),
		Closing:    words.Text("mail.closing", workspace, m.brand),
	}
}

func (m *Mailer) subject(words *i18n.Language, notice domain.Notice) string {
	switch {
	case notice.IsCertificateWarning():
		return words.Text("mail.certificate_subject", m.brand, notice.EndpointHost)
	case notice.IsForPull() && notice.IsWarning():
		return words.Text("mail.pull_warning_subject", m.brand, notice.EndpointID)
	case notice.IsForPull():
		return words.Text("mail.pull_subject", m.brand, notice.EndpointID)
	case notice.IsWarning():
		return words.Text("mail.warning_subject", m.brand, notice.EndpointHost)
	}
	return words.Text("mail.subject", m.brand, notice.EndpointHost)
}

func (l letter) text() string {
	text := strings.Join(l.Paragraphs, "\n\n")
	if l.Link != "" {
		text += "\n\n" + l.LinkText + ":\n" + l.Link
	}
	return text + "\n\n" + l.Closing + "\n"
}

func (m *Mailer) compose(notice domain.Notice, owner *netmail.Address) (*gomail.Msg, error) {
	letter := m.write(notice)
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	message.FromMailAddress(m.from)
	message.ToMailAddress(owner)
	message.Subject(letter.Subject)
	// The same id on every try lets mail systems drop a repeat.
	message.SetMessageIDWithValue(notice.Key.ID("notice_") + "@" + domainOf(m.from))
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetGenHeader(gomail.HeaderContentLang, string(letter.Locale))
	message.SetBodyString(gomail.TypeTextPlain, letter.text())
	if err := m.look.embedLogo(message); err != nil {
		return nil, err
	}
	return message, message.AddAlternativeHTMLTemplate(layout(), letter)
}
