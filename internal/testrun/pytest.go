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
)

const pytestFoundNothing = 5 // an exit code

func runPytest(ctx context.Context, s *session) error {
	if _, err := s.install("pear_report.py"); err != nil {
		return err
	}
	job, err := json.Marshal(map[string]any{"root": s.Root, "sources": s.Sources})
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.temp, "job.json"), job, 0o600); err != nil {
		return err
	}
	line := s.Suite.Command
	if venv := VirtualEnvironment(ctx, s.Job); venv != "" {
		s.prepend("PATH", filepath.Join(venv, "bin"))
		s.env = append(s.env, "VIRTUAL_ENV="+venv)
		line = cmp.Or(line, "python -m pytest")
	}
	s.prepend("PYTHONPATH", s.temp)
	args := []string{"-p", "pear_report", "-o", "cache_dir=" + s.temp, "--continue-on-collection-errors", "--maxfail=0", "--tb=short", "-q"}
	args = append(args, slices.DeleteFunc(s.wanted(), func(file string) bool { return !namedForPytest(file) && !namedForUnittest(file) })...)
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
	if absent() {
		return missing(s.Suite, strings.TrimSpace(s.output))
	}
	if s.result.ExitCode == pytestFoundNothing {
		s.result.ExitCode = 0
	}
	s.conclude(s.readEvents())
	return nil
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
