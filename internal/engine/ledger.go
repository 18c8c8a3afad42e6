package engine

import (
	"sync"
	"time"

	"pear/internal/agent"
	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/store"
)

// ledger holds a run, with all its jobs, to its limits.
type ledger struct {
	mu       sync.Mutex
	limits   config.Limits
	spent    store.Totals
	forgiven store.Totals
	opened   time.Time
	unpriced sync.Once // warns that the budget is blind
}

func (l *ledger) open(limits config.Limits, spent, forgiven store.Totals) {
	l.limits, l.spent, l.forgiven, l.opened = limits, spent, forgiven, time.Now()
}

// admit numbers the next step and says what it may cost, unless a limit has been reached.
func (l *ledger) admit() (step int, budgetUSD float64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	const again = "Run it again to go on, with %s to change the limit."
	cost := l.spent.Usage.CostUSD - l.forgiven.Usage.CostUSD
	switch limits := l.limits; {
	case limits.MaxIterations > 0 && l.spent.Iterations-l.forgiven.Iterations >= limits.MaxIterations:
		return 0, 0, fault.New(fault.NotDone, "the limit of %d iterations was reached", limits.MaxIterations).Hint(again, "--max-iterations")
	case limits.BudgetUSD > 0 && cost >= limits.BudgetUSD:
		return 0, 0, fault.New(fault.NotDone, "the budget of $%g is spent ($%.2f)", limits.BudgetUSD, cost).Hint(again, "--budget")
	case l.outlasts(time.Now()):
		return 0, 0, l.outOfTime()
	case limits.BudgetUSD > 0:
		budgetUSD = limits.BudgetUSD - cost
	}
	l.spent.Iterations++
	l.spent.LastStep++
	return l.spent.LastStep, budgetUSD, nil
}

// outlasts reports whether a moment is past the run's time limit.
func (l *ledger) outlasts(moment time.Time) bool {
	return l.limits.MaxTime.Duration > 0 && moment.Sub(l.opened) >= l.limits.MaxTime.Duration
}

func (l *ledger) outOfTime() error {
	return fault.New(fault.NotDone, "the time limit of %s was reached", l.limits.MaxTime).Hint("Run it again to go on, with --max-time to change the limit.")
}

// charge adds a step's usage, and returns the run's.
func (l *ledger) charge(usage agent.Usage) agent.Usage {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spent.Usage = l.spent.Usage.Plus(usage)
	return l.spent.Usage
}
