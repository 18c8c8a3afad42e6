package referee

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// bench is a checkout, and what the referee does in it.
type bench struct {
	*Referee
	checkout    *checkout.Checkout
	held        *listing // what the checkout holds
	source      checkout.Source
	environment string         // a fingerprint of what tests depend on outside git
	commanded   workspace.Tree // the tree that commands are being run on
	leftOut     []string       // ignored files that were kept from the tests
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

func (r *Referee) openBench(ctx context.Context) (*bench, error) {
	source, err := r.options.Source(ctx)
	if err != nil {
		return nil, err
	}
	sandboxed, err := r.sandboxed()
	if err != nil {
		return nil, err
	}
	c, err := checkout.Acquire(r.ws)
	if err != nil {
		return nil, err
	}
	if sandboxed {
		c.UseSandbox()
	}
	return &bench{Referee: r, checkout: c, source: source, environment: fingerprint(source)}, nil
}

func (b *bench) close() { b.checkout.Release() }

// site returns where and how the project's code runs, once the checkout is filled.
func (b *bench) site() process.Command {
	credentials := process.Credentials{Allowed: b.options.Tests.Credentials}
	box := b.checkout.Sandbox()
	if box != nil {
		box.Hidden = slices.Concat(box.Hidden, []string{b.options.Holdout}, b.options.Hidden)
		credentials.Hide(box)
	}
	return process.Command{Dir: b.checkout.Dir, Env: credentials.Withhold(b.checkout.Environ()), Sandbox: box}
}

func (b *bench) progress(message string) {
	if b.options.Progress != nil {
		b.options.Progress(message)
	}
}

// fingerprint changes when packages or toolchains are installed, or variables set.
func fingerprint(source checkout.Source) string {
	sum := sha256.New()
	installed := source.Installed()
	fmt.Fprintln(sum, installed)
	var watched []string
	for _, name := range slices.Concat(source.Ignored, installed) {
		// Among packages, these are the files in which their manager notes what it installed.
		if base := path.Base(name); strings.HasPrefix(base, ".env") || base[0] == '.' && path.Base(path.Dir(name)) == "node_modules" {
			watched = append(watched, filepath.Join(source.Dir, name))
		}
	}
	for _, program := range []string{"go", "node", "python3", "pytest", "cargo", "mvn", "gradle"} {
		found, _ := exec.LookPath(program)
		watched = append(watched, found)
	}
	for _, name := range watched {
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			fmt.Fprintln(sum, strings.TrimPrefix(name, source.Dir), info.ModTime().UnixNano())
		}
	}
	// These differ from one shell or call to the next, and mean nothing to a test.
	incidental := regexp.MustCompile(`^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|(PEAR|CLAUDE|TERM|TMUX|SSH|XDG_SESSION|GITHUB|HYPERFINE)\w*)=`)
	fmt.Fprintln(sum, slices.Sorted(slices.Values(slices.DeleteFunc(os.Environ(), incidental.MatchString))))
	return string(sum.Sum(nil))
}

// key names the result of a suite or a command on a tree.
func (b *bench) key(tree workspace.Tree, what any) string {
	terms := []any{b.options.Tests.Timeout, b.options.Tests.Credentials, b.options.Sandbox, b.source.Limit}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "2 %s %#v %v %s", tree, what, terms, b.environment)))
}

// fill puts a tree in the checkout.
func (b *bench) fill(ctx context.Context, tree workspace.Tree) error {
	return b.fillWith(ctx, tree, withoutIgnoredSetUp)
}

func (b *bench) fillWith(ctx context.Context, tree workspace.Tree, admission admission) error {
	l, err := b.list(ctx, tree)
	if err != nil {
		return err
	}
	b.held, b.commanded = l, ""
	admit := func(name string) bool { return b.admit(l, name, admission) }
	if err := b.checkout.Fill(ctx, tree, b.source, admit); err != nil {
		return err
	}
	// Held-out tests that are kept in the work tree must not run where they lie.
	if dir, inside := b.ws.Rel(b.options.Holdout); inside && dir != "." {
		return b.checkout.Lay(checkout.Overlay{dir: nil})
	}
	return nil
}

// execute runs a suite on what the checkout holds, with an overlay.
func (b *bench) execute(ctx context.Context, overlay checkout.Overlay, job testrun.Job) (testrun.Report, error) {
	if err := b.checkout.Lay(overlay); err != nil {
		return testrun.Report{}, err
	}
	job.Root, job.Origin, job.Timeout = b.checkout.Dir, b.ws.Root, cmp.Or(job.Timeout, b.options.Tests.Timeout.Duration)
	site := b.site()
	job.Env, job.Sandbox, job.Secrets = site.Env, site.Sandbox, b.ws.Secrets()
	return b.timed(ctx, job)
}

// run is fill and execute.
func (b *bench) run(ctx context.Context, tree workspace.Tree, overlay checkout.Overlay, job testrun.Job) (testrun.Report, error) {
	if err := b.fill(ctx, tree); err != nil {
		return testrun.Report{}, err
	}
	return b.execute(ctx, overlay, job)
}

func describe(suite config.Suite) string {
	if dir := path.Clean(suite.Dir); dir != "." {
		return "the " + suite.Runner + " tests in " + dir
	}
	return "the " + suite.Runner + " tests"
}
