package domain

import "time"

// Notice tells a workspace's owner that an endpoint was switched off.
type Notice struct {
	// Key is the same on every try, so that it can name the message.
	Key        Key
	Workspace  Workspace
	EndpointID string
	// EndpointHost stands in for the URL, whose path or query may hold a token.
	EndpointHost string
	Reason       DisabledReason
	Failures     int
	// LastReason and LastStatusCode describe the attempt that tipped it over.
	LastReason     Reason
	LastStatusCode int
	DisabledAt     time.Time
}
