package experiment

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"pear/internal/referee"
)

// An action carries out one kind of experiment.
type action func(*bench, context.Context, referee.Experiment) (referee.Result, error)

var actions = map[referee.Action]action{
	referee.RunTests:       once(switched(undisturbed((*bench).runTests))),
	referee.RunCommand:     once(undisturbed((*bench).runCommand)),
	referee.RunProgram:     undisturbed((*bench).runProgram),
	referee.FindGaps:       (*bench).findGaps,
	referee.Install:        (*bench).install,
	referee.Read:           (*bench).read,
	referee.Search:         (*bench).search,
	referee.Locate:         (*bench).locate,
	referee.FindAffected:   (*bench).findAffected,
	referee.FindReached:    (*bench).findReached,
	referee.FindRecord:     (*bench).findRecord,
	referee.FindSpecs:      (*bench).findSpecs,
	referee.FindSuites:     (*bench).findSuites,
	referee.FindSkips:      (*bench).findSkips,
	referee.Parse:          (*bench).parse,
	referee.FindWildcards:  (*bench).findWildcards,
	referee.FindFaults:     (*bench).findFaults,
	referee.FindRewrites:   (*bench).findRewrites,
	referee.FindMutants:    (*bench).findMutants,
	referee.FindRemoved:    (*bench).findRemoved,
	referee.FindGenerated:  (*bench).findGenerated,
	referee.Regenerate:     (*bench).regenerate,
	referee.ListHeldOut:    (*bench).listHeldOut,
	referee.TestAssertions: (*bench).testAssertions,
}

// defaultBudgets hold where checks.mutation_budget is not set. A comparison ends
// by its count of faults, so that its time only keeps a very slow suite from taking the night.
var defaultBudgets = map[referee.Budget]time.Duration{
	referee.Comparing: 15 * time.Minute,
	referee.Mutating:  2 * time.Minute,
}

// run carries out an experiment, within its budget if it has one.
func (b *bench) run(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	act, known := actions[x.Action]
	if !known {
		return referee.Result{}, fmt.Errorf("no experiment is called %q", x.Action)
	}
	limited := ctx
	if x.Budget != "" {
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadline(ctx, b.deadline(x.Budget))
		defer cancel()
	}
	began := time.Now()
	result, err := act(b, limited, x)
	if ctx.Err() != nil {
		return referee.Result{}, ctx.Err()
	}
	if limited.Err() != nil {
		result, err = referee.Result{OutOfTime: true}, nil
	}
	result.Took = max(result.Took, time.Since(began)) // An earlier run keeps its time.
	return result, err
}

func (b *bench) budget(name referee.Budget) time.Duration {
	return cmp.Or(b.options.MutationBudget, defaultBudgets[name])
}

// deadline starts a budget's time when it is first drawn on.
func (b *bench) deadline(name referee.Budget) time.Time {
	if b.deadlines[name].IsZero() {
		b.deadlines[name] = time.Now().Add(b.budget(name))
	}
	return b.deadlines[name]
}
