package cli_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"pear/internal/agent/modeltest"
	"pear/internal/demo"
	"pear/internal/toolchain"
)

// TestRealAgentsSlow runs whole workflows through the real agent programs and API
// clients. Only the model is scripted.
func TestRealAgentsSlow(t *testing.T) {
	toolchain.Slow(t)
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/new/real",
		Setup: func(env *testscript.Env) error {
			env.Values["model"] = &scriptedModel{stalled: make(chan struct{})}
			env.Setenv("DEMOS", filepath.Join(toolchain.Root(), "internal", "demo", "scripts"))
			return setup(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "json": jsonField, "repo": repo, "need": need, "pinned": pinned,
			"project": layOutProject, "model": startModel, "stall": stallModel, "stalled": awaitStall,
		},
	})
}

// project SCRIPT writes a demo script's project into the current folder.
func layOutProject(ts *testscript.TestScript, _ bool, args []string) {
	for _, file := range txtar.Parse([]byte(ts.ReadFile(args[0]))).Files {
		if strings.HasPrefix(file.Name, "step ") {
			return
		}
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(file.Name)), 0o755))
		ts.Check(os.WriteFile(ts.MkAbs(file.Name), file.Data, 0o644))
	}
}

// model AGENT SCRIPT… points an agent at a model that plays demo scripts, the first that has a step.
func startModel(ts *testscript.TestScript, _ bool, args []string) {
	t, m := ts.Value("t").(testing.TB), ts.Value("model").(*scriptedModel)
	for _, path := range args[1:] {
		script, err := demo.Load(ts.MkAbs(path))
		ts.Check(err)
		m.scripts = append(m.scripts, script)
	}
	_, environ := modeltest.Start(t, m.reply).Agent(t, args[0])
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
}

// stall has the model write its next step's files, and then fall silent.
func stallModel(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Value("model").(*scriptedModel).stalling.Store(true)
}

// stalled waits for that silence.
func awaitStall(ts *testscript.TestScript, _ bool, _ []string) {
	select {
	case <-ts.Value("model").(*scriptedModel).stalled:
	case <-time.After(5 * time.Minute):
		ts.Fatalf("the agent never came back from its work")
	}
}

type scriptedModel struct {
	scripts  []*demo.Script
	stalling atomic.Bool
	stalled  chan struct{}
}

// A model learns its role and task from the prompt alone.
var (
	roleLine = regexp.MustCompile(`You are the (planner|architect|test author|implementer|debugger)\.`)
	taskLine = regexp.MustCompile(`## The task.*\s+.*`)
)

func (m *scriptedModel) reply(req modeltest.Request) modeltest.Reply {
	if req.Turn > 0 && m.stalling.Swap(false) {
		close(m.stalled)
		return modeltest.Reply{Stall: true}
	}
	role := strings.ReplaceAll(strings.Trim(strings.TrimPrefix(roleLine.FindString(req.Prompt), "You are the"), " ."), " ", "-")
	for _, script := range m.scripts {
		step, err := script.Find(role, taskLine.FindString(req.Prompt), req.Prompt)
		if err != nil {
			continue
		} else if strings.HasPrefix(step.Answer, "{") {
			return modeltest.Reply{JSON: step.Answer}
		}
		reply := modeltest.Reply{Files: map[string]string{}}
		for name, contents := range step.Files {
			reply.Files[name] = string(contents)
		}
		if !m.stalling.Load() {
			reply.Text = step.Answer
		}
		return reply
	}
	return modeltest.Reply{Status: http.StatusBadRequest, Text: "no script has a step for the " + role}
}
