package expression

import (
	"context"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/zapyflow/zapyflow/internal/domain"
	"github.com/zapyflow/zapyflow/internal/fair"
)

const (
	cachedPrograms = 2048
	// parsedBytes bounds the bodies that are held parsed, in which form they take many times their size.
	parsedBytes = 4 << 20
	// A turn that takes longTurn or more is followed by a rest as long, of up to maxRest.
	longTurn = 2 * time.Millisecond
	maxRest  = 50 * time.Millisecond
)

// Processor compiles and runs expressions, sharing the time and the memory between workspaces.
// A node has one. It is safe for concurrent use.
type Processor struct {
	// A turn is one compilation, or one evaluation with the parsing that it needs.
	turns    *fair.Pool
	memory   *fair.Pool
	programs *lru.Cache[programKey, compiled]
	presence *fair.Presence

	mu     sync.Mutex
	inputs map[domain.Key]*Input
}

type programKey struct {
	role   Role
	source string
}

type compiled struct {
	program *program
	problem *domain.ExpressionError
}

// NewProcessor gives expressions half of the cores.
// While presence has seen other workspaces, long turns are followed by a rest.
func NewProcessor(presence *fair.Presence) *Processor {
	programs, _ := lru.New[programKey, compiled](cachedPrograms) // it refuses only a size below 1
	return &Processor{
		turns:    fair.NewProcessorTurns(),
		memory:   fair.NewPool(parsedBytes),
		programs: programs,
		presence: presence,
		inputs:   map[domain.Key]*Input{},
	}
}

// Check returns a *domain.ExpressionError for an expression that cannot be saved. An empty one can.
func (p *Processor) Check(ctx context.Context, workspace string, role Role, source string) error {
	if source == "" {
		return nil
	}
	_, err := p.compile(ctx, workspace, role, source)
	return err
}

func (p *Processor) compile(ctx context.Context, workspace string, role Role, source string) (*program, error) {
	key := programKey{role: role, source: source}
	result, found := p.programs.Get(key)
	if !found {
		err := p.inTurn(ctx, workspace, func() {
			if result, found = p.programs.Get(key); !found {
				result.program, result.problem = compile(role, source)
				p.programs.Add(key, result)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	if result.problem != nil {
		return nil, result.problem
	}
	return result.program, nil
}

func (p *Processor) inTurn(ctx context.Context, workspace string, work func()) error {
	if err := take(ctx, p.turns, workspace, 1); err != nil {
		return err
	}
	defer p.endTurn(workspace, time.Now())
	work()
	return nil
}

func (p *Processor) endTurn(workspace string, startedAt time.Time) {
	if took := time.Since(startedAt); took >= longTurn && p.presence.AnyoneBut(workspace, startedAt) {
		time.AfterFunc(min(p.presence.Stretch(took), maxRest), func() { p.turns.GiveBack(workspace, 1) })
	} else {
		p.turns.GiveBack(workspace, 1)
	}
}

// ErrBusy means that a workspace's turn did not come in time.
var ErrBusy = domain.Errorf(domain.KindUnavailable, domain.CodeUnavailable,
	"this workspace's filters and transformations are taking too long just now; try again shortly")

func take(ctx context.Context, pool *fair.Pool, workspace string, amount int) error {
	err := ctx.Err()
	if err == nil && !pool.TryTake(workspace, amount) {
		err = pool.Take(ctx, workspace, amount)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrBusy, err)
	}
	return nil
}

// Open readies an event for expressions. Those who have a stored event open at the same time share its parsed body.
// The Input must be closed.
func (p *Processor) Open(workspace string, event *domain.Event) *Input {
	if event.Key == 0 {
		return &Input{processor: p, workspace: workspace, event: *event, users: 1}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	in := p.inputs[event.Key]
	if in == nil {
		in = &Input{processor: p, workspace: workspace, event: *event}
		p.inputs[event.Key] = in
	}
	in.users++
	return in
}

// Close gives the parsed body's memory back, once its last user has.
func (in *Input) Close() {
	p := in.processor
	p.mu.Lock()
	defer p.mu.Unlock()
	if in.users--; in.users > 0 {
		return
	}
	delete(p.inputs, in.event.Key)
	if in.memory > 0 {
		p.memory.GiveBack(in.workspace, in.memory)
	}
}

// reserveMemory comes before a turn is taken, so that nobody waits for memory while holding one.
func (in *Input) reserveMemory(ctx context.Context) error {
	in.reserving.Lock()
	defer in.reserving.Unlock()
	if in.memory > 0 {
		return nil
	}
	// No body may be too large ever to get its share.
	amount := min(len(in.event.Body), parsedBytes/4)
	if err := take(ctx, in.processor.memory, in.workspace, amount); err != nil {
		return err
	}
	in.memory = amount
	return nil
}
