package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/process"
	"pear/internal/syntax"
	"pear/internal/testrun/setting"
)

const pytestFoundNothing = 5 // an exit code

func pytestRunner() runner {
	return runner{
		name: "pytest", detect: detectPytest, run: runPytest, installed: pytestInstalled, language: syntax.Python, selects: true, filters: true, records: true, usual: "python3 -m pytest", narrow: "FILE",
		settings: []settingsFile{{`(pyproject|\.?pytest)\.toml`, setting.Pyproject}, {`\.?pytest\.ini|tox\.ini|setup\.cfg`, setting.PytestINI}},
		starts: func(program string, rest []string) bool {
			return program == "pytest" || program == "py.test" || program == "coverage" && beginsWith(rest, "run") && slices.Contains(rest, "pytest")
		},
		canary: func(c *Canary, job Job, source string) {
			// The project's own command may start either, and pytest runs unittest's tests too.
			if job.Suite.Command == "" && !needsPytest(job) && (job.Suite.Through != "" || !hasPytest(context.Background(), job)) {
				c.writeUnittest(source)
			} else {
				c.writePython(source)
			}
		},
	}
}

func runPytest(ctx context.Context, s *session) error {
	if _, err := s.install("pear_report.py"); err != nil {
		return err
	}
	files := slices.DeleteFunc(s.wanted(), func(file string) bool { return !namedForPytest(file) && !namedForUnittest(file) })
	var only []string
	switch { // As arguments, files would add to those that the command or the settings name.
	case s.Selected:
		only, files = s.wanted(), nil
	case s.call != nil:
		only, files = files, nil
	}
	if err := s.describeJob(only); err != nil {
		return err
	}
	line := s.Suite.Command
	if s.activate(ctx) {
		line = cmp.Or(line, "python -m pytest")
	}
	s.prepend("PYTHONPATH", s.temp)
	args := []string{"-p", "pear_report", "-o", "cache_dir=" + s.temp, "--continue-on-collection-errors", "--maxfail=0", "--tb=short", "-q"}
	args = append(args, files...)
	absent := func() bool { return strings.HasSuffix(strings.TrimSpace(s.output), ": No module named pytest") }
	if err := s.start(ctx, cmp.Or(line, "python3 -m pytest"), args, nil); err != nil {
		return err
	}
	// A pytest that pipx or uv installed has an interpreter of its own.
	if _, err := exec.LookPath("pytest"); absent() && line == "" && err == nil {
		if err := s.start(ctx, "pytest", args, nil); err != nil {
			return err
		}
	}
	if absent() && s.Suite.Command == "" && !needsPytest(s.Job) {
		return runUnittest(ctx, s)
	} else if absent() {
		return missing(s.Suite, strings.TrimSpace(s.output))
	}
	if s.result.ExitCode == pytestFoundNothing {
		s.result.ExitCode = 0
	}
	s.conclude(s.readEvents())
	return nil
}

// describeJob writes what the reporters for Python read. If only names any files, no others run.
func (s *session) describeJob(only []string) error {
	job, err := json.Marshal(map[string]any{"root": s.Root, "sources": s.Sources, "names": s.Names, "only": only, "selected": s.Selected, "spared": s.Spared, "prelude": s.Prelude})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.temp, "job.json"), job, 0o600)
}

// activate puts the job's virtual environment first on PATH, and reports whether it has one.
func (s *session) activate(ctx context.Context) bool {
	if s.call != nil {
		return false // The project's command has chosen.
	}
	venv := VirtualEnvironment(ctx, s.Job)
	if venv != "" {
		s.prepend("PATH", filepath.Join(venv, "bin"))
		s.env = append(s.env, "VIRTUAL_ENV="+venv)
	}
	return venv != ""
}

func pytestInstalled(ctx context.Context, job Job) error {
	if job.Suite.Command != "" || hasPytest(ctx, job) || !needsPytest(job) {
		return nil
	}
	return cmp.Or(ctx.Err(), missing(job.Suite, "pytest is not installed for "+python(ctx, job)))
}

func python(ctx context.Context, job Job) string {
	if venv := VirtualEnvironment(ctx, job); venv != "" {
		return filepath.Join(venv, "bin", "python")
	}
	return "python3"
}

func hasPytest(ctx context.Context, job Job) bool {
	program := python(ctx, job)
	if _, err := exec.LookPath("pytest"); err == nil && program == "python3" {
		return true
	} else if found, _ := filepath.Glob(filepath.Join(program, "..", "..", "lib*", "*", "site-packages", "pytest")); len(found) > 0 {
		return true
	}
	probe := []string{program, "-c", "import importlib.util, sys; sys.exit(not importlib.util.find_spec('pytest'))"}
	result, err := process.Run(ctx, process.Command{Args: probe, Dir: job.Root, Timeout: time.Minute})
	return err == nil && result.OK()
}

// VirtualEnvironment finds a job's: beside the suite or above it, the active
// one, or Poetry's. It returns "" if there is none.
func VirtualEnvironment(ctx context.Context, job Job) string {
	dir := path.Clean(job.Suite.Dir)
	for at := dir; ; at = path.Dir(at) {
		for _, name := range []string{".venv", "venv", "env", ".env"} {
			if venv, err := filepath.EvalSymlinks(filepath.Join(job.Root, at, name)); err == nil && exists(venv, "pyvenv.cfg") {
				return venv
			}
		}
		if at == "." {
			break
		}
	}
	if active := process.Getenv(job.Env, "VIRTUAL_ENV"); active != "" || !exists(job.Root, dir, "poetry.lock") {
		return active
	}
	output, _, _ := process.Capture(ctx, process.Command{Args: []string{"poetry", "env", "info", "--path"}, Dir: filepath.Join(cmp.Or(job.Origin, job.Root), dir), Timeout: time.Minute})
	if venv := strings.TrimSpace(output); venv != "" && exists(venv, "pyvenv.cfg") {
		return venv
	}
	return ""
}
