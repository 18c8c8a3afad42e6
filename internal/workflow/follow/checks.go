package follow

import (
	"context"
	"slices"
	"strings"
	"time"

	"pear/internal/engine"
	"pear/internal/forge"
	"pear/internal/workspace"
)

// GitHub takes a while to show a check, after a push or when it is run again.
const (
	delayOfAny      = 10 * time.Second
	delayOfExpected = 90 * time.Second
)

// rerun is Pear's request that some checks be run again.
type rerun struct {
	At       time.Time `json:"at"`
	Attempts []string  `json:"attempts"`         // those that failed
	Failed   []string  `json:"failed,omitempty"` // their names
	Refused  bool      `json:"refused,omitempty"`
}

// findings sorts a commit's checks by what they call for.
type findings struct {
	pending   []string
	failed    []forge.Check // each is a task
	again     []forge.Check // these have failed once
	inherited []string      // they fail on the base too
	stuck     []string      // why only a person can get a check to pass
}

// readChecks sorts the request's checks, and has those that failed for the first time run again.
func (f *Follow) readChecks(ctx context.Context, r *engine.Run, s forge.Standing) (findings, error) {
	checks, err := f.request.Checks(ctx, s.Head)
	if err != nil {
		return findings{}, err
	}
	var base []forge.Check
	if slices.ContainsFunc(checks, func(c forge.Check) bool { return c.Result == forge.Failed }) {
		if base, err = f.baseChecks(ctx, r, s); err != nil {
			return findings{}, err
		}
	}
	w := &f.Watch
	found := w.sort(checks, base, time.Now())
	w.Seen = nil
	for _, c := range checks {
		if !c.Silent {
			w.Seen = append(w.Seen, c.Name)
		}
		if c.Result == forge.Passed && w.Reruns[c.Group()].names(c) {
			r.WarnOnce("The check %s failed, and passed when it was run again. It is flaky, so Pear does not try to fix it.", c.Name)
		}
	}
	found.pending = append(found.pending, w.missing(awaitsWorkflows(ctx, r, checks), time.Now())...)
	if len(found.again) == 0 {
		return found, nil
	}
	if err := f.runAgain(ctx, r, found.again); err != nil {
		return findings{}, err
	}
	return w.sort(checks, base, time.Now()), nil
}

// baseChecks returns the base's checks. For one that its tip lacks, the commit that the request started from stands in.
func (f *Follow) baseChecks(ctx context.Context, r *engine.Run, s forge.Standing) ([]forge.Check, error) {
	checks, err := f.request.Checks(ctx, s.Base)
	forks, _ := r.Workspace.MergeBases(ctx, s.Head, s.Base) // A shallow clone may have none.
	if err != nil || len(forks) == 0 || forks[0] == s.Base {
		return checks, err
	}
	older, err := f.request.Checks(ctx, forks[0])
	older = slices.DeleteFunc(older, func(c forge.Check) bool { return len(resultsOf(checks, c.Name)) > 0 })
	return append(checks, older...), err
}

func resultsOf(checks []forge.Check, name string) (results []forge.Result) {
	for _, c := range checks {
		if c.Name == name {
			results = append(results, c.Result)
		}
	}
	return results
}

func (w *watching) sort(checks, base []forge.Check, now time.Time) (found findings) {
	impatient := now.Sub(w.Since) >= patienceWithWork
	for _, c := range checks {
		onBase := resultsOf(base, c.Name)
		again, asked := w.Reruns[c.Group()]
		switch {
		case c.Result == forge.Passed:
		case c.Result == forge.Pending:
			found.pending = append(found.pending, c.Name)
		case c.Result == forge.Withheld:
			found.stuck = append(found.stuck, "the check "+c.Name+" waits for somebody's approval")
		case slices.Contains(onBase, forge.Failed):
			found.inherited = append(found.inherited, c.Name)
		case slices.Contains(onBase, forge.Pending) && !impatient:
			found.pending = append(found.pending, c.Name+" on the base")
		case !asked && groupRuns(checks, c): // GitHub runs no job again until its workflow has ended.
			found.pending = append(found.pending, c.Name)
		case !asked:
			found.again = append(found.again, c)
		case again.awaited(c, now):
			found.pending = append(found.pending, c.Name)
		case c.Result == forge.Failed:
			found.failed = append(found.failed, c)
		default:
			found.stuck = append(found.stuck, "the check "+c.Name+" was cancelled")
		}
	}
	return found
}

func groupRuns(checks []forge.Check, c forge.Check) bool {
	return slices.ContainsFunc(checks, func(other forge.Check) bool { return other.Result == forge.Pending && other.Group() == c.Group() })
}

// awaited reports whether GitHub still shows the attempt that failed, and may yet start the next.
func (a rerun) awaited(c forge.Check, now time.Time) bool {
	return !a.Refused && slices.Contains(a.Attempts, c.Attempt) && now.Sub(a.At) < delayOfAny
}

func (a rerun) names(c forge.Check) bool { return slices.Contains(a.Failed, c.Name) }

func (f *Follow) runAgain(ctx context.Context, r *engine.Run, checks []forge.Check) error {
	w := &f.Watch
	if w.Reruns == nil {
		w.Reruns = map[string]rerun{}
	}
	for _, c := range checks {
		again, asked := w.Reruns[c.Group()]
		if !asked {
			accepted, err := f.request.RunAgain(ctx, c)
			if err != nil {
				return err
			}
			again = rerun{At: time.Now(), Refused: !accepted}
		}
		again.Attempts = append(again.Attempts, c.Attempt)
		if c.Result == forge.Failed && !again.Refused {
			again.Failed = append(again.Failed, c.Name)
			r.Say("The check %s failed. Pear has it run again, to see whether it is flaky.", c.Name)
		}
		w.Reruns[c.Group()] = again
	}
	return nil
}

// missing lists the checks that have not shown up, and still may. Without it, a commit would be green just after its push.
func (w *watching) missing(awaitsWorkflows bool, now time.Time) []string {
	expects := awaitsWorkflows || len(w.Expected) > 0
	patience := delayOfAny
	if expects && len(w.Seen) == 0 {
		patience = delayOfExpected
	}
	switch {
	case now.Sub(w.Since) >= patience:
		return nil
	case awaitsWorkflows, len(w.Seen) == 0:
		return []string{"the checks to start"}
	}
	return slices.DeleteFunc(slices.Clone(w.Expected), func(name string) bool { return slices.Contains(w.Seen, name) })
}

// awaitsWorkflows reports whether the project has workflows, and none of them has shown up.
func awaitsWorkflows(ctx context.Context, r *engine.Run, checks []forge.Check) bool {
	if slices.ContainsFunc(checks, forge.Check.OfWorkflow) {
		return false
	}
	files, _ := r.Workspace.Files(ctx, r.Work.Tree()) // Without them, the run only waits less long.
	return slices.ContainsFunc(files, func(f workspace.File) bool { return strings.HasPrefix(f.Path, ".github/workflows/") })
}
