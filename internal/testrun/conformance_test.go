package testrun_test

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"pear/internal/config"
	"pear/internal/fault"
	"pear/internal/testrun"
	"pear/internal/toolchain"
)

// sample is a runner's project in testdata. Its tests are named adds, which
// passes, later, which is skipped, and divides, which fails. The files under
// @NAME/ are laid over it for the scenario of that name.
type sample struct {
	runner  string
	archive *txtar.Archive
}

func load(t *testing.T, runner string) sample {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", runner+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return sample{runner, archive}
}

func (s sample) has(scenario string) bool {
	return slices.ContainsFunc(s.archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "@"+scenario+"/") })
}

// job writes the project in a subfolder, and detects its suite.
func (s sample) job(t *testing.T, scenario string) testrun.Job {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	project := testrun.Project{Read: func(name string) []byte { data, _ := os.ReadFile(filepath.Join(root, name)); return data }}
	for _, file := range s.archive.Files {
		if name := strings.TrimPrefix(file.Name, "@"+scenario+"/"); !strings.HasPrefix(name, "@") {
			project.Files = append(project.Files, "my app/"+name)
			write(t, filepath.Join(root, "my app", name), file.Data)
		}
	}
	switch s.runner {
	case "vitest", "jest", "mocha", "ava", "bun", "playwright":
		pinned := toolchain.Pinned(t, "")
		for _, name := range []string{".bin/" + s.runner, s.runner, "@playwright"} {
			link := filepath.Join(root, "node_modules", name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(filepath.Join(pinned, name), link)); err != nil {
				t.Fatal(err)
			}
		}
	case "django", "unittest": // This environment has Django, and no pytest.
		venv := filepath.Join(toolchain.Root(), ".tools", "venv")
		if _, err := os.Stat(venv); err != nil {
			toolchain.Missing(t, "the virtual environment with Django")
		} else if err := os.Symlink(venv, filepath.Join(root, ".venv")); err != nil {
			t.Fatal(err)
		}
	default:
		toolchain.Need(t, cmp.Or(map[string]string{"junit": "mvn", "minitest": "ruby"}[s.runner], s.runner))
	}
	suites := testrun.Detect(project)
	if len(suites) != 1 || suites[0].Runner != strings.Replace(s.runner, "unittest", "pytest", 1) || suites[0].Dir != "my app" {
		t.Fatalf("detected %+v", suites)
	}
	if err := testrun.Installed(t.Context(), testrun.Job{Root: root, Suite: suites[0]}); err != nil {
		t.Fatal(err)
	}
	return testrun.Job{Suite: suites[0], Root: root, Timeout: 5 * time.Minute}
}

func write(t *testing.T, name string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), fs.ModePerm), os.WriteFile(name, data, 0o644)); err != nil {
		t.Fatal(err)
	}
}

func execute(t *testing.T, job testrun.Job) testrun.Report {
	t.Helper()
	report, err := testrun.Execute(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("report: %.3000s", fmt.Sprintf("%+v", report))
		}
	})
	return report
}

func named(report testrun.Report, word string) testrun.Test {
	for _, test := range report.Tests {
		if strings.HasSuffix(test.Name, word) {
			return test
		}
	}
	return testrun.Test{}
}

func wantStatuses(t *testing.T, report testrun.Report, want map[string]testrun.Status) {
	t.Helper()
	for word, status := range want {
		if got := named(report, word); got.Status != status || got.Unreached {
			t.Errorf("%s is %+v, want %s", word, got, status)
		}
	}
}

func TestConformance(t *testing.T) { conform(t, "go", "mocha", "node", "pytest") }

func TestConformanceSlow(t *testing.T) {
	toolchain.Slow(t)
	conform(t, "vitest", "jest", "cargo", "junit", "gradle", "ava", "bun", "playwright", "unittest", "django", "rspec", "minitest", "phpunit", "ctest")
}

func conform(t *testing.T, runners ...string) {
	for _, runner := range runners {
		s := load(t, runner)
		for scenario, check := range map[string]func(*testing.T, sample){
			"results": results, "canary": canary, "missing": missing, "broken": broken, "exit": exit, "hang": hang, "outside": outside,
		} {
			if scenario == "canary" && runner == "ctest" {
				continue
			} else if s.has(scenario) || scenario != "hang" && scenario != "outside" {
				t.Run(runner+"/"+scenario, func(t *testing.T) { t.Parallel(); check(t, s) })
			}
		}
	}
}

func results(t *testing.T, s sample) {
	report := execute(t, s.job(t, ""))
	wantStatuses(t, report, map[string]testrun.Status{"adds": testrun.Passed, "later": testrun.Skipped, "divides": testrun.Failed})
	if len(report.ByID()) != 3 || len(report.Breaks()) > 0 {
		t.Errorf("want three tests and no break")
	}
	failed, place := named(report, "divides"), strings.Fields(string(s.archive.Comment))[1]
	if got := fmt.Sprintf("%s:%d", failed.File, failed.Line); got != strings.Replace("my app/"+place, "/:", ":", 1) || !strings.Contains(failed.Output, "no division yet") {
		t.Errorf("the failure is at %s, want %s, and says %q", got, place, failed.Output)
	}
}

func canary(t *testing.T, s sample) {
	job := s.job(t, "")
	file, _, _ := strings.Cut(strings.Fields(string(s.archive.Comment))[1], ":")
	c, ok := testrun.NewCanary(job.Root, job.Suite, "my app/"+file, "secret")
	if !ok {
		t.Fatal("no canary")
	}
	write(t, filepath.Join(job.Root, c.Path), c.Source)
	report := execute(t, job)
	want := map[string]testrun.Status{"adds": testrun.Passed, c.Mark + "_" + testrun.Control: testrun.Passed}
	for _, kind := range c.Kinds {
		want[c.Mark+"_"+kind] = testrun.Failed
		if test := named(report, c.Mark+"_"+kind); c.Kind(test) != kind || c.LetThrough(test) != "" {
			t.Errorf("the canary's %s test is %+v", kind, test)
		}
	}
	wantStatuses(t, report, want)
	if !c.Vouches(named(report, "adds")) || len(report.Breaks()) > 0 {
		t.Error("the canary is not beside the real tests, or broke them")
	}
}

func missing(t *testing.T, s sample) {
	job := testrun.Job{Root: t.TempDir(), Suite: config.Suite{Runner: s.runner, Command: "no-such-runner test"}}
	if _, err := testrun.Execute(t.Context(), job); err == nil || fault.KindOf(err) != fault.Environment || !strings.Contains(err.Error(), "no-such-runner") {
		t.Errorf("error = %v, want one that blames the environment", err)
	}
}

func broken(t *testing.T, s sample) {
	report := execute(t, s.job(t, "broken"))
	if report.Count(testrun.Passed) > 0 || report.Runs[0].Problem == "" || report.Runs[0].Output == "" {
		t.Error("code that does not load must be a problem, with its reason")
	}
}

func exit(t *testing.T, s sample) {
	if report := execute(t, s.job(t, "exit")); named(report, "adds").Status == testrun.Passed {
		t.Error("a test that never ended is reported as passed")
	}
}

// hang allows more time until the runner gets as far as the test that hangs.
func hang(t *testing.T, s sample) {
	job := s.job(t, "hang")
	for job.Timeout = 3 * time.Second; ; job.Timeout *= 2 {
		run := execute(t, job).Runs[0]
		if !run.Hung || job.Timeout > time.Minute {
			t.Fatalf("problem = %q, want a hang in the test named spins", run.Problem)
		} else if strings.Contains(run.Problem, "spins") {
			return
		}
	}
}

func outside(t *testing.T, s sample) {
	report := execute(t, s.job(t, "outside"))
	if !strings.Contains(fmt.Sprint(report), "cannot clean up") {
		t.Error("a failure outside the tests is lost")
	}
}

func TestGoRunsTheTestsThatACrashHides(t *testing.T) {
	report := execute(t, load(t, "go").job(t, "panic"))
	wantStatuses(t, report, map[string]testrun.Status{
		"panics": testrun.Failed, "inside": testrun.Failed, "crashes": testrun.Failed, "exits": testrun.Failed,
		"parallel": testrun.Passed, "adds": testrun.Passed, "later": testrun.Skipped, "divides": testrun.Failed,
	})
	if len(report.Tests) != 8 || len(report.Breaks()) > 0 || !strings.Contains(fmt.Sprint(report), "not implemented") {
		t.Error("want eight tests, no break, and the panic's message")
	}
	if output := named(report, "panics").Output; !strings.Contains(output, "_test.go:") || strings.Contains(output, "testing.go:") || strings.Contains(output, "+0x") {
		t.Errorf("want the project's frames and no others:\n%s", output)
	}
}

func TestPytestRunsAFileNamedForUnittest(t *testing.T) {
	report := execute(t, load(t, "pytest").job(t, "unittest"))
	wantStatuses(t, report, map[string]testrun.Status{"adds": testrun.Passed, "old_style": testrun.Failed})
	if output := named(report, "old_style").Output; !strings.Contains(output, "TypeError") || strings.Contains(output, "^^") {
		t.Errorf("want the error without its underlining:\n%s", output)
	}
}

func TestGoKnowsTheTestsOfAPackageThatDoesNotCompile(t *testing.T) {
	report := execute(t, load(t, "go").job(t, "broken"))
	if test := named(report, "adds"); len(report.Tests) != 3 || !test.Unreached || test.ID != "my app::Test_adds" {
		t.Errorf("adds is %+v", test)
	}
}

func TestAFloodOfOutputIsClipped(t *testing.T) {
	test := named(execute(t, load(t, "go").job(t, "flood")), "floods")
	if test.Status != testrun.Failed || len(test.Output) > 5000 || !strings.HasSuffix(test.Output, "the last word") {
		t.Errorf("%s, with %d bytes of output", test.Status, len(test.Output))
	}
}

func TestCargoRunsOnlyTheTestsOfInterestSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	job := load(t, "cargo").job(t, "documented")
	for name, want := range map[string]map[string]testrun.Status{
		"adds":          {"adds": testrun.Passed, "(example)": ""},
		"add (example)": {"adds": "", "(example)": testrun.Passed},
	} {
		job.Names = []string{name}
		wantStatuses(t, execute(t, job), want)
	}
}

func TestOnlyTheNamedTestsRunSlow(t *testing.T) {
	toolchain.Slow(t)
	for _, runner := range []string{"pytest", "mocha", "vitest", "jest"} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			job := load(t, runner).job(t, "")
			job.Names = []string{named(execute(t, job), "adds").Name, "no such\x00(title"}
			report := execute(t, job)
			wantStatuses(t, report, map[string]testrun.Status{"adds": testrun.Passed})
			if failures := report.Count(testrun.Failed); failures > 0 {
				t.Errorf("%d other tests ran and failed", failures)
			}
		})
	}
}

func TestEveryTestIsCountedSlow(t *testing.T) {
	toolchain.Slow(t)
	for _, c := range []struct{ runner, scenario, test string }{{"cargo", "twice", "marked_twice"}, {"vitest", "bail", "runs next"}} {
		t.Run(c.scenario, func(t *testing.T) {
			t.Parallel()
			report := execute(t, load(t, c.runner).job(t, c.scenario))
			wantStatuses(t, report, map[string]testrun.Status{c.test: testrun.Passed})
			if breaks := report.Breaks(); len(breaks) > 0 {
				t.Errorf("the run broke: %+v", breaks)
			}
		})
	}
}
