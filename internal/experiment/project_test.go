package experiment_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"pear/internal/agent/modeltest"
	"pear/internal/config"
	"pear/internal/experiment"
	"pear/internal/process"
	"pear/internal/referee"
	"pear/internal/toolchain"
	"pear/internal/workspace"
)

// isolate gives a test, and those under it, a home and scratch checkouts of their own.
func isolate(t testing.TB) {
	modeltest.Setenv(t, append(toolchain.Environ(t), "TMPDIR="+t.TempDir()))
}

// files is contents by path.
type files map[string]string

func (f files) writeTo(t testing.TB, dir string) {
	t.Helper()
	for name, contents := range f {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(contents), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// fixture is a repository to judge changes in.
type fixture struct {
	t       testing.TB
	ws      *workspace.Workspace
	options experiment.Options
}

func newProject(t testing.TB, contents files) *fixture {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "project")
	contents.writeTo(t, dir)
	ws, err := workspace.Init(t.Context(), dir)
	p := &fixture{t, ws, experiment.OptionsFor(config.Default())}
	p.must(err)
	p.shell("git add -A && git commit -qm Base")
	return p
}

func (p *fixture) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *fixture) shell(line string, args ...string) string {
	p.t.Helper()
	output, result, err := process.Capture(p.t.Context(), process.Command{Args: append(process.Shell(line), args...), Dir: p.ws.Root})
	if err != nil || !result.OK() {
		p.t.Fatalf("%s: %v\n%s", line, err, output)
	}
	return output
}

func (p *fixture) write(contents files) { contents.writeTo(p.t, p.ws.Root) }

func (p *fixture) snapshot() workspace.Tree {
	p.t.Helper()
	tree, err := p.ws.Snapshot(p.t.Context())
	p.must(err)
	return tree
}

// judge asks a new referee, and shows its reasons if the test fails.
func (p *fixture) judge(claim referee.Claim) referee.Judgement {
	p.t.Helper()
	r := experiment.New(p.ws, p.options)
	defer r.Close()
	return p.ask(r, claim)
}

func (p *fixture) ask(r *experiment.Lab, claim referee.Claim) referee.Judgement {
	p.t.Helper()
	j, err := r.Judge(p.t.Context(), claim)
	p.must(err)
	p.t.Logf("%s %+v\nfindings: %v\nwarnings: %v", j.Verdict, j.Counts, j.Findings, j.Warnings)
	return j
}
