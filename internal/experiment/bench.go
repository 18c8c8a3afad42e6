package experiment

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pear/internal/checkout"
	"pear/internal/environment"
	"pear/internal/environment/packages"
	"pear/internal/probe"
	"pear/internal/process"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/text"
	"pear/internal/workspace"
)

// bench is a checkout, in which the experiments on one claim are made in turn.
type bench struct {
	*Lab
	options Options // the lab's, unless it works beside an agent
	claim   referee.Claim
	source  checkout.Source
	outside string // a fingerprint of what tests depend on outside git

	checkout    *checkout.Checkout
	environment *environment.Environment
	ready       environment.Ready // how programs run on what was prepared last
	held        *listing          // what the checkout holds
	commanded   workspace.Tree    // the tree that commands are being run on
	untouched   filling           // what the checkout was filled with, if nothing has run in it since
	plans       map[workspace.Tree]*packages.Plan
	ungenerated []packages.Failure // of what was prepared last
	withheld    []string           // ignored files that were kept from the tests

	said      string // the last word of progress
	deadlines map[referee.Budget]time.Time
	company   company

	// What one experiment worked out, and later ones need again.
	changes   []workspace.Change
	edits     []workspace.Edit // see editsSinceStart
	locked    locked.Result
	versions  map[referee.TestsOf]workspace.Tree
	functions *functions
	surveys   map[string]*survey // by the key of the suite
	boards    map[referee.TestsOf]*switchboard
	binary    string // see testrun.Job, for the run in hand

	recorder   probe.Recorder
	nearest    map[string]*stored    // see nearestRecord
	recordings map[string]*recording // of the head, by the key of the suite, until the verdict

	passedWithTests []string // the keys of checks; see notePassedChecks
}

func (l *Lab) openBench(ctx context.Context, claim referee.Claim) (*bench, error) {
	source, err := l.options.Source(ctx)
	if err != nil {
		return nil, err
	}
	sandboxed, err := l.sandboxed()
	if err != nil {
		return nil, err
	}
	c, err := checkout.Acquire(l.ws)
	if err != nil {
		return nil, err
	}
	if sandboxed {
		c.UseSandbox()
	}
	return &bench{
		Lab:         l,
		options:     l.options,
		claim:       claim,
		source:      source,
		outside:     fingerprint(source),
		environment: environment.New(l.ws, c, environment.Options{Use: environment.Verdict, Settings: l.options.Environment, Databases: l.options.Databases, Progress: l.options.Progress}),
		checkout:    c,
		company:     newCompany(),
		plans:       map[workspace.Tree]*packages.Plan{},
		deadlines:   map[referee.Budget]time.Time{},
		surveys:     map[string]*survey{},
		boards:      map[referee.TestsOf]*switchboard{},
		recorder:    probe.NewRecorder(filepath.Join(c.Slot(), "recorded")),
		nearest:     map[string]*stored{},
		recordings:  map[string]*recording{},
	}, nil
}

func (b *bench) close() {
	b.removeBinaries()
	b.environment.Close()
	b.checkout.Release()
}

// prepare fills the checkout with a version, and makes it ready for the project's code to run.
func (b *bench) prepare(ctx context.Context, v referee.Version, ownCodeOnly bool) error {
	tree, err := b.treeOf(ctx, v)
	if err != nil {
		return err
	}
	if err := b.fill(ctx, v, ownCodeOnly); err != nil {
		return err
	}
	b.untouched = filling{}
	if !ownCodeOnly {
		if err := b.generate(ctx, v); err != nil {
			return err
		}
	}
	b.ready, err = b.environment.Prepare(ctx, tree, b.bareSite())
	return err
}

// site returns where and how the project's code runs, once the checkout is prepared.
func (b *bench) site() process.Command { return b.ready.Site }

// bareSite is the site of a checkout that is only filled.
func (b *bench) bareSite() process.Command { return b.siteWith(nil) }

// siteWith is bareSite with more of the user's logins.
func (b *bench) siteWith(logins []string) process.Command {
	credentials := process.Credentials{Allowed: slices.Concat(b.options.Tests.Credentials, logins)}
	box := b.checkout.Sandbox()
	if box != nil {
		box.Hidden = slices.Concat(box.Hidden, []string{b.options.Holdout}, b.options.Hidden)
		credentials.Hide(box)
	}
	return process.Command{Dir: b.checkout.Dir, Env: credentials.Withhold(b.checkout.Environ()), Sandbox: box}
}

// progress says nothing twice in a row.
func (b *bench) progress(message string) {
	if message != b.said {
		b.say(message)
	}
	b.said = message
}

func (b *bench) say(message string) {
	if b.options.Progress != nil {
		b.options.Progress(message)
	}
}

// treeOf makes a version.
func (b *bench) treeOf(ctx context.Context, v referee.Version) (tree workspace.Tree, err error) {
	if len(v.FromHead) > 0 {
		return b.ws.WithOnly(ctx, v.Code, b.claim.Head, func(path string) bool { return slices.Contains(v.FromHead, path) })
	}
	if v.Tests == "" {
		return v.Code, nil
	}
	if b.versions[v.Tests] == "" { // Each choice of tests goes with only one tree.
		tests := map[referee.TestsOf][]workspace.Change{
			referee.BaseTests:   b.locked.Originals,
			referee.NoAdditions: b.locked.Additions,
			referee.HeadTests:   b.locked.Tests,
		}
		b.versions[v.Tests], err = b.ws.With(ctx, v.Code, tests[v.Tests])
	}
	return b.versions[v.Tests], err
}

// filling is what fill is asked for.
type filling struct {
	tree        workspace.Tree
	ownCodeOnly bool
}

// fill puts a version in the checkout, with the ignored files that tests may see.
func (b *bench) fill(ctx context.Context, v referee.Version, ownCodeOnly bool) error {
	tree, err := b.treeOf(ctx, v)
	if err != nil {
		return err
	}
	listed, err := b.list(ctx, tree)
	if err != nil {
		return err
	}
	if b.untouched == (filling{tree, ownCodeOnly}) {
		return nil
	}
	b.held, b.commanded, b.untouched = listed, "", filling{}
	plan, err := b.packagesOf(ctx, v)
	if err != nil {
		return err
	}
	err = plan.Fill(ctx, b.installSite(), func(source checkout.Source) error {
		return b.checkout.Fill(ctx, tree, source, func(name string) bool { return b.admit(name, ownCodeOnly) })
	})
	if err != nil {
		return err
	}
	b.untouched = filling{tree, ownCodeOnly}
	// Held-out tests that are kept in the work tree must not run where they lie.
	if dir, inside := b.ws.Rel(b.options.Holdout); inside && dir != "." {
		return b.checkout.Lay(checkout.Overlay{dir: nil})
	}
	return nil
}

// file reads a file of the checkout.
func (b *bench) file(name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(b.checkout.Dir, name))
}

// files returns those of some files that a version has, as tests see them, which is how patches count offsets.
// It leaves out those that are too large to parse.
func (b *bench) files(ctx context.Context, v referee.Version, names []string) (map[string][]byte, error) {
	if err := b.fill(ctx, v, false); err != nil {
		return nil, err
	}
	found := map[string][]byte{}
	for _, name := range names {
		info, err := os.Stat(filepath.Join(b.checkout.Dir, name))
		if err != nil || info.Size() > text.MaxCode { // A link may lead nowhere.
			continue
		}
		if content, err := b.file(name); err == nil {
			found[name] = content
		}
	}
	return found, nil
}

func (b *bench) head() referee.Version { return referee.Version{Code: b.claim.Head} }

// original is the head's code with the base's tests.
func (b *bench) original() referee.Version {
	return referee.Version{Code: b.claim.Head, Tests: referee.BaseTests}
}
