package webhook

import (
	"bufio"
	"net/http"
	"net/textproto"
	"regexp"
	"strconv"
	"strings"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/egress"
)

// maxRecordedBytes leaves room for an interim answer before the status line.
const maxRecordedBytes = 2 << 10

// brokenResponse is the error of a response that began in time, and that net/http gave up on.
type brokenResponse struct {
	cause error
	start string
}

func (b *brokenResponse) Error() string { return "reading the response: " + b.cause.Error() }

// outcome lets the status decide, if there is one: a receiver that said 200 has taken the event.
func (b *brokenResponse) outcome() (domain.Outcome, http.Header) {
	status, header := salvageHead(b.start)
	fault := egress.Unreadable(b.cause)
	var outcome domain.Outcome
	switch {
	case status != 0:
		outcome = statusOutcome(status, header)
		if outcome.Detail == "" {
			outcome.Detail = fault
		}
	case fault != "":
		outcome.Reason, outcome.Detail = domain.ReasonInvalidResponse, fault
	default:
		outcome.Reason, outcome.Detail = egress.Classify(b.cause, false)
	}
	return outcome, header
}

var statusLine = regexp.MustCompile(`^HTTP/\d(?:\.\d)? +([1-9]\d\d)\s`)

// salvageHead returns the first status that is not an interim one, or 0, and the headers up to the first bad one.
func salvageHead(start string) (int, http.Header) {
	reader := bufio.NewReader(strings.NewReader(start))
	for {
		line, _ := reader.ReadString('\n')
		match := statusLine.FindStringSubmatch(line)
		if match == nil {
			return 0, nil
		}
		status, _ := strconv.Atoi(match[1])
		header, _ := textproto.NewReader(reader).ReadMIMEHeader()
		if status >= http.StatusOK {
			return status, http.Header(header)
		}
	}
}
