package experiment

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/environment/packages"
	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// request describes a tree to the catalog. The work began at the run's start, or else at base, which may be empty.
func (l *Lab) request(ctx context.Context, tree, base workspace.Tree, source checkout.Source) (packages.Request, error) {
	listed, err := l.list(ctx, tree)
	if err != nil {
		return packages.Request{}, err
	}
	if l.options.Start != nil {
		base = l.options.Start()
	}
	return packages.Request{Tree: tree, Files: listed.files, Suites: listed.suites, Start: cmp.Or(base, tree), Source: source}, nil
}

func (l *Lab) plan(ctx context.Context, tree, base workspace.Tree, source checkout.Source) (*packages.Plan, error) {
	request, err := l.request(ctx, tree, base, source)
	if err != nil {
		return nil, err
	}
	return l.catalog.Plan(ctx, request)
}

// Packages says what Pear does about the packages of the user's tree.
func (l *Lab) Packages(ctx context.Context, tree workspace.Tree) ([]packages.Status, error) {
	source, err := l.options.Source(ctx)
	if err != nil {
		return nil, err
	}
	request, err := l.request(ctx, tree, "", source)
	if err != nil {
		return nil, err
	}
	return l.catalog.Describe(ctx, request)
}

// Supply gives an agents' checkout the packages that were installed for its tree, if it lacks them.
func (l *Lab) Supply(ctx context.Context, tree workspace.Tree, users checkout.Source, to *checkout.Private) error {
	plan, err := l.plan(ctx, tree, "", users)
	if err != nil {
		return err
	}
	return l.catalog.Supply(ctx, plan, to)
}

// packagesOf returns the plan of a version. One that mixes two trees has the packages
// of the tree whose code it has, since its manifest and its lock file may not go together.
func (b *bench) packagesOf(ctx context.Context, v referee.Version) (plan *packages.Plan, err error) {
	tree := v.Code
	if len(v.FromHead) > 0 {
		tree = b.claim.Head
	}
	if b.plans[tree] == nil {
		b.plans[tree], err = b.plan(ctx, tree, b.claim.Base, b.source)
	}
	return b.plans[tree], err
}

func (b *bench) installSite() packages.Site {
	return packages.Site{Checkout: b.checkout, Source: b.source, Progress: b.progress, Run: b.isolated}
}

func (b *bench) isolated(ctx context.Context, tree workspace.Tree, logins []string, work func(process.Command) error) error {
	site, err := b.environment.Isolate(ctx, tree, b.siteWith(logins))
	if err == nil {
		err = work(site)
	}
	return errors.Join(err, b.environment.PutBack())
}

// install sees that the cache has a version's packages.
func (b *bench) install(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	plan, err := b.packagesOf(ctx, x.Version)
	if err != nil {
		return referee.Result{}, err
	}
	b.commanded = ""
	err = plan.Fill(ctx, b.installSite(), func(checkout.Source) error { return nil })
	return referee.Result{Failures: plan.Failures()}, err
}

// generate makes the generated code of the version that the checkout holds.
func (b *bench) generate(ctx context.Context, v referee.Version) error {
	plan, err := b.packagesOf(ctx, v)
	if err != nil {
		return err
	}
	b.ungenerated, err = plan.Generate(ctx, b.installSite())
	for i, failure := range b.ungenerated {
		b.ungenerated[i].Detail = text.Clip(b.ws.Secrets().Safe(failure.Detail), 2000)
	}
	return err
}

func (b *bench) readPackages(ctx context.Context, r *referee.Reading) error {
	base, err := b.packagesOf(ctx, referee.Version{Code: b.claim.Base})
	if err != nil {
		return err
	}
	head, err := b.packagesOf(ctx, b.head())
	if err != nil {
		return err
	}
	r.Base.Installs, r.Head.Installs, r.Undeclared = base.Installs(), head.Installs(), head.Undeclared
	return nil
}

// withoutRunner turns the error of a runner that is not installed into a report,
// if an agent has installed that runner and not declared it. That is the agent's to mend.
func (b *bench) withoutRunner(job testrun.Job, report testrun.Report, err error) (testrun.Report, error) {
	suite := job.Suite
	if err == nil || fault.KindOf(err) != fault.Environment || !strings.Contains(err.Error(), suite.Runner) {
		return report, err
	}
	if b.source.Agents == nil || !slices.Contains(b.source.Agents.PackageNames(), suite.Runner) {
		return report, err
	}
	dir, output := cmp.Or(suite.Dir, "."), "Cannot find package "+suite.Runner+": "+err.Error()
	broken := testrun.Break{Path: dir, Problem: testrun.DidNotLoad, Output: output}
	run := testrun.Run{Runner: suite.Runner, Dir: dir, Command: cmp.Or(suite.Command, suite.Runner), Problem: broken.Problem, Output: output, Breaks: []testrun.Break{broken}}
	return testrun.Report{Runs: []testrun.Run{run}}, nil
}
