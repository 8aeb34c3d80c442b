package domain

import (
	"net/http"
	"testing"
	"time"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func TestResponseTable(t *testing.T) {
	for outcome, statuses := range map[DeliveryStatus][]int{
		Succeeded: {200, 204, 299},
		Pending:   {408, 425, 429, 500, 503, 599},
		Failed:    {101, 300, 301, 308, 400, 401, 404, 410, 499, 600},
	} {
		for _, status := range statuses {
			if got, _ := DefaultSchedule.Next(Attempt{Number: 1, Reason: ReasonForStatus(status)}, 0); got != outcome {
				t.Errorf("%d leaves a delivery %s, want %s", status, got, outcome)
			}
		}
	}
}

func TestNextAttempt(t *testing.T) {
	for _, c := range []struct {
		attempt Attempt
		luck    float64
		// wait counts from the attempt's end. 0 means that the delivery has failed.
		wait time.Duration
	}{
		{Attempt{Number: 1, Reason: ReasonTimeout}, 0, 30 * time.Second},
		{Attempt{Number: 2, Reason: ReasonDNS}, 0.5, 330 * time.Second},
		{Attempt{Number: 5, Reason: ReasonTLS}, 0, 24 * time.Hour},
		{Attempt{Number: 6, Reason: ReasonConnection}, 0, 0},
		{Attempt{Number: 1, Reason: ReasonURLRefused}, 0, 0},
		{Attempt{Number: 4, Reason: ReasonRateLimited, RetryAfter: "120"}, 0.9, 2 * time.Minute},
		{Attempt{Number: 6, Reason: ReasonRateLimited, RetryAfter: "120"}, 0, 0},
		{Attempt{Number: 1, Reason: ReasonRateLimited, RetryAfter: "soon"}, 0, 30 * time.Second},
		{Attempt{Number: 1, Reason: ReasonServerError, RetryAfter: "120"}, 0, 30 * time.Second},
	} {
		c.attempt.StartedAt, c.attempt.Duration = noon.Add(-10*time.Second), 10*time.Second
		status, next := DefaultSchedule.Next(c.attempt, c.luck)
		if (status == Failed) != (c.wait == 0) || status == Pending && next.Sub(noon) != c.wait {
			t.Errorf("%+v: got %s at %v, want a wait of %v", c.attempt, status, next, c.wait)
		}
	}
}

// A wait of 0 stands for a header that cannot be read.
var retryAfters = map[string]time.Duration{
	"120": 2 * time.Minute, " 007 ": 7 * time.Second, "0": MinRetryAfter, "86401": MaxRetryAfter, "99999999999999999999": MaxRetryAfter,
	"Tue, 01 Jan 2030 12:05:00 GMT": 5 * time.Minute, "Tuesday, 01-Jan-30 12:05:00 GMT": 5 * time.Minute, "Tue Jan  1 12:05:00 2030": 5 * time.Minute,
	"Mon, 01 Jan 2001 00:00:00 GMT": MinRetryAfter, "Fri, 31 Dec 9999 23:59:59 GMT": MaxRetryAfter,
	"": 0, "-5": 0, "+5": 0, "1.5": 0, "1 2": 0, "0x10": 0, "tomorrow": 0,
}

func TestParseRetryAfter(t *testing.T) {
	for header, want := range retryAfters {
		if got, ok := ParseRetryAfter(header, noon); got != want || ok != (want != 0) {
			t.Errorf("%q: got %v, %v; want %v", header, got, ok, want)
		}
	}
}

func FuzzParseRetryAfter(f *testing.F) {
	for header := range retryAfters {
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		wait, ok := ParseRetryAfter(header, noon)
		if ok && (wait < MinRetryAfter || wait > MaxRetryAfter) {
			t.Fatalf("a wait of %v is out of bounds", wait)
		}
		if date, err := http.ParseTime(header); err == nil && wait < min(date.Sub(noon), MaxRetryAfter) {
			t.Fatalf("a wait of %v ends before %v", wait, date)
		}
	})
}
