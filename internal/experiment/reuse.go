package experiment

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file says when an earlier result may stand for an experiment.

// incidental matches the variables that differ from one shell or call to the next, and mean nothing to a test.
var incidental = regexp.MustCompile(`^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|(PEAR|CLAUDE|TERM|TMUX|SSH|XDG_SESSION|GITHUB|HYPERFINE)\w*)=`)

// fingerprint changes when packages or toolchains are installed, or variables set.
func fingerprint(source checkout.Source) string {
	sum := sha256.New()
	installed := source.Installed()
	fmt.Fprintln(sum, installed)
	for _, loan := range source.Loans {
		fmt.Fprintln(sum, loan.Name)
	}
	var watched []string
	for _, name := range slices.Concat(source.Ignored, installed) {
		base := path.Base(name)
		isManagersNote := strings.HasPrefix(base, ".") && path.Base(path.Dir(name)) == "node_modules"
		if isManagersNote || strings.HasPrefix(base, ".env") {
			watched = append(watched, source.Path(name))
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
	variables := slices.DeleteFunc(os.Environ(), incidental.MatchString)
	slices.Sort(variables)
	fmt.Fprintln(sum, variables)
	return string(sum.Sum(nil))
}

// key names the result of a suite or a command on a tree.
func (b *bench) key(tree workspace.Tree, what any) string {
	terms := []any{b.options.Tests.Timeout, b.options.Tests.Credentials, b.options.Sandbox, b.options.Environment, b.source.Limit, b.environment.ExposedPorts()}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "5 %s %#v %v %s", tree, what, terms, b.outside)))
}

// reportKey names the report of a suite on a tree, with the packages that the tree has here.
func (b *bench) reportKey(tree workspace.Tree, suite config.Suite) string {
	return b.key(tree, suite) + b.plans[tree].ID()
}

func (b *bench) remember(tree workspace.Tree, suite config.Suite, report testrun.Report, carried bool) {
	if b.lackedServices(report) {
		return
	}
	if report.Partial() {
		suite = partOf(suite)
	}
	b.cache.put(b.reportKey(tree, suite), entry{Report: report, Failed: !report.Green(), Carried: carried})
	b.mu.Lock()
	defer b.mu.Unlock()
	b.latest = tree
}

// recall returns an earlier report of a whole suite. One that is carried over may be of the
// latest tree, if that differs only in Markdown, as it does when a box in the plan has been ticked.
func (b *bench) recall(ctx context.Context, tree workspace.Tree, suite config.Suite, reuse referee.Reuse) (entry, bool) {
	if found, ok := b.cache.get(b.reportKey(tree, suite), reuse); ok || reuse != referee.CarriedOver {
		return found, ok
	}
	b.mu.Lock()
	latest := b.latest
	b.mu.Unlock()
	if latest == "" {
		return entry{}, false
	}
	changes, err := b.ws.Changes(ctx, latest, tree)
	if err != nil || slices.ContainsFunc(changes, func(c workspace.Change) bool { return path.Ext(c.Path) != ".md" }) {
		return entry{}, false
	}
	return b.cache.get(b.key(latest, suite)+b.plans[tree].ID(), reuse)
}
