package pull

import (
	"context"
	"sync"

	"github.com/zapyflow/zapyflow/internal/fair"
)

const (
	// memoryBudget bounds the messages between their claim and the last byte of their answer.
	memoryBudget = 64 << 20
	// keptBudget bounds those that are leased already, until a pull takes them.
	keptBudget = 16 << 20
	// answerBytes is where one answer stops growing. Its first message may be larger.
	answerBytes = 4 << 20
	// messageOverhead stands for a message's job and headers.
	messageOverhead = 1 << 10
)

// answerMemory is what one answer holds of its workspace's share.
type answerMemory struct {
	pool      *fair.Pool
	workspace string

	mu         sync.Mutex
	held, used int
	// refused is the cost of the first message, if there was no memory even for that.
	refused int
}

// costOf lets no body be too large ever to be pulled.
func costOf(size int) int { return min(size+messageOverhead, memoryBudget/4) }

// fits takes memory for one more message, unless the answer is full or there is none.
func (m *answerMemory) fits(size int) bool {
	cost := costOf(size)
	if m.used > 0 {
		return m.used+cost <= answerBytes && m.grow(cost)
	}
	if !m.grow(cost) {
		m.refused = cost
	}
	return m.used > 0
}

// grow is safe for concurrent use.
func (m *answerMemory) grow(amount int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if lacking := m.used + amount - m.held; lacking > 0 {
		if !m.pool.TryTake(m.workspace, lacking) {
			return false
		}
		m.held += lacking
	}
	m.used += amount
	return true
}

// startAgain empties the answer and, if its first message was refused, waits for the memory that it needs.
func (m *answerMemory) startAgain(ctx context.Context) error {
	wanted := m.refused
	m.giveBack()
	if wanted == 0 {
		return nil
	}
	err := m.pool.Take(ctx, m.workspace, wanted)
	if err == nil {
		m.held = wanted
	}
	return err
}

func (m *answerMemory) giveBack() {
	if m.held > 0 {
		m.pool.GiveBack(m.workspace, m.held)
	}
	m.held, m.used, m.refused = 0, 0, 0
}
