package egress

import (
	"errors"
	"io"
	"net"
	"strings"
	"syscall"

	"github.com/zapyflow/zapyflow/internal/domain"
)

// failure is an error whose reason is known where it happens.
type failure struct {
	reason domain.Reason
	detail string
}

func (f *failure) Error() string { return f.detail }

// IsShortage reports whether this machine ran out of something, which is no receiver's fault.
func IsShortage(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOBUFS)
}

// Classify names the error of an attempt that got no answer. late says that its deadline has passed.
func Classify(err error, late bool) (reason domain.Reason, detail string) {
	if failed, ok := errors.AsType[*failure](err); ok {
		return failed.reason, failed.detail
	}
	if refusal, ok := errors.AsType[*domain.Error](err); ok {
		return domain.ReasonURLRefused, refusal.Detail
	}
	if late || isTimeout(err) {
		return domain.ReasonTimeout, "no response arrived in time"
	}
	return domain.ReasonConnection, describe(err)
}

func isTimeout(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return ok && network.Timeout()
}

// Unreadable words an error that came of reading a response. It is empty if the connection was at fault instead.
func Unreadable(err error) string {
	_, network := errors.AsType[*net.OpError](err)
	if network || isClosed(err) {
		return ""
	}
	return "the response is not valid HTTP: " + describe(err)
}

func isClosed(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// describe words a network error without our own addresses, and without the
// bytes that net/http quotes from a bad response, which may echo the URL.
func describe(err error) string {
	if isClosed(err) {
		return "the connection was closed before a response"
	}
	for {
		operation, ok := errors.AsType[*net.OpError](err)
		if !ok {
			break
		}
		err = operation.Err
	}
	text, _, _ := strings.Cut(err.Error(), `"`)
	text, _, _ = strings.Cut(text, "header line:")
	return strings.TrimRight(libraryWords.Replace(text), ": ")
}

var libraryWords = strings.NewReplacer("net/http: ", "", "http: ", "", "; got [", "")
