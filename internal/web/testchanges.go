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

// The most changed tests that a page shows, and that the board remembers.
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
	return b.changedTests(ctx, run, steps, func(step store.Step, c event.TestChange) bool {
		return step.Ruling.Verdict != string(referee.Rejected) && c.Kind != string(referee.Kept)
	})
}

// waitingTests lists the changes to tests that a gate asks about.
func (b *Board) waitingTests(ctx context.Context, gate store.Gate) ([]changedTest, error) {
	if len(gate.Unlocks) == 0 {
		return nil, nil
	}
	steps, err := b.store.Steps(ctx, gate.Run)
	tests, _ := b.changedTests(ctx, gate.Run, steps, func(step store.Step, c event.TestChange) bool {
		return step.Task == gate.Task && slices.Contains(gate.Unlocks, c.Unlock)
	})
	return tests, err
}

// changedTests returns the last wanted change that each task made to each test.
func (b *Board) changedTests(ctx context.Context, run string, steps []store.Step, wanted func(store.Step, event.TestChange) bool) (tests []changedTest, more int) {
	for _, step := range steps {
		if step.Ruling == nil || step.Undone {
			continue
		}
		for _, change := range changesOf(step) {
			if wanted(step, change) {
				tests = slices.DeleteFunc(tests, func(t changedTest) bool {
					return t.Step.Task == step.Task && t.Path == change.Path && t.Test == change.Test
				})
				tests = append(tests, changedTest{TestChange: change, Run: run, Step: step})
			}
		}
	}
	shown := tests[:min(len(tests), maxChangedTests)]
	read := editsByStep{}
	for i, t := range shown {
		shown[i].versions = b.versionsOf(ctx, versionsKey{t.TestChange, t.Step.After}, read)
	}
	return shown, len(tests) - len(shown)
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
		if before, after := edit.Source(); edit.Path == key.Path && edit.Test == key.Test && before != after {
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
