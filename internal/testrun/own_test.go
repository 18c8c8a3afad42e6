package testrun_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"pear/internal/testrun"
	"pear/internal/toolchain"
)

// A file in testdata/commands is a project, under a header of these lines:
//
//	packages: pinned npm packages that it has
//	needs:    a program, or a virtual environment in .tools
//	setup:    a line of shell to run in it first, where $TOOLS is .tools
//	hangs:    the test file that never ends
//	want:     its tests with their results, and then its breaks
//	part:     a test file, and what a run of only that file gives
//	check:    the steps of its command that fail, apart from the tests
//	after:    a line of shell that must succeed in the end
func TestOwnCommandsSlow(t *testing.T) {
	toolchain.Slow(t)
	names, _ := filepath.Glob("testdata/commands/*.txtar")
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			p := newOwnProject(t, archive)
			for line := range strings.Lines(string(archive.Comment)) {
				key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
				p.follow(key, strings.TrimSpace(value))
			}
		})
	}
}

type ownProject struct {
	*testing.T
	testrun.Project
	job testrun.Job
}

func newOwnProject(t *testing.T, archive *txtar.Archive) *ownProject {
	temp, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(temp, "my app")
	p := &ownProject{T: t, job: testrun.Job{Root: root, Env: toolchain.Environ(t), Timeout: 5 * time.Minute}}
	p.Read = func(name string) []byte { data, _ := os.ReadFile(filepath.Join(root, name)); return data }
	for _, file := range archive.Files {
		p.Files = append(p.Files, file.Name)
		write(t, filepath.Join(root, file.Name), file.Data)
	}
	slices.Sort(p.Files)
	return p
}

func (p *ownProject) follow(key, value string) {
	switch key {
	case "packages":
		for name := range strings.FieldsSeq(value) {
			p.shell(`mkdir -p "node_modules/$(dirname "$1")" && ln -s "$2" "node_modules/$1"`, name, toolchain.Pinned(p, name))
		}
	case "needs":
		p.need(value)
	case "setup", "after":
		p.shell(value)
	case "hangs":
		p.hangs(value)
	case "want":
		p.same(p.results(nil), value)
	case "part":
		file, want, _ := strings.Cut(value, " gives ")
		p.same(p.results([]string{file}), want)
	case "check":
		p.same(p.failingSteps(), value)
	}
}

func (p *ownProject) need(name string) {
	if !strings.HasPrefix(name, ".tools/") {
		toolchain.Need(p, name)
		return
	}
	venv := filepath.Join(toolchain.Root(), name)
	if _, err := os.Stat(venv); err != nil {
		toolchain.Missing(p, name)
	}
	p.shell(`ln -s "$1" .venv`, venv)
}

func (p *ownProject) shell(line string, args ...string) {
	command := exec.CommandContext(p.Context(), "sh", append([]string{"-ec", line, "sh"}, args...)...)
	command.Dir, command.Env = p.job.Root, append(slices.Clip(p.job.Env), "TOOLS="+filepath.Join(toolchain.Root(), ".tools"))
	if output, err := command.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v\n%s", line, err, output)
	}
}

func (p *ownProject) same(got []string, want string) {
	if got := strings.Join(got, ", "); got != want {
		p.Errorf("got  %s\nwant %s", got, want)
	}
}

func (p *ownProject) results(files []string) (results []string) {
	job := p.job
	job.Files = files
	for _, job.Suite = range testrun.Detect(p.Project) {
		report := execute(p.T, job)
		for _, test := range report.Tests {
			results = append(results, fmt.Sprint(test.File, " ", test.Name, " ", test.Status))
		}
		for _, b := range report.Breaks() {
			results = append(results, b.Problem)
		}
	}
	return results
}

// hangs allows more time until the command gets as far as the file.
func (p *ownProject) hangs(file string) {
	for p.job.Timeout = 2 * time.Second; ; p.job.Timeout *= 2 {
		got := strings.Join(p.results(nil), ", ")
		if !strings.HasPrefix(got, "hung") || p.job.Timeout > time.Minute {
			p.Fatalf("got %s, want a hang in %s", got, file)
		}
		if strings.Contains(got, file) {
			return
		}
	}
}

func (p *ownProject) failingSteps() (steps []string) {
	for _, check := range testrun.DetectChecks(p.Project) {
		outcome, err := check.Run(p.Context(), p.job)
		if err != nil || outcome.OK() != (outcome.Steps == nil) {
			p.Errorf("%s: %+v, %v", check, outcome, err)
		}
		steps = append(steps, outcome.Steps...)
	}
	return steps
}
