package environment

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Turns lets the jobs of one run take turns at what their checkouts still share, such as a fixed port or a file in /tmp.
type Turns struct {
	tests, steps *semaphore.Weighted

	mu       sync.Mutex
	present  map[*Turn]bool
	collided bool
}

// Company says what else may run during a turn.
type Company int

// The choices, each stricter than the last.
const (
	Anybody    Company = iota
	OnlyAgents         // no other job's tests
	Nobody             // nor an agent, which may run tests too
)

// everyone is more than can ever run at once.
const everyone = 1 << 20

// Turn is one run of the project's code, or one step of an agent.
type Turn struct {
	turns   *Turns
	crowded bool
	release []func()
}

// NewTurns returns turns that nobody has yet.
func NewTurns() *Turns {
	return &Turns{tests: semaphore.NewWeighted(everyone), steps: semaphore.NewWeighted(everyone), present: map[*Turn]bool{}}
}

// Step waits until an agent may start.
func (t *Turns) Step(ctx context.Context) (*Turn, error) { return t.take(ctx, 1, 0) }

// Test waits until the project's code may run in some company. Those who come later wait behind it.
func (t *Turns) Test(ctx context.Context, company Company) (*Turn, error) {
	switch company {
	case OnlyAgents:
		return t.take(ctx, 0, everyone)
	case Nobody:
		return t.take(ctx, everyone, everyone)
	}
	return t.take(ctx, 0, 1)
}

// take waits for the agents first, as they take longest, and tests can go on meanwhile.
func (t *Turns) take(ctx context.Context, steps, tests int64) (*Turn, error) {
	turn := &Turn{turns: t}
	if err := turn.hold(ctx, t.steps, steps); err != nil {
		return nil, err
	}
	if err := turn.hold(ctx, t.tests, tests); err != nil {
		turn.End()
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for other := range t.present {
		other.crowded, turn.crowded = true, true
	}
	t.present[turn] = true
	return turn, nil
}

func (turn *Turn) hold(ctx context.Context, places *semaphore.Weighted, count int64) error {
	if count == 0 {
		return nil // Even that would queue.
	}
	if err := places.Acquire(ctx, count); err != nil {
		return err
	}
	turn.release = append(turn.release, func() { places.Release(count) })
	return nil
}

// End ends a turn, and reports whether any other overlapped it.
func (turn *Turn) End() (crowded bool) {
	turn.turns.mu.Lock()
	defer turn.turns.mu.Unlock()
	delete(turn.turns.present, turn)
	for _, release := range turn.release {
		release()
	}
	return turn.crowded
}

// NoteCollision records that something failed in company, and passed in less.
func (t *Turns) NoteCollision() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.collided = true
}

// Collided reports whether the project's tests are known to get in each other's way.
func (t *Turns) Collided() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.collided
}
