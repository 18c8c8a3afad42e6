// Package experiment gathers the evidence that package referee asks for. It is the only place
// where a project's tests and commands run: in one kind of checkout, with one sandbox and one cache.
package experiment

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/environment"
	"pear/internal/environment/packages"
	"pear/internal/process"
	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// Options holds what stays the same from one claim to the next.
type Options struct {
	Tests          config.Tests
	Environment    config.Environment
	Commands       []string // linters, type checkers and the like
	Holdout        string   // an absolute folder of held-out tests, or ""
	Hidden         []string // more folders for the sandbox to hide
	Sandbox        string   // as agent.sandbox
	CopyLimitMB    int
	MutationBudget time.Duration // zero gives each budget its default
	Progress       func(string)  // told of each slow thing as it begins; may be nil
	// Databases is shared with the run's other checkouts. If it is nil, each claim has its own.
	Databases *environment.Databases
	// Turns is shared with whatever runs beside this lab. It may be nil.
	Turns *environment.Turns
	// OneRun says that the lab is told of each agent's step, and so need not test a tree twice. See ForgetRuns.
	OneRun bool
	// Start returns the tree that the work began with. If it is nil, that is each claim's base.
	Start func() workspace.Tree
	// Source returns where the tests get their packages and ignored files. If it is nil, that is the work tree.
	Source func(context.Context) (checkout.Source, error)
}

// OptionsFor returns the options that some settings call for.
func OptionsFor(settings config.Config) Options {
	return Options{
		Tests:          settings.Tests,
		Environment:    settings.Environment,
		Commands:       settings.Checks.Commands,
		Sandbox:        settings.Agent.Sandbox,
		CopyLimitMB:    settings.Worktree.CopyLimitMB,
		MutationBudget: settings.Checks.MutationBudget.Duration,
	}
}

// Lab runs experiments on one repository. It is safe for concurrent use.
type Lab struct {
	ws        *workspace.Workspace
	options   Options
	cache     *cache
	records   *cache // of reach; see records.go
	catalog   *packages.Catalog
	sandboxed func() (bool, error)
	// mark is in the name of all that Pear plants. Keeping it from one claim to the next keeps the compilers' caches warm.
	mark         string
	selections   atomic.Int64 // how many steps could have run only some tests
	failingSpecs sync.Map     // see noteSpecs
	manifests    sync.Map     // the files that detection has read, by blob

	mu       sync.Mutex
	listings []*listing         // of the trees seen last
	latest   workspace.Tree     // the tree whose tests ran last
	made     map[string]madeRun // see once
}

// New returns a lab. It does no work until it is asked something.
func New(ws *workspace.Workspace, o Options) *Lab {
	if o.Source == nil {
		o.Source = func(ctx context.Context) (checkout.Source, error) { return UsersTree(ctx, ws, o.CopyLimitMB) }
	}
	if o.Turns == nil {
		o.Turns = environment.NewTurns()
	}
	return &Lab{
		ws:        ws,
		options:   o,
		cache:     newCache(ws.StateDir()),
		made:      map[string]madeRun{},
		records:   newRecords(ws.StateDir()),
		catalog:   packages.NewCatalog(ws),
		mark:      "t" + strings.ToLower(rand.Text()[:9]),
		sandboxed: sync.OnceValues(func() (bool, error) { return process.Sandboxed(context.Background(), o.Sandbox) }),
	}
}

// Close drops old reports and records.
func (l *Lab) Close() {
	l.cache.prune()
	l.records.prune()
}

// UsersTree returns the work tree as the source of packages and ignored files, given worktree.copy_limit_mb.
func UsersTree(ctx context.Context, ws *workspace.Workspace, limitMB int) (checkout.Source, error) {
	source, err := checkout.UsersTree(ctx, ws, limitMB)
	// Poetry finds its environment by the project's path, which a checkout does not have.
	if environment := testrun.VirtualEnvironment(ctx, testrun.Job{Root: ws.Root, Env: source.Env}); environment != "" {
		if _, inside := ws.Rel(environment); !inside {
			source.Env = append(source.Env, "VIRTUAL_ENV="+environment)
		}
	}
	return source, err
}

// Suites returns a tree's suites, as configured or detected. A project with no
// tests yet has none; a runner that is not installed is an error.
func (l *Lab) Suites(ctx context.Context, tree workspace.Tree) ([]config.Suite, error) {
	listed, err := l.list(ctx, tree)
	if err != nil {
		return nil, err
	}
	source, err := l.options.Source(ctx)
	if err != nil {
		return nil, err
	}
	if plan, err := l.plan(ctx, tree, "", source); err != nil || plan.Installs() { // The runner may come with the install.
		return listed.suites, err
	}
	for _, suite := range listed.suites {
		if err := testrun.Installed(ctx, testrun.Job{Suite: suite, Root: source.Dir, Origin: l.ws.Root, Env: source.Env}); err != nil {
			return nil, err
		}
	}
	return listed.suites, nil
}

// Measurement is the state of one tree.
type Measurement struct {
	Report          testrun.Report
	FailingCommands []testrun.Check
	// Gaps and Wants are those of the suites that ran, and were not recalled.
	Gaps  []environment.Gap
	Wants []referee.Want
}

// Measure runs all of a tree's suites and the commands, or recalls their results.
func (l *Lab) Measure(ctx context.Context, tree workspace.Tree) (Measurement, error) {
	commands, err := l.Checks(ctx, tree)
	if err != nil {
		return Measurement{}, err
	}
	return l.measure(ctx, tree, commands, referee.OwnFailures)
}

// Report is Measure without the commands.
func (l *Lab) Report(ctx context.Context, tree workspace.Tree) (testrun.Report, error) {
	m, err := l.measure(ctx, tree, nil, referee.OwnFailures)
	return m.Report, err
}

// Recall is Report, but takes a step's word for the tests that it could not affect.
func (l *Lab) Recall(ctx context.Context, tree workspace.Tree) (testrun.Report, error) {
	m, err := l.measure(ctx, tree, nil, referee.CarriedOver)
	return m.Report, err
}

func (l *Lab) measure(ctx context.Context, tree workspace.Tree, commands []testrun.Check, reuse referee.Reuse) (Measurement, error) {
	listed, err := l.list(ctx, tree)
	if err != nil {
		return Measurement{}, err
	}
	b, err := l.openBench(ctx, referee.Claim{})
	if err != nil {
		return Measurement{}, err
	}
	defer b.close()
	return b.measure(ctx, baselines(tree, listed.suites, commands, reuse), (*bench).run)
}

func baselines(tree workspace.Tree, suites []config.Suite, commands []testrun.Check, reuse referee.Reuse) (experiments []referee.Experiment) {
	for _, suite := range suites {
		experiments = append(experiments, referee.Baseline(tree, suite, reuse))
	}
	for _, command := range commands {
		experiments = append(experiments, referee.Command(referee.Version{Code: tree}, command, reuse))
	}
	return experiments
}

func (b *bench) measure(ctx context.Context, experiments []referee.Experiment, run action) (m Measurement, _ error) {
	var reports []testrun.Report
	for _, x := range experiments {
		result, err := run(b, ctx, x)
		if err != nil {
			return Measurement{}, err
		}
		if x.Action == referee.RunTests {
			b.noteSpecs(result.Report)
			reports = append(reports, result.Report)
			m.Gaps, m.Wants = append(m.Gaps, result.Gaps...), append(m.Wants, result.Wants...)
		} else if result.Problem != "" {
			m.FailingCommands = append(m.FailingCommands, x.Command)
		}
	}
	m.Report = testrun.Merge(reports...)
	return m, nil
}
