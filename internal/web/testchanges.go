package web

import (
	"context"
	"slices"
	"strings"
	"sync"

	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// The most changed tests that a run's page shows, and that the board remembers.
const (
	maxChangedTests = 50
	maxVersions     = 500
)

// changedTest is an existing test that a step changed.
type changedTest struct {
	event.TestChange
	versions
	Run  string
	Step store.Step
}

// versions is a test's code before and after. A change outside any one test has its file's diff instead.
type versions struct {
	Before, After []diffLine
	Files         []*fileDiff
}

// testVersions saves an open page from parsing the same tests again.
type testVersions struct {
	mu    sync.Mutex
	known map[versionsKey]versions
}

type versionsKey struct {
	event.TestChange
	after string
}

// editsByStep saves comparing a step's two trees again for each test that it changed.
type editsByStep map[[2]workspace.Tree][]locked.Edit

// acceptedTests lists the tests that a run's accepted steps changed, and counts those that it leaves out.
func (b *Board) acceptedTests(ctx context.Context, run string, steps []store.Step) ([]changedTest, int) {
	tests := changedTests(run, steps, func(step store.Step, c event.TestChange) bool {
		accepted := c.Approved || c.Kind == string(referee.Rewritten)
		return step.Ruling.Verdict != string(referee.Rejected) && accepted
	}, sameInTask)
	shown := tests[:min(len(tests), maxChangedTests)]
	return b.withVersions(ctx, shown), len(tests) - len(shown)
}

// waitingTests lists all the changes to tests that a gate asks about.
func (b *Board) waitingTests(ctx context.Context, gate store.Gate) ([]changedTest, error) {
	if len(gate.Unlocks) == 0 {
		return nil, nil
	}
	steps, err := b.store.Steps(ctx, gate.Run)
	// The work that waits has the changes of accepted steps. Only a gate whose work was not kept is about a rejected one.
	kept := slices.Contains(gate.Names(), event.Refuse)
	tests := changedTests(gate.Run, steps, func(step store.Step, c event.TestChange) bool {
		switch {
		case gate.Task != "" && step.Task != gate.Task:
			return false
		case kept && step.Ruling.Verdict == string(referee.Rejected):
			return false
		}
		return slices.Contains(gate.Unlocks, c.Unlock)
	}, sameTest)
	return b.withVersions(ctx, tests), err
}

// sameTest reports whether a later change replaces an earlier one. Two tests of one step may share a name.
func sameTest(earlier, later changedTest) bool {
	if earlier.Path != later.Path || earlier.Test != later.Test {
		return false
	}
	return earlier.Step.N != later.Step.N || earlier.Test == "" || earlier.Digest == later.Digest
}

func sameInTask(earlier, later changedTest) bool {
	return earlier.Step.Task == later.Step.Task && sameTest(earlier, later)
}

// changedTests returns the wanted changes that no later one replaces.
func changedTests(run string, steps []store.Step, wanted func(store.Step, event.TestChange) bool, replaced func(earlier, later changedTest) bool) (tests []changedTest) {
	for _, step := range steps {
		if step.Ruling == nil || step.Undone {
			continue
		}
		for _, change := range changesOf(step) {
			if wanted(step, change) {
				later := changedTest{TestChange: change, Run: run, Step: step}
				tests = slices.DeleteFunc(tests, func(earlier changedTest) bool { return replaced(earlier, later) })
				tests = append(tests, later)
			}
		}
	}
	return tests
}

func (b *Board) withVersions(ctx context.Context, tests []changedTest) []changedTest {
	read := editsByStep{}
	for i, t := range tests {
		tests[i].versions = b.versionsOf(ctx, versionsKey{t.TestChange, t.Step.After}, read)
	}
	return tests
}

// changesOf also reads an older step's record, which names only files.
func changesOf(step store.Step) []event.TestChange {
	changes := step.Ruling.Changes
	if changes == nil {
		for _, path := range step.Ruling.Unlocked {
			changes = append(changes, event.TestChange{Path: path, Kind: string(referee.Changed), Approved: true, Base: step.Before})
		}
	}
	return changes
}

func (b *Board) versionsOf(ctx context.Context, key versionsKey, read editsByStep) versions {
	all := &b.versions
	all.mu.Lock()
	defer all.mu.Unlock()
	if v, known := all.known[key]; known {
		return v
	}
	v, err := readVersions(ctx, b.ws, key, read)
	if all.known == nil || len(all.known) == maxVersions {
		all.known = map[versionsKey]versions{}
	}
	if err == nil { // Otherwise git no longer has the snapshots, and the page says so.
		all.known[key] = v
	}
	return v
}

func readVersions(ctx context.Context, ws *workspace.Workspace, key versionsKey, read editsByStep) (versions, error) {
	base, head := workspace.Tree(key.Base), workspace.Tree(key.after)
	step := [2]workspace.Tree{base, head}
	if _, known := read[step]; !known {
		result, err := locked.Compare(ctx, ws, base, head, locked.Options{Unlocked: func(string) bool { return false }})
		if err != nil {
			return versions{}, err
		}
		read[step] = result.Edits
	}
	for _, edit := range read[step] {
		if edit.Path != key.Path || edit.Test != key.Test || key.Digest != "" && edit.Digest != key.Digest {
			continue
		}
		if before, after := edit.Source(); before != after {
			return versions{Before: markMissing(before, after, "del"), After: markMissing(after, before, "add")}, nil
		}
	}
	diff, err := ws.Diff(ctx, base, head, key.Path)
	return versions{Files: parseDiff(diff)}, err
}

// markMissing splits code into lines, and gives a kind to those that the other version lacks.
func markMissing(code, other, kind string) (lines []diffLine) {
	unmatched := map[string]int{}
	for line := range strings.Lines(other) {
		unmatched[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(text.Clip(code, maxDocument/maxChangedTests)) {
		marked := diffLine{Kind: "same", Text: text.Clean(strings.TrimSuffix(line, "\n"))}
		if unmatched[strings.TrimSpace(line)]--; unmatched[strings.TrimSpace(line)] < 0 {
			marked.Kind = kind
		}
		lines = append(lines, marked)
	}
	return lines
}
