package task

import (
	"bytes"
	"context"
	"path"
	"slices"

	"pear/internal/engine"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/workspace"
)

// This file finds out that a job asks for tests alone, whatever its words are.
//
// New tests that pass look the same whether they are the whole job, or a feature's and prove nothing.
// So two agents must agree. The author changes only tests, which pass and run the project's code.
// Then the implementer reads the job, and changes no code. If it does change code, the job is a
// feature, and the tests go back to their author.

// mayBeCoverage reports whether the author's work so far could be all of the task.
func (t *Task) mayBeCoverage(ctx context.Context, r *engine.Run) (bool, error) {
	if t.Kind != Feature || len(t.Targets) > 0 || t.Dispute != "" {
		return false, nil
	}
	changes, err := r.Work.Changed(ctx, Start)
	if err != nil || len(changes) == 0 {
		return false, err
	}
	others, err := changedBesideTests(ctx, r, Start)
	return len(slices.DeleteFunc(others, project.IsSetting)) == 0, err // Tests may need a new package.
}

// asCoverage follows the rejection of a feature's tests that all pass, with the claim that they are the job.
func (t *Task) asCoverage(ctx context.Context, r *engine.Run, claim referee.Claim, j referee.Judgement) (*referee.Claim, error) {
	allPass := len(j.Red) == 0 && len(j.Vacuous) > 0
	if j.Verdict != referee.Rejected || !allPass {
		return nil, nil
	}
	if t.SentBack != "" { // The implementer has found code to write.
		return nil, nil
	}
	if may, err := t.mayBeCoverage(ctx, r); err != nil || !may {
		return nil, err
	}
	claim.Kind = referee.Coverage
	return &claim, nil
}

// keepPassingTests is for an author that finds the task untestable, and yet has written tests.
// They are kept if they pass and run the project's code. That costs no attempt.
func (t *Task) keepPassingTests(ctx context.Context, r *engine.Run, reply engine.Reply) (kept bool, err error) {
	if may, err := t.mayBeCoverage(ctx, r); err != nil || !may {
		return false, err
	}
	var uncounted Attempts
	claim, err := uncounted.claim(ctx, r, Attempt{
		Claim: func(context.Context, engine.Reply) (referee.Claim, error) {
			return referee.Claim{Kind: referee.Coverage, Base: r.Work.Pinned(Start), Head: r.Work.Tree(), Failing: referee.MayFail}, nil
		},
	}, reply)
	if err != nil {
		return false, err
	}
	j, err := r.Referee.Judge(ctx, claim)
	if err != nil || j.Verdict == referee.Rejected || j.Verdict == referee.Red {
		return false, err
	}
	if t.SentBack == "" {
		t.Passing = j.Vacuous
	}
	r.Work.Pin(lockedPin, r.Work.Tree())
	return true, r.Referee.Rule(ctx, reply, claim.Base, t.Title, j)
}

// passingTests tells the implementer that there may be nothing to write.
func (t *Task) passingTests() prompt.Section {
	section := prompt.Section{Title: "New tests that pass already", Rank: prompt.Important}
	if len(t.Passing) > 0 {
		section.Body = "The test author added these:" + testList(t.Passing) +
			"\n\nIf the task asks for nothing but such tests, change nothing. If it asks for code, write that code."
	}
	return section
}

// changedBesideTests lists the files in which the work since a pin changes more than tests.
func changedBesideTests(ctx context.Context, r *engine.Run, pin string) (paths []string, err error) {
	changes, err := r.Work.Changed(ctx, pin)
	for _, file := range workspace.Paths(changes) {
		switch {
		case r.Work.IsDocument(file), project.IsTest(file):
		case onlyInlineTests(ctx, r, r.Work.Pinned(pin), file):
		default:
			paths = append(paths, file)
		}
	}
	return paths, err
}

// onlyInlineTests reports whether a Rust file has changed only in the module of tests at its end.
func onlyInlineTests(ctx context.Context, r *engine.Run, base workspace.Tree, file string) bool {
	if path.Ext(file) != ".rs" {
		return false
	}
	code := func(tree workspace.Tree) []byte {
		source, _ := r.Workspace.ReadCode(ctx, tree, file) // A file that is missing has no code.
		code, _, _ := bytes.Cut(source, []byte("#[cfg(test)]"))
		return bytes.TrimSpace(code)
	}
	return bytes.Equal(code(base), code(r.Work.Tree()))
}
