package backend_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pear/internal/agent"
	"pear/internal/agent/backend"
	"pear/internal/agent/modeltest"
	"pear/internal/config"
	"pear/internal/process"
	"pear/internal/toolchain"
)

// step is one step of a real back end, and what it showed.
type step struct {
	agent.Request
	t      *testing.T
	config config.Agent
	model  *modeltest.Server

	text           string
	tools, notices []string
}

func newStep(t *testing.T, c config.Agent) *step {
	s := &step{t: t, config: c}
	s.Request = agent.Request{
		Role: "implementer", Task: "Add totals", Dir: t.TempDir(), System: "You are the implementer.", Prompt: "Add totals.",
		Timeout: 5 * time.Minute,
		Observe: func(a agent.Activity) {
			s.text += a.Text
			if a.Tool != "" {
				s.tools = append(s.tools, a.Tool)
			}
			if a.Notice != "" {
				s.notices = append(s.notices, a.Notice)
			}
		},
	}
	return s
}

// scripted returns a step of a back end whose model follows a script.
func scripted(t *testing.T, name string, script func(modeltest.Request) modeltest.Reply) *step {
	model := modeltest.Start(t, script)
	s := newStep(t, model.Use(t, name))
	s.model = model
	return s
}

// standIn returns a step of a back end whose program is a shell script.
func standIn(t *testing.T, name, script string) *step {
	modeltest.Setenv(t, toolchain.Environ(t))
	path := filepath.Join(t.TempDir(), "agent.sh")
	write(t, path, "#!/bin/sh\n"+script)
	return newStep(t, config.Agent{Name: name, Command: path})
}

// inTurn gives each turn of a step its reply. The last is repeated.
func inTurn(replies ...modeltest.Reply) func(modeltest.Request) modeltest.Reply {
	return func(req modeltest.Request) modeltest.Reply { return replies[min(req.Turn, len(replies)-1)] }
}

func (s *step) take(ctx context.Context) (agent.Result, error) {
	s.t.Helper()
	a, err := backend.New(s.config, s.Dir)
	if err != nil {
		s.t.Fatal(err)
	}
	return a.Step(ctx, s.Request)
}

func (s *step) succeed() agent.Result {
	s.t.Helper()
	result, err := s.take(s.t.Context())
	if err != nil {
		s.t.Fatalf("the step failed: %v", err)
	}
	return result
}

func (s *step) fail(want agent.Failure, saying string) (agent.Result, agent.Error) {
	s.t.Helper()
	result, err := s.take(s.t.Context())
	failure, ok := errors.AsType[*agent.Error](err)
	if !ok || failure.Failure != want || !strings.Contains(failure.Message, saying) {
		s.t.Fatalf("the step gave %#v, want failure %d saying %q", err, want, saying)
	}
	if want == agent.Unusable && failure.Hint == "" {
		s.t.Errorf("%q has no hint", failure.Message)
	}
	return result, *failure
}

func (s *step) path(name string) string { return filepath.Join(s.Dir, name) }

// file returns a file of the tree, or "" if there is none.
func (s *step) file(name string) string {
	data, _ := os.ReadFile(s.path(name))
	return string(data)
}

func (s *step) lastRequest() modeltest.Request {
	requests := s.model.Requests()
	return requests[len(requests)-1]
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		t.Fatal(err)
	}
}

func needSandbox(t *testing.T) {
	if err := process.ProbeSandbox(t.Context()); err != nil {
		toolchain.Missing(t, "a working bubblewrap")
	}
}
