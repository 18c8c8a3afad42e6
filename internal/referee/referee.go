// Package referee decides whether a change is done. It gathers evidence by
// running the project's tests itself, and derives the verdict from that alone.
package referee

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pear/internal/approval"
	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// Options holds what stays the same from one claim to the next.
type Options struct {
	Tests          config.Tests
	Commands       []string // linters, type checkers and the like
	Holdout        string   // an absolute folder of held-out tests, or ""
	Hidden         []string // more folders for the sandbox to hide
	Sandbox        string   // as agent.sandbox
	CopyLimitMB    int
	MutationBudget time.Duration
	Progress       func(string) // told of each slow thing as it begins; may be nil
	// Source returns where the tests get their packages and ignored files. If it is nil, that is the work tree.
	Source func(context.Context) (checkout.Source, error)
}

// OptionsFor returns the options that some settings call for.
func OptionsFor(settings config.Config) Options {
	return Options{
		Tests: settings.Tests, Commands: settings.Checks.Commands, MutationBudget: settings.Checks.MutationBudget.Duration,
		Sandbox: settings.Agent.Sandbox, CopyLimitMB: settings.Worktree.CopyLimitMB,
	}
}

// Referee judges claims about one repository. It is safe for concurrent use.
type Referee struct {
	ws        *workspace.Workspace
	options   Options
	cache     *cache
	sandboxed func() (bool, error)
	// secret starts the name of every canary. Keeping it from one claim to the
	// next keeps the compilers' caches warm.
	secret     string
	selections atomic.Int64 // how many steps could have run only some tests
	manifests  sync.Map     // the files that detection has read, by blob

	mu       sync.Mutex
	listings []*listing     // of the trees seen last
	latest   workspace.Tree // the tree whose tests ran last
}

// New returns a referee. It does no work until it is asked something.
func New(ws *workspace.Workspace, o Options) *Referee {
	if o.Source == nil {
		o.Source = func(ctx context.Context) (checkout.Source, error) { return UsersTree(ctx, ws, o.CopyLimitMB) }
	}
	return &Referee{
		ws: ws, options: o, cache: newCache(ws.StateDir()), secret: "t" + strings.ToLower(rand.Text()[:9]),
		sandboxed: sync.OnceValues(func() (bool, error) { return process.Sandboxed(context.Background(), o.Sandbox) }),
	}
}

// Close drops old reports from the cache.
func (r *Referee) Close() { r.cache.prune() }

// Measurement is the state of one tree.
type Measurement struct {
	Report          testrun.Report
	FailingCommands []testrun.Check
}

// Suites returns a tree's suites, as configured or detected. A project with no
// tests yet has none; a runner that is not installed is an error.
func (r *Referee) Suites(ctx context.Context, tree workspace.Tree) ([]config.Suite, error) {
	listing, err := r.list(ctx, tree)
	if err != nil {
		return nil, err
	}
	source, err := r.options.Source(ctx)
	if err != nil {
		return nil, err
	}
	for _, suite := range listing.suites {
		if err := testrun.Installed(ctx, testrun.Job{Suite: suite, Root: source.Dir, Origin: r.ws.Root, Env: source.Env}); err != nil {
			return nil, err
		}
	}
	return listing.suites, nil
}

// Measure runs all of a tree's suites and the commands, or recalls their results.
func (r *Referee) Measure(ctx context.Context, tree workspace.Tree) (Measurement, error) {
	checks, err := r.Checks(ctx, tree)
	if err != nil {
		return Measurement{}, err
	}
	return r.measure(ctx, tree, checks)
}

// Report is Measure without the commands.
func (r *Referee) Report(ctx context.Context, tree workspace.Tree) (testrun.Report, error) {
	m, err := r.measure(ctx, tree, nil)
	return m.Report, err
}

// Recall is Report, but takes a step's word for the tests that it could not affect.
func (r *Referee) Recall(ctx context.Context, tree workspace.Tree) (testrun.Report, error) {
	b, err := r.openBench(ctx)
	if err != nil {
		return testrun.Report{}, err
	}
	defer b.close()
	reports, err := b.measure(ctx, tree, carriedOver)
	return reports.merged(), err
}

func (r *Referee) measure(ctx context.Context, tree workspace.Tree, commands []testrun.Check) (Measurement, error) {
	b, err := r.openBench(ctx)
	if err != nil {
		return Measurement{}, err
	}
	defer b.close()
	reports, err := b.measure(ctx, tree, ownFailures)
	if err != nil {
		return Measurement{}, err
	}
	m := Measurement{Report: reports.merged()}
	for _, command := range commands {
		if failed, err := b.commandFails(ctx, tree, command, ownFailures); err != nil {
			return Measurement{}, err
		} else if failed {
			m.FailingCommands = append(m.FailingCommands, command)
		}
	}
	return m, nil
}

// Judge gathers the evidence on a claim, cheapest first, and stops at the first
// check that rejects it.
func (r *Referee) Judge(ctx context.Context, claim Claim) (Judgement, error) {
	if kinds[claim.Kind].nothing {
		return decide(&evidence{Claim: claim, complete: true}), nil
	}
	claim.Unlock = claim.Unlock.With(approval.OfFiles(claim.Documents)...)
	b, err := r.openBench(ctx)
	if err != nil {
		return Judgement{}, err
	}
	defer b.close()
	t := &trial{bench: b, evidence: evidence{Claim: claim}, reruns: map[string]testrun.Report{}}
	if t.changes, err = r.ws.Changes(ctx, claim.Base, claim.Head); err != nil {
		return Judgement{}, err
	}
	if err := t.judgeEdits(ctx); err != nil {
		return Judgement{}, err
	}
	for _, stage := range []struct {
		gather func(context.Context) error
		wanted bool
	}{
		{t.parseSources, true},
		{t.runOnOldCode, !kinds[claim.Kind].authors},
		{t.rerunOnBase, kinds[claim.Kind].proof && len(claim.Doubts) == 0},
		{t.disarmWildcards, !kinds[claim.Kind].authors},
		{t.runWithoutAdditions, !kinds[claim.Kind].authors && kinds[claim.Kind].everything},
		{t.runCommands, true},
		{t.evaluateAssertions, len(claim.Assertions) > 0},
		{t.runHoldout, claim.Holdout && r.options.Holdout != ""},
		{t.runProgram, claim.Program != nil},
		{t.mutate, !kinds[claim.Kind].authors && claim.Mutate},
	} {
		if !stage.wanted {
			continue
		}
		if t.rejected() {
			break
		}
		if err := stage.gather(ctx); err != nil {
			return Judgement{}, err
		}
	}
	t.complete, t.shortfall = true, t.checkout.Shortfall()
	return r.redact(decide(&t.evidence)), nil
}

// redact takes secrets out of the findings, which may quote any file.
func (r *Referee) redact(j Judgement) Judgement {
	for _, findings := range [][]Finding{j.Findings, j.Warnings, j.Survivors} {
		for i, f := range findings {
			findings[i].Message, findings[i].Detail = r.ws.Secrets().Redact(f.Message), r.ws.Secrets().Redact(f.Detail)
		}
	}
	return j
}

// trial is the gathering of evidence on one claim.
type trial struct {
	*bench
	evidence
	baseBySuite, headBySuite suiteReports
	reruns                   map[string]testrun.Report // of the base's tests on the head's code, by key
}

func (t *trial) rejected() bool { return decide(&t.evidence).Verdict == Rejected }

// judgeEdits runs the tests, and finds out what the change does to those that it touches.
func (t *trial) judgeEdits(ctx context.Context) error {
	if err := t.compareTests(ctx); err != nil {
		return err
	}
	rejected := t.rejected()
	if rejected && !t.ForPerson {
		return nil
	}
	err := t.runTests(ctx)
	switch {
	case err != nil && rejected && ctx.Err() == nil: // With its new settings, the runner may not even start.
		return nil
	case err != nil || !t.ForPerson && len(t.edits) > 0 && t.rejected():
		return err
	}
	return t.compareStrength(ctx)
}
