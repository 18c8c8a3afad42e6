package engine

import (
	"cmp"
	"regexp"
	"sync"
	"time"

	"pear/internal/agent"
	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/text"
)

// Budget holds a run, with all its jobs, to its limits.
type Budget struct {
	mu       sync.Mutex
	limits   config.Limits
	spent    store.Totals
	forgiven store.Totals
	opened   time.Time

	failure string // how the latest steps failed without doing any work
	repeats int
}

// Admit numbers the next step, unless a limit has been reached.
func (b *Budget) Admit() (step int, err error) {
	if _, err := b.Continue(true); err != nil {
		return 0, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent.LastStep++
	return b.spent.LastStep, nil
}

// Reached returns the limit that leaves no room for another step, or nil.
func (b *Budget) Reached() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.reached(true)
}

// Continue says what a step may still cost, unless a limit has been reached.
// Each start from the first turn is an iteration.
func (b *Budget) Continue(fromStart bool) (budgetUSD float64, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.reached(fromStart); err != nil {
		return 0, err
	}
	if fromStart {
		b.spent.Iterations++
	}
	if b.limits.BudgetUSD > 0 {
		budgetUSD = b.limits.BudgetUSD - b.cost()
	}
	return budgetUSD, nil
}

func (b *Budget) cost() float64 { return b.spent.Usage.CostUSD - b.forgiven.Usage.CostUSD }

func (b *Budget) reached(fromStart bool) error {
	const again = "Run it again to go on, with %s to change the limit."
	switch limits := b.limits; {
	case fromStart && limits.MaxIterations > 0 && b.spent.Iterations-b.forgiven.Iterations >= limits.MaxIterations:
		return fault.New(fault.NotDone, "the limit of %d iterations was reached", limits.MaxIterations).Hint(again, "--max-iterations")
	case limits.BudgetUSD > 0 && b.cost() >= limits.BudgetUSD:
		return fault.New(fault.NotDone, "the budget of $%g is spent (%s)", limits.BudgetUSD, text.Dollars(b.cost())).Hint(again, "--budget")
	case fromStart:
		return b.Outlasts(time.Now())
	}
	return nil
}

// Outlasts returns an error if a moment is past the run's time limit.
func (b *Budget) Outlasts(moment time.Time) error {
	if limit := b.limits.MaxTime.Duration; limit == 0 || moment.Sub(b.opened) < limit {
		return nil
	}
	return fault.New(fault.NotDone, "the time limit of %s was reached", b.limits.MaxTime).Hint("Run it again to go on, with --max-time to change the limit.")
}

// Charge adds what an agent has used.
func (b *Budget) Charge(usage agent.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent.Usage = b.spent.Usage.Plus(usage)
}

// Spent returns the run's usage.
func (b *Budget) Spent() agent.Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent.Usage
}

// NoteFailure takes how a step's agent failed, or nil. It stops the run once the agent has
// failed three times running in the same way, with no work done: no attempt will mend that.
func (b *Budget) NoteFailure(failure *agent.Error, worked bool) error {
	const most = 3
	b.mu.Lock()
	defer b.mu.Unlock()
	if failure == nil || worked {
		b.repeats = 0
		return nil
	}
	// Request ids and times differ from one start to the next.
	if alike := regexp.MustCompile(`[\w-]*\d[\w-]*`).ReplaceAllString(failure.Message, ""); alike != b.failure {
		b.failure, b.repeats = alike, 0
	}
	if b.repeats++; b.repeats < most {
		return nil
	}
	return fault.New(fault.Environment, "the agent failed %d times in the same way, and did no work: %s", most, text.Clip(failure.Message, 2000)).
		Hint("%s `pear resume` goes on.", cmp.Or(failure.Hint, "Fix the problem in the agent's message above."))
}
