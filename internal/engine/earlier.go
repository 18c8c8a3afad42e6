package engine

import (
	"context"
	"slices"
	"strings"

	"pear/internal/store"
	"pear/internal/workspace"
)

// Past is what the store has of a run, for another that follows it up.
type Past struct {
	Options  Options
	Required []string // the commands that every change had to pass
	Tasks    []string // their titles
	Diff     string   // all of its work, without Pear's documents or any secret
	Landed   bool     // all of that work has landed
	Steps    []store.Step
}

// PastOf reads a run's past.
func PastOf(ctx context.Context, ws *workspace.Workspace, s *store.Store, run string) (Past, error) {
	state, err := load(ctx, s, run, "", nil)
	if err != nil {
		return Past{}, err
	}
	past := Past{Options: state.Options, Required: state.Required}
	for _, task := range state.Outcome.Tasks {
		past.Tasks = append(past.Tasks, task.Title)
	}
	past.Diff, err = state.diff(ctx, ws, state.Pins[Origin], state.Tree)
	if err != nil { // `pear gc` lets git prune a run's trees, but its commits stay.
		past.Diff, _ = state.diff(ctx, ws, workspace.Tree(state.Start+"^{tree}"), workspace.Tree(state.Head+"^{tree}"))
	}
	waiting, _ := state.diff(ctx, ws, state.Base, state.Tree)
	past.Landed = waiting == ""
	past.Steps, err = s.StandingSteps(ctx, run)
	return past, err
}

func (s *runState) diff(ctx context.Context, ws *workspace.Workspace, from, to workspace.Tree) (string, error) {
	to, err := ws.WithOnly(ctx, from, to, func(path string) bool { return !slices.Contains(s.Written, path) })
	if err != nil {
		return "", err
	}
	diff, err := ws.Diff(ctx, from, to)
	return ws.Secrets().Redact(diff), err
}

// OptionsOf returns what the command line said to a run.
func OptionsOf(ctx context.Context, s *store.Store, run string) (Options, error) {
	state, err := load(ctx, s, run, "", nil)
	if err != nil {
		return Options{}, err
	}
	return state.Options, nil
}

// BranchOf returns the branch that a run works on, or "" for a detached HEAD.
func BranchOf(ctx context.Context, s *store.Store, run string) (string, error) {
	state, err := load(ctx, s, run, "", nil)
	if err != nil {
		return "", err
	}
	return strings.TrimPrefix(state.Branch, "refs/heads/"), nil
}
