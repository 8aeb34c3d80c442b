package webhook

import (
	"errors"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/egress"
)

// request is what an attempt sends, and for whom.
type request struct {
	workspace string
	header    []domain.Header
	body      []byte
}

var (
	errBadHeader = errors.New("a header of the request has a name or a value that cannot be sent")

	framingHeaders = []string{"Host", "Content-Length", "Transfer-Encoding", "Trailer"}
)

// checkHeader keeps a header from adding lines or moving the request's end, should one get past the checks at saving.
func (r request) checkHeader() error {
	for _, field := range r.header {
		frames := slices.ContainsFunc(framingHeaders, func(name string) bool { return isNamed(field, name) })
		if frames || !httpguts.ValidHeaderFieldName(field.Name) || !httpguts.ValidHeaderFieldValue(field.Value) {
			return errBadHeader
		}
	}
	return nil
}

func isNamed(field domain.Header, name string) bool {
	return len(field.Name) == len(name) && strings.EqualFold(field.Name, name)
}

// appendHead appends all that goes before the body. Names keep their letter case.
func (r request) appendHead(head []byte, route egress.Route) []byte {
	head = route.AppendPost(head)
	head = append(head, "Content-Length: "...)
	head = strconv.AppendInt(head, int64(len(r.body)), 10)
	for _, field := range r.header {
		head = append(head, "\r\n"...)
		head = append(head, field.Name...)
		head = append(head, ": "...)
		head = append(head, textproto.TrimString(field.Value)...)
	}
	return append(head, "\r\n\r\n"...)
}
