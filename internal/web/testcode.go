package web

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/store"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// testCode is the source of a test, or of several cases, with how they failed.
type testCode struct {
	Names    []string
	Path     string
	Lines    []diffLine // none if git no longer has the file
	Failures []testrun.Test
}

func (c testCode) sameCode(other testCode) bool {
	if len(c.Lines) == 0 || len(other.Lines) == 0 {
		return false
	}
	return c.Path == other.Path && c.Lines[0].New == other.Lines[0].New
}

func (c testCode) with(other testCode) testCode {
	c.Names = slices.Concat(c.Names, other.Names)
	c.Failures = slices.Concat(c.Failures, other.Failures)
	c.Failures = c.Failures[:min(len(c.Failures), failuresOfCode)]
	return c
}

// seenTest is a test as a task's steps last saw it. Its status and output are those from before the work.
type seenTest struct {
	testrun.Test
	tree workspace.Tree
}

// provingTests finds tests, by their names or IDs, in the evidence that some steps were judged on.
func (b *Board) provingTests(ctx context.Context, run string, steps []store.Step, names []string) map[string][]testCode {
	key := []any{run, names}
	for _, step := range steps {
		key = append(key, step.N, step.After)
	}
	known, _ := b.proofs.get(anchor("", key...), func() (map[string][]testCode, error) {
		seen := map[string]seenTest{}
		for _, step := range steps {
			var record referee.Record
			if b.store.Evidence(run, step.N, &record) == nil { // A run of an older version has none.
				seeTests(seen, step, record, names)
			}
		}
		return b.readTests(ctx, withoutNamesakes(seen)), ctx.Err()
	})
	return known
}

// seeTests notes where a step's tree has the wanted tests, and how they failed without the work.
func seeTests(seen map[string]seenTest, step store.Step, record referee.Record, names []string) {
	wanted := map[string]bool{}
	for _, name := range names {
		wanted[name] = true
	}
	red := step.Ruling.Verdict == string(referee.Red)
	for _, trial := range record.Evidence {
		x, ran := trial.Experiment, trial.Result.Report
		if x.Action != referee.RunTests || len(x.Patches) > 0 || x.Version.Tests == referee.BaseTests {
			continue
		}
		onHead := x.Version.Code == record.Claim.Head
		for _, test := range ran.Tests {
			if !wanted[test.Name] && !wanted[test.ID] {
				continue
			}
			known, had := seen[test.ID]
			if onHead || !had {
				known.ID, known.Name, known.File, known.Line, known.tree = test.ID, test.Name, test.File, test.Line, workspace.Tree(step.After)
			}
			// The failure that its author showed is the one that the work was to end.
			if test.Status == testrun.Failed && (red && onHead || !onHead && known.Status == "") {
				known.Status, known.Output = test.Status, cmp.Or(test.Output, whyBroken(ran))
			}
			seen[test.ID] = known
		}
	}
}

// whyBroken says what kept a test from running at all, such as a compiler's error.
func whyBroken(ran testrun.Report) string {
	if breaks := ran.Breaks(); len(breaks) > 0 {
		return breaks[0].Output
	}
	return ""
}

// withoutNamesakes drops the older tests that only share their name with one that failed before the work.
func withoutNamesakes(seen map[string]seenTest) []seenTest {
	failed := map[string]bool{}
	for _, test := range seen {
		failed[test.Name] = failed[test.Name] || test.Status == testrun.Failed
	}
	tests := slices.SortedFunc(maps.Values(seen), func(a, b seenTest) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.ID, b.ID)) })
	return slices.DeleteFunc(tests, func(test seenTest) bool { return failed[test.Name] && test.Status != testrun.Failed })
}

// readTests reads each file once, and returns the tests' code by their names and by their IDs.
func (b *Board) readTests(ctx context.Context, seen []seenTest) map[string][]testCode {
	byFile := map[string][]testrun.Test{}
	trees := map[string]workspace.Tree{}
	for _, test := range seen {
		byFile[test.File], trees[test.File] = append(byFile[test.File], test.Test), test.tree
	}
	known := map[string][]testCode{}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		source, _ := b.ws.ReadText(ctx, trees[file], file) // The page says that it is gone.
		for i, code := range b.codeOf(file, source, byFile[file]) {
			test := byFile[file][i]
			known[test.Name], known[test.ID] = append(known[test.Name], code), []testCode{code}
		}
	}
	return known
}

// codeOf cuts each test out of its file. Where the language does not say where a test ends, the lines from its start stand in.
func (b *Board) codeOf(file, source string, tests []testrun.Test) []testCode {
	const mostLines, standIn = 300, 60
	source = text.Newlines(b.withoutSecrets(source))
	all := slices.Collect(strings.Lines(source))
	painted := map[locked.Lines][]diffLine{}
	codes := make([]testCode, len(tests))
	for i, span := range locked.LinesOf(file, source, tests) {
		test := tests[i]
		if span.First == 0 {
			span.First = max(1, test.Line)
			span.Last = span.First + standIn
		}
		if _, done := painted[span]; !done {
			var lines []diffLine
			for n := span.First; n <= min(span.Last, len(all), span.First+mostLines); n++ {
				lines = append(lines, diffLine{Kind: unchanged, New: n, Text: text.Clean(text.Clip(strings.TrimSuffix(all[n-1], "\n"), 2000))})
			}
			b.painter.paint(file, lines)
			painted[span] = lines
		}
		codes[i] = testCode{Names: []string{test.Name}, Path: file, Lines: painted[span]}
		if test.Status == testrun.Failed {
			codes[i].Failures = []testrun.Test{test}
		}
	}
	return codes
}
