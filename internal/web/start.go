package web

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"pear/internal/fault"
)

// starter is a workflow that a person can start from a form.
type starter struct{ Command, Name, Asks string }

func starters() []starter {
	return []starter{
		{"new", "Build a feature together", "Describe it, and how it should behave"},
		{"do", "Do one job", "Say what to do, or give an issue's number"},
		{"plan", "Write a plan", "Describe the idea"},
		{"build", "Work through a plan", "Give its path, from the repository's root"},
		{"spiral", "Refine an answer", "Give the path of its brief, from the repository's root"},
	}
}

func (b *Board) startRun(r *http.Request) (string, error) {
	command, words := field(r, "command"), strings.TrimSpace(field(r, "text"))
	if !slices.ContainsFunc(starters(), func(s starter) bool { return s.Command == command }) || words == "" {
		return "", fault.New(fault.Input, "a run needs a workflow, and something to work on").Hint("Choose one, and fill in its field.")
	}
	args := []string{command}
	if command == "plan" {
		args = append(args, b.newPlanFile()...)
	}
	run, err := b.launcher.start(r.Context(), args, words)
	if run == "" {
		return "", err
	}
	return b.link("runs", run), err
}

// newPlanFile returns the flag that keeps a new plan from those that are there.
func (b *Board) newPlanFile() (flag []string) {
	for n, name := 2, "PLAN.md"; ; n++ {
		if _, err := os.Lstat(b.ws.Abs(name)); err != nil {
			return flag
		}
		name = fmt.Sprintf("PLAN-%d.md", n)
		flag = []string{"--output", name}
	}
}

func (b *Board) resumeRun(r *http.Request) (string, error) {
	_, err := b.launcher.start(r.Context(), []string{"resume"}, r.PathValue("run"))
	return "", err
}

func (b *Board) stopRun(r *http.Request) (string, error) {
	children := b.launcher.driving(r.PathValue("run"))
	if children == nil {
		return "", fault.New(fault.Input, "the board is not driving run %s", r.PathValue("run")).Hint("If the run is open in a terminal, press Ctrl-C there.")
	}
	interrupt(children)
	return "", nil
}
