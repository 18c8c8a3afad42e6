package testrun

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"time"

	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/testrun/watch"
	"pear/internal/text"
)

// Job is one suite to run in one checkout.
type Job struct {
	Suite   config.Suite
	Root    string           // the checkout, without symbolic links in its path
	Origin  string           // the work tree that it stands for
	Env     []string         // the environment to start from; nil is Pear's own
	Sandbox *process.Sandbox // may be nil
	Secrets text.Redactor    // tests may print those that they are given
	Timeout time.Duration    // zero is no limit
	Files   []string         // the test files of interest, if not all; a runner may run more
	Names   []string         // the tests of interest, if not all, by a part of their names; a runner may run more
	Sources []string         // changed files that are not tests, to watch where the runner allows

	// Binary is where Go may keep the test binary of a job with one package. If the file is there, it runs in place of the code.
	Binary string
	// Selected says that Files are all that a record's selection holds, whatever their names.
	Selected bool
	Spared   []string // the IDs of tests in those files that need not run
	// Prelude is Python that defines the built-in _pear_reach, which is then told where each test begins. See probe.Recorder.
	Prelude string

	Artifacts string // the folder in which to keep screenshots and traces, if any
}

// Execute runs a job. Failures of the project's own are in the report; the
// error is for a runner that is missing, or a cancelled ctx.
func Execute(ctx context.Context, job Job) (Report, error) {
	if err := Validate(job.Suite); err != nil {
		return Report{}, err
	}
	if !exists(job.Root, job.Suite.Dir) {
		return Report{}, nil // The suite belongs to a later tree.
	}
	return execute(ctx, job, nil)
}

// execute runs a job, in the place of a call if it has one.
func execute(ctx context.Context, job Job, call *watch.Call) (Report, error) {
	s, err := newSession(job)
	if err != nil {
		return Report{}, err
	}
	defer s.close()
	if job.Suite.Through != "" {
		return s.runOwnCommand(ctx)
	}
	s.call = call
	if err := runnerOf(job.Suite).run(ctx, s); err != nil {
		return Report{}, err
	}
	return s.report(), nil
}

func newSession(job Job) (s *session, err error) {
	job.Suite.Dir = path.Clean(job.Suite.Dir)
	if job.Env == nil {
		job.Env = process.Environ()
	}
	s = &session{Job: job, dir: filepath.Join(job.Root, job.Suite.Dir), began: time.Now()}
	s.temp, err = os.MkdirTemp("", "pear-report-")
	return s, err
}

func (s *session) close() { _ = os.RemoveAll(s.temp) } // The system clears its temporary folder.
