package experiment

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"pear/internal/environment"
	"pear/internal/probe"
	"pear/internal/project"
	"pear/internal/referee"
)

// This file keeps a run from testing one tree twice. The cache on disk serves only baselines, as what git
// ignores may be tampered with. These results serve any claim, but only until the next agent has been at work.

// madeRun is a run of a whole suite, or of a command.
type madeRun struct {
	asked  referee.Experiment
	result referee.Result
}

// ForgetRuns has every tree run afresh from now on.
func (l *Lab) ForgetRuns() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.made)
}

// ForgetFailures is ForgetRuns for the runs that failed, whose cause a person may have mended.
func (l *Lab) ForgetFailures() {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.made, func(_ string, made madeRun) bool { return made.result.Problem != "" || !made.result.Report.Green() })
}

// once serves an experiment from an earlier run that found out as much.
func once(act action) action {
	return func(b *bench, ctx context.Context, x referee.Experiment) (referee.Result, error) {
		if !b.options.OneRun || !isWhole(x) {
			return act(b, ctx, x)
		}
		key, err := b.madeKey(ctx, x)
		if err != nil {
			return referee.Result{}, err
		}
		wanted, err := b.functionsFor(ctx, x)
		if err != nil {
			return referee.Result{}, err
		}
		b.mu.Lock()
		made, found := b.made[key]
		b.mu.Unlock()
		if found && made.answers(x, wanted) {
			made.result.Reused = true
			return made.answer(x, wanted), nil
		}
		if made, err = b.makeRun(ctx, act, x, wanted); err != nil {
			return made.result, err
		}
		if !made.result.Partial && !dependsOnTheMoment(made.result) {
			b.mu.Lock()
			b.made[key] = made
			b.mu.Unlock()
		}
		return made.answer(x, wanted), nil
	}
}

func isWhole(x referee.Experiment) bool {
	if x.Reuse != referee.Never || x.Budget != "" {
		return false
	}
	return x.Files == nil && x.Names == nil && len(x.Patches) == 0
}

// dependsOnTheMoment reports a run that lacked something, or that a server of the user's may have answered.
func dependsOnTheMoment(result referee.Result) bool {
	exposed := slices.ContainsFunc(result.Servers, func(server environment.Server) bool { return server.Exposed != "" })
	return exposed || len(result.Wants) > 0 || len(result.Failures) > 0 || result.Report.HeldBack()
}

func (b *bench) madeKey(ctx context.Context, x referee.Experiment) (string, error) {
	tree, err := b.treeOf(ctx, x.Version)
	if err != nil {
		return "", err
	}
	plan, err := b.packagesOf(ctx, x.Version)
	if err != nil {
		return "", err
	}
	planted := len(x.Canaries.Files) > 0
	return b.key(tree, x.Suite) + plan.ID() + fmt.Sprint(x.Command, x.Try, x.HeldOut, x.OwnCodeOnly, planted), nil
}

// functionsFor returns the functions that an experiment wants probed, or nil if it wants none.
func (b *bench) functionsFor(ctx context.Context, x referee.Experiment) (*referee.Functions, error) {
	if x.Probes != referee.InFunctions {
		return nil, nil
	}
	found, err := b.findFunctions(ctx)
	if err != nil {
		return nil, err
	}
	return &found.Functions, nil
}

// makeRun carries out an experiment. The run for a workflow's last step also
// watches what the earlier steps changed, so that it can serve the judgement of the whole.
func (b *bench) makeRun(ctx context.Context, act action, x referee.Experiment, wanted *referee.Functions) (made madeRun, err error) {
	if b.claim.Last && wanted != nil {
		claim, functions := b.claim, b.functions
		defer func() { b.claim, b.functions = claim, functions }()
		b.claim.Start, b.functions = b.options.Start(), nil
		if x, err = b.widened(ctx, x); err != nil {
			return made, err
		}
		all, err := b.findFunctions(ctx)
		if err != nil {
			return made, err
		}
		if !includes(&all.Functions, wanted) {
			b.functions = functions
		}
	}
	began := time.Now()
	made.asked = x
	made.result, err = act(b, ctx, x)
	made.result.Took = time.Since(began)
	return made, err
}

func (b *bench) widened(ctx context.Context, x referee.Experiment) (referee.Experiment, error) {
	changes, err := b.ws.Changes(ctx, b.claim.Start, b.claim.Head)
	x.Writes, x.Sources = true, slices.Clone(x.Sources)
	for _, change := range changes {
		if change.New.Regular() && !project.IsTest(change.Path) {
			x.Sources = append(x.Sources, change.Path)
		}
	}
	slices.Sort(x.Sources)
	x.Sources = slices.Compact(x.Sources)
	return x, err
}

// answers reports whether a run watched all that an experiment asks for.
func (m madeRun) answers(x referee.Experiment, wanted *referee.Functions) bool {
	if x.Writes && !m.asked.Writes {
		return false
	}
	unwatched := func(source string) bool { return project.IsCode(source) && !slices.Contains(m.asked.Sources, source) }
	return !slices.ContainsFunc(x.Sources, unwatched) && includes(m.result.Functions, wanted)
}

// answer leaves out of a run's result what an experiment did not ask for.
func (m madeRun) answer(x referee.Experiment, wanted *referee.Functions) referee.Result {
	result := m.result
	if !x.Writes {
		result.Written = nil
	}
	if result.Functions = wanted; wanted == nil || m.result.Reached == nil {
		return result
	}
	result.Reached = map[int][]string{probe.Loaded: m.result.Reached[probe.Loaded]}
	for i, function := range wanted.List {
		if places := m.result.Reached[numberOf(m.result.Functions, function)]; places != nil {
			result.Reached[i+1] = places
		}
	}
	return result
}

func includes(all, some *referee.Functions) bool {
	if some == nil {
		return true
	}
	return !slices.ContainsFunc(some.List, func(f referee.Function) bool { return numberOf(all, f) == 0 })
}

// numberOf returns the number of a function's probe, or zero if it has none.
func numberOf(all *referee.Functions, function referee.Function) int {
	if all == nil {
		return 0
	}
	return 1 + slices.IndexFunc(all.List, func(other referee.Function) bool {
		other.Added = function.Added
		return other == function
	})
}
