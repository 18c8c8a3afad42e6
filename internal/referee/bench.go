package referee

import (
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

	"pear/internal/config"
	"pear/internal/referee/scratch"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// listing is a tree's files and suites.
type listing struct {
	tree   workspace.Tree
	files  []workspace.File
	suites []config.Suite
}

func (l *listing) has(name string) bool {
	_, found := slices.BinarySearchFunc(l.files, name, func(f workspace.File, name string) int { return strings.Compare(f.Path, name) })
	return found
}

func (r *Referee) list(ctx context.Context, tree workspace.Tree) (*listing, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.listings, func(l *listing) bool { return l.tree == tree }); i >= 0 {
		return r.listings[i], nil
	}
	files, err := r.ws.Files(ctx, tree)
	if err != nil {
		return nil, err
	}
	l := &listing{tree: tree, files: files, suites: r.options.Tests.Suites}
	if len(l.suites) == 0 {
		project := testrun.Project{Read: func(name string) []byte { return r.manifest(ctx, l, name) }}
		for _, file := range files {
			project.Files = append(project.Files, file.Path)
		}
		l.suites = testrun.Detect(project)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r.listings = append(r.listings[max(len(r.listings)-3, 0):], l)
	return l, nil
}

// manifest reads a file for detection, once for all the trees that share it.
func (r *Referee) manifest(ctx context.Context, l *listing, name string) []byte {
	i, found := slices.BinarySearchFunc(l.files, name, func(f workspace.File, name string) int { return strings.Compare(f.Path, name) })
	if !found {
		return nil
	}
	blob := l.files[i].Blob
	if r.manifests[blob] == nil {
		r.manifests[blob], _ = r.ws.Read(ctx, l.tree, name) // A submodule has no contents, and is no manifest.
	}
	return r.manifests[blob]
}

// bench is a scratch checkout, and what the referee does in it.
type bench struct {
	*Referee
	checkout    *scratch.Checkout
	ignored     []string
	environment string         // a fingerprint of what tests depend on outside git
	commanded   workspace.Tree // the tree that commands are being run on
	leftOut     []string       // ignored files that were kept from the tests
}

func (r *Referee) openBench(ctx context.Context) (*bench, error) {
	ignored, err := r.ws.Ignored(ctx)
	if err != nil {
		return nil, err
	}
	checkout, err := scratch.Acquire(r.ws)
	if err != nil {
		return nil, err
	}
	return &bench{Referee: r, checkout: checkout, ignored: ignored, environment: fingerprint(r.ws, ignored)}, nil
}

func (b *bench) close() { b.checkout.Release() }

func (b *bench) progress(message string) {
	if b.options.Progress != nil {
		b.options.Progress(message)
	}
}

// fingerprint changes when packages or toolchains are installed, or variables set.
func fingerprint(ws *workspace.Workspace, ignored []string) string {
	var watched []string
	for _, name := range ignored {
		if base := path.Base(name); base == "node_modules" || strings.HasPrefix(base, ".env") {
			watched = append(watched, ws.Abs(name))
		} else if strings.Contains(base, "env") {
			packages, _ := filepath.Glob(ws.Abs(name) + "/lib/*/site-packages")
			watched = append(watched, packages...)
		}
	}
	for _, program := range []string{"go", "node", "python3", "pytest", "cargo", "mvn"} {
		found, _ := exec.LookPath(program)
		watched = append(watched, found)
	}
	sum := sha256.New()
	for _, name := range watched {
		if info, err := os.Stat(name); err == nil {
			fmt.Fprintln(sum, name, info.ModTime().UnixNano())
		}
	}
	// These differ from one shell or call to the next, and mean nothing to a test.
	incidental := regexp.MustCompile(`^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|(PEAR|CLAUDE|TERM|TMUX|SSH|XDG_SESSION|GITHUB|HYPERFINE)\w*)=`)
	fmt.Fprintln(sum, slices.Sorted(slices.Values(slices.DeleteFunc(os.Environ(), incidental.MatchString))))
	return string(sum.Sum(nil))
}

// key names the result of a suite or a command on a tree.
func (b *bench) key(tree workspace.Tree, what any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "1 %s %#v %s %s", tree, what, b.options.Tests.Timeout, b.environment)))
}

// fill puts a tree in the checkout, with an overlay.
func (b *bench) fill(ctx context.Context, tree workspace.Tree, overlay map[string][]byte) error {
	l, err := b.list(ctx, tree)
	if err != nil {
		return err
	}
	b.commanded = ""
	return b.checkout.Fill(ctx, scratch.Contents{Tree: tree, Files: l.files, Overlay: overlay, Ignored: b.ignored, Admit: func(string) bool { return true }})
}

// execute runs a suite on what the checkout holds.
func (b *bench) execute(ctx context.Context, job testrun.Job) (testrun.Report, error) {
	job.Root, job.Origin = b.checkout.Dir, b.ws.Root
	if job.Timeout == 0 {
		job.Timeout = b.options.Tests.Timeout.Duration
	}
	return testrun.Execute(ctx, job)
}

// run is fill and execute.
func (b *bench) run(ctx context.Context, tree workspace.Tree, overlay map[string][]byte, job testrun.Job) (testrun.Report, error) {
	if err := b.fill(ctx, tree, overlay); err != nil {
		return testrun.Report{}, err
	}
	return b.execute(ctx, job)
}

func describe(suite config.Suite) string {
	if dir := path.Clean(suite.Dir); dir != "." {
		return "the " + suite.Runner + " tests in " + dir
	}
	return "the " + suite.Runner + " tests"
}
