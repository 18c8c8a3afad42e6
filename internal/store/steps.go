package store

import (
	"context"
	"slices"
	"time"

	"pear/internal/event"
)

// Step is the record of one agent call.
type Step struct {
	N       int           `json:"step"`
	Role    string        `json:"role"`
	Task    string        `json:"task,omitempty"`
	Model   string        `json:"model,omitempty"`
	Started time.Time     `json:"started"`
	Elapsed time.Duration `json:"elapsed_ns"`
	Usage   event.Usage   `json:"usage"`
	Head    string        `json:"head,omitempty"` // the commit that it started from
	Before  string        `json:"before"`         // snapshots
	After   string        `json:"after"`
	Notes   string        `json:"notes,omitempty"` // what the agent said
	Ruling  *event.Ruling `json:"ruling,omitempty"`
	// Dropped is Before with the step's changes to files that it may not change, if it made any.
	Dropped string `json:"dropped,omitempty"`
	Undone  bool   `json:"undone,omitempty"` // its run has gone back to a savepoint before it
}

func (p *Step) insert(exec execFunc, run string) {
	u := p.Usage
	exec("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
		run, p.N, p.Role, p.Task, p.Model, p.Started.UnixMilli(), int64(p.Elapsed),
		u.Input, u.Output, u.CacheWrite, u.CacheRead, u.APICalls, u.CostUSD, p.Head, p.Before, p.After, p.Notes, encode(p.Ruling), p.Dropped)
}

// AddStep records a step that no checkpoint depends on.
func (s *Store) AddStep(ctx context.Context, run string, step Step) error {
	return s.write(ctx, func(exec execFunc) { step.insert(exec, run) })
}

// Rule records the referee's ruling on the tree that a step left.
func (s *Store) Rule(ctx context.Context, run string, n int, after string, ruling event.Ruling) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE steps SET ruling = ?, after_tree = ? WHERE run = ? AND n = ?", encode(ruling), after, run, n)
	})
}

// Steps lists a run's steps in order.
func (s *Store) Steps(ctx context.Context, run string) ([]Step, error) {
	return s.LastSteps(ctx, run, -1)
}

// StandingSteps is Steps without those that were undone.
func (s *Store) StandingSteps(ctx context.Context, run string) ([]Step, error) {
	steps, err := s.Steps(ctx, run)
	return slices.DeleteFunc(steps, func(step Step) bool { return step.Undone }), err
}

// LastSteps lists a run's latest steps in order, at most limit of them.
func (s *Store) LastSteps(ctx context.Context, run string, limit int) ([]Step, error) {
	return query(ctx, s, func(p *Step) []any {
		columns := append([]any{&p.N, &p.Role, &p.Task, &p.Model, instant{&p.Started}, &p.Elapsed}, usageColumns(&p.Usage)...)
		return append(columns, &p.Head, &p.Before, &p.After, &p.Notes, document{&p.Ruling}, &p.Dropped, &p.Undone)
	}, `SELECT * FROM (
		SELECT n, role, task, model, started, elapsed, input, output, cache_write, cache_read, api_calls, cost_usd, `+unpriced+`,
			head, before_tree, after_tree, notes, ruling, dropped_tree, undone
		FROM steps WHERE run = ? ORDER BY n DESC LIMIT ?) ORDER BY n`, run, limit)
}

// unpriced counts the tokens of a step that has no cost on record.
const unpriced = "(cost_usd = 0) * (input + output + cache_write + cache_read)"

func usageColumns(u *event.Usage) []any {
	return []any{&u.Input, &u.Output, &u.CacheWrite, &u.CacheRead, &u.APICalls, &u.CostUSD, &u.Unpriced}
}

// Planner is the role whose usage is also counted apart.
const Planner = "planner"

// Totals is what a run has spent.
type Totals struct {
	Iterations int         `json:"iterations"`
	Usage      event.Usage `json:"usage"`
	Planning   event.Usage `json:"planning_usage"` // the planner's share of Usage
	LastStep   int         `json:"-"`
}

// Totals sums a run's steps.
func (s *Store) Totals(ctx context.Context, run string) (Totals, error) {
	type share struct {
		role string
		Totals
	}
	shares, err := query(ctx, s, func(p *share) []any {
		return append([]any{&p.role, &p.Iterations, &p.LastStep}, usageColumns(&p.Usage)...)
	}, `SELECT role, count(*), max(n), sum(input), sum(output), sum(cache_write), sum(cache_read), sum(api_calls), sum(cost_usd), sum(`+unpriced+`)
		FROM steps WHERE run = ? GROUP BY role`, run)
	var total Totals
	for _, p := range shares {
		total.Iterations += p.Iterations
		total.LastStep = max(total.LastStep, p.LastStep)
		total.Usage = total.Usage.Plus(p.Usage)
		if p.role == Planner {
			total.Planning = p.Usage
		}
	}
	return total, err
}
