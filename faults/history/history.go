// Package history is the record of a fault run, and the pure rules that judge it.
package history

import "time"

// Tick orders what the runner saw. Zero means never.
type Tick uint32

// Status is a delivery's status in the service's log.
type Status string

const (
	// Unlogged is a delivery that reached the receiver but was not seen in the log.
	Unlogged  Status = ""
	Pending   Status = "pending"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Skipped   Status = "skipped"
)

// History is everything that publishers, receivers and the operator saw.
type History struct {
	Retention time.Duration
	Endpoints []Endpoint
	// Events are numbered by their place. Those of one ordering key were published one after another.
	Events []Event
	Faults []Fault
	// Erasures and Expiries concern events of their own.
	Erasures []Erasure
	Expiries []Expiry
	// Strays are events that were accepted or sent although they were rolled back, in shadow or without a valid key.
	Strays []string
	// Mails counts distinct messages.
	Mails int
	// Surprises are things that must never happen, such as a 500 or an unknown event.
	Surprises []string
}

// Endpoint is one endpoint and what was done to it.
type Endpoint struct {
	Name    string
	Ordered bool
	// TakesAll is set if its receiver takes everything, and Steady if besides it is never disabled.
	TakesAll, Steady bool
	// ByEvent is set if its receiver cannot tell an event's deliveries apart. Arrivals share a Delivery with no ID.
	ByEvent bool
	// Batched is set if one request may hold several events of a key.
	Batched bool
	// Limit is its max_concurrency, or 0. MostAtOnce is what its receiver saw.
	Limit, MostAtOnce int
	// Holds are the times that its workspace's sending was paused.
	Holds []Hold
	// Rotations and Moves say when each new secret and each new URL was acknowledged.
	Rotations, Moves []Tick
	// Gone counts the times that a 410 disabled it, and Unprovoked those that it was found disabled for no cause.
	Gone, Unprovoked int
	// Outages each run from a disable to the end of the recovery.
	Outages []time.Duration
}

// Hold runs from the answer to a pause until the request to end it.
type Hold struct{ From, Until Tick }

// Event is one publication.
type Event struct {
	// Subscribers are places in History.Endpoints.
	Subscribers  []int
	Deliveries   []Delivery
	Submitted    Tick
	OrderingKey  uint16
	Acknowledged bool
	// Unaudited is set if the log was read so late that retention may rightly have deleted the event.
	Unaudited bool
	// Redeliverable is set if it came from a broker, which may hand it over again after retention has freed its id.
	Redeliverable bool
	// Misread is set if the API gave another body for it, or did not find it by its tag.
	Misread bool
}

// Delivery joins the log's account of a delivery to the receiver's.
type Delivery struct {
	ID       string
	Endpoint uint8

	Attempts uint8
	// Blamed is set if the log holds a failure other than a timeout. It is read only where TakesAll is set.
	Blamed bool
	// Unpulled is set if it was first seen skipped, at a pull endpoint, when it was older than the retention.
	Unpulled bool

	// FirstArrival is that of any request, and FirstTaken that of one answered 2xx.
	FirstArrival, FirstTaken Tick
	Arrivals, Taken          uint16
	// Secret and URL are the oldest used, counted in rotations and moves.
	Secret, URL uint16
	// OldestShape and NewestShape count the changes of the transformation that made its bodies.
	OldestShape, NewestShape uint16
	HighestAttempt           uint8
	// Rejected is set once the receiver gave an answer that ends a delivery in failure.
	Rejected, WrongBody, WrongHeader, WrongSignature bool
	// CreatedSecond counts from the start of the run, by the log.
	CreatedSecond uint32

	Status Status
}

// Erasure is the erasing of some events while they were being sent.
type Erasure struct {
	// DoneAt is when the service was seen to call it done, or zero.
	DoneAt time.Time
	// LastSignedAt is the latest start of a request with one of its events, rounded down.
	LastSignedAt time.Time
	// Readable is set if a body could be read once it was done.
	Readable bool
	// MayHaveExpired is set if retention may have freed the ids before they were published again, as new events.
	MayHaveExpired bool
}

// Expiry follows one event of a workspace with short periods of its own, until it is deleted.
type Expiry struct {
	BodyPeriod, LogPeriod time.Duration
	// TakenAt is before its delivery ended. ErasedAt is zero unless that was seen. DeletedAt is when it was found gone.
	TakenAt, ErasedAt, DeletedAt time.Time
}

// Fault is one injected fault.
type Fault struct {
	Name string
	// Healed is set if every node was ready and delivering again, HealedIn after the fault was lifted.
	Healed bool
	// HealedIn is zero for a fault that overlaps the next one.
	HealedIn time.Duration
}
