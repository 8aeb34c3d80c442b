package domain

import (
	"net/http"
	"strconv"
	"strings"
	"time"
)

// The published promise to receivers.
const (
	DefaultAttemptTimeout = 10 * time.Second
	DefaultDisableAfter   = 20
	// MaxJitter is the most that jitter adds to a delay, as a share of it.
	MaxJitter     = 0.2
	MinRetryAfter = time.Second
	MaxRetryAfter = 24 * time.Hour
)

// Schedule holds the delays between attempts.
type Schedule []time.Duration

// DefaultSchedule is the published one: six attempts.
var DefaultSchedule = Schedule{30 * time.Second, 5 * time.Minute, 30 * time.Minute, 4 * time.Hour, 24 * time.Hour}

// Next says what an attempt makes of its delivery and, if that stays pending,
// when the next one is due. luck is uniform in [0, 1).
func (s Schedule) Next(attempt Attempt, luck float64) (DeliveryStatus, time.Time) {
	if attempt.Reason == ReasonSuccess {
		return Succeeded, time.Time{}
	}
	if !attempt.Reason.Retryable() || attempt.Number > len(s) {
		return Failed, time.Time{}
	}
	ended := attempt.StartedAt.Add(attempt.Duration)
	if attempt.Reason == ReasonRateLimited {
		if asked, ok := ParseRetryAfter(attempt.RetryAfter, ended); ok {
			return Pending, ended.Add(asked)
		}
	}
	delay := s[attempt.Number-1]
	return Pending, ended.Add(delay + time.Duration(float64(delay)*MaxJitter*luck))
}

// ParseRetryAfter reads whole seconds or an HTTP date, and holds the wait
// between MinRetryAfter and MaxRetryAfter.
func ParseRetryAfter(header string, now time.Time) (time.Duration, bool) {
	header = strings.TrimSpace(header)
	var wait time.Duration
	if header != "" && strings.Trim(header, "0123456789") == "" {
		// Too many digits give the largest value, which is the right reading.
		seconds, _ := strconv.ParseUint(header, 10, 31)
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		wait = date.Sub(now)
	} else {
		return 0, false
	}
	return min(max(wait, MinRetryAfter), MaxRetryAfter), true
}
