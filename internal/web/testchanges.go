package web

import (
	"context"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// maxChangedTests is the most that a run's page, or a gate, shows.
const maxChangedTests = 50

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

// waitingTests lists the changes to tests that a gate asks about, and names those that it cannot show.
func (b *Board) waitingTests(ctx context.Context, gate store.Gate) (shown []changedTest, others []string, err error) {
	if len(gate.Unlocks) == 0 {
		return nil, nil, nil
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
	shown, beyond := tests[:min(len(tests), maxChangedTests)], tests[min(len(tests), maxChangedTests):]
	for _, name := range gate.Unlocks {
		named := func(t changedTest) bool { return t.Unlock == name }
		if !slices.ContainsFunc(shown, named) || slices.ContainsFunc(beyond, named) {
			others = append(others, name)
		}
	}
	return b.withVersions(ctx, shown), others, err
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
		key := versionsKey{t.TestChange, t.Step.After}
		// After an error git no longer has the snapshots, and the page says so.
		tests[i].versions, _ = b.versions.get(key, func() (versions, error) { return b.readVersions(ctx, key, read) })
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

func (b *Board) readVersions(ctx context.Context, key versionsKey, read editsByStep) (versions, error) {
	base, head := workspace.Tree(key.Base), workspace.Tree(key.after)
	step := [2]workspace.Tree{base, head}
	if _, known := read[step]; !known {
		result, err := locked.Compare(ctx, b.ws, base, head, locked.Options{Unlocked: func(string) bool { return false }})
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
			return b.sideBySide(key.Path, before, after), nil
		}
	}
	diff, err := b.ws.Diff(ctx, base, head, key.Path)
	return versions{Files: b.showDiff(diff, paintedAtOnce)}, err
}

// sideBySide compares two versions of a test, whatever their indentation, and marks the lines and words that differ.
func (b *Board) sideBySide(file, before, after string) (v versions) {
	split := func(code string) (lines, trimmed []string) {
		for line := range strings.Lines(dedent(text.Clip(b.withoutSecrets(text.Clean(code)), paintedAtOnce))) {
			lines, trimmed = append(lines, strings.TrimSuffix(line, "\n")), append(trimmed, strings.TrimSpace(line))
		}
		return lines, trimmed
	}
	old, oldTrimmed := split(before)
	now, nowTrimmed := split(after)
	var both []diffLine
	add := func(kind string, lines []string) {
		for _, line := range lines {
			both = append(both, diffLine{Kind: kind, Text: line})
		}
	}
	done := 0
	for _, d := range lcs.DiffLines(oldTrimmed, nowTrimmed) {
		add(unchanged, now[done:d.ReplStart])
		add(removed, old[d.Start:d.End])
		add(added, now[d.ReplStart:d.ReplEnd])
		done = d.ReplEnd
	}
	add(unchanged, now[done:])
	b.painter.paint(file, both)
	for _, line := range both {
		if line.Kind != added {
			v.Before = append(v.Before, line)
		}
		if line.Kind != removed {
			v.After = append(v.After, line)
		}
	}
	return v
}

// dedent lines a nested test up with its first line, which has lost its indentation.
func dedent(code string) string {
	last := code[strings.LastIndexByte(code, '\n')+1:]
	closing := strings.TrimLeft(last, " \t")
	if !strings.HasPrefix(closing, "}") {
		return code
	}
	return strings.ReplaceAll(code, "\n"+strings.TrimSuffix(last, closing), "\n")
}
