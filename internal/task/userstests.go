package task

import (
	"context"
	"crypto/sha256"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// With --no-red, no author says which of the user's failing tests are a task's. This file tells that by names.
// In doubt a test is not the task's, since the run must still mend it by its end.

// withUsersTests follows accepted work that leaves the user's tests for it failing, with the claim that they pass.
func (t *Task) withUsersTests(ctx context.Context, r *engine.Run, b Brief, claim referee.Claim, j referee.Judgement) (*referee.Claim, error) {
	untied := t.Kind == Direct && claim.Kind == referee.Direct && len(t.Targets) == 0 && b.Also == nil
	if !untied || j.Verdict == referee.Rejected || j.Counts.Failed == 0 {
		return nil, nil
	}
	changed, err := changedNames(ctx, r)
	if err != nil {
		return nil, err
	}
	s := subject{task: t.Title, others: b.OtherTasks, changed: changed, last: b.Strict && b.Last}
	for _, c := range b.Criteria {
		s.task += "\n" + c.Text
	}
	for _, test := range j.Report.Failing() {
		candidate := usersTest{Test: test, wholeFileFails: wholeFileFails(j.Report, test.File)}
		if s.last && candidate.wholeFileFails {
			source, _ := r.Workspace.ReadCode(ctx, r.Work.Tree(), test.File) // Some runners name no file.
			candidate.source = string(source)
		}
		if s.owns(candidate) {
			claim.MustPass = append(claim.MustPass, test.ID)
		}
	}
	if len(claim.MustPass) == 0 {
		return nil, nil
	}
	return &claim, nil
}

// subject is what is known of a task, to tell its tests by.
type subject struct {
	task    string   // its title and criteria
	others  []string // the same, of the other open tasks
	changed []string // the names of the functions and source files that its work changes
	last    bool     // no test may fail after it
}

// usersTest is a test that failed before the task, and still does.
type usersTest struct {
	testrun.Test
	wholeFileFails bool // so the file is about work that is still to be done
	source         string
}

// owns reports whether a test is for the task.
func (s subject) owns(test usersTest) bool {
	names := []string{test.Name}
	if test.wholeFileFails || s.last {
		names = append(names, stem(test.File))
	}
	label := strings.Join(names, " ")
	if s.fitsAnother(label) {
		return false
	}
	if slices.ContainsFunc(names, func(name string) bool { return mentions(s.task, name) }) {
		return true
	}
	for _, name := range s.changed {
		if !mentions(label+" "+test.source, name) {
			continue
		}
		if s.last || mentions(s.task, name) {
			return true
		}
	}
	return false
}

// fitsAnother reports whether another open task has a word of a test's name that this task lacks.
func (s subject) fitsAnother(label string) bool {
	others := wordsOf(strings.Join(s.others, " "))
	own := wordsOf(s.task)
	return slices.ContainsFunc(wordsOf(label), func(word string) bool {
		return slices.Contains(others, word) && !slices.Contains(own, word)
	})
}

// word matches one word of prose, or of a name in any language's spelling.
var word = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+|\d+`)

// wordsOf returns the words that can say what something is about.
func wordsOf(s string) (words []string) {
	for _, each := range word.FindAllString(s, -1) {
		each = strings.TrimSuffix(strings.ToLower(each), "s")
		if !slices.Contains([]string{"", "test", "spec", "a", "an", "the"}, each) {
			words = append(words, each)
		}
	}
	return words
}

// mentions reports whether a text has all the words of a name, in a row.
func mentions(text, name string) bool {
	spaced := func(s string) string { return " " + strings.Join(wordsOf(s), " ") + " " }
	return len(wordsOf(name)) > 0 && strings.Contains(spaced(text), spaced(name))
}

func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

func wholeFileFails(report testrun.Report, file string) bool {
	return !slices.ContainsFunc(report.Tests, func(test testrun.Test) bool { return test.File == file && test.Status == testrun.Passed })
}

// changedNames lists the source files that the task in hand has changed, and the functions in them that it has.
func changedNames(ctx context.Context, r *engine.Run) (names []string, err error) {
	paths, err := changedPaths(ctx, r)
	for _, file := range paths {
		if !project.IsSource(file) {
			continue
		}
		names = append(names, stem(file))
		before := map[[sha256.Size]byte]bool{}
		for _, function := range functionsIn(ctx, r, r.Work.Pinned(Start), file) {
			before[function.Code] = true
		}
		for _, function := range functionsIn(ctx, r, r.Work.Tree(), file) {
			if !before[function.Code] {
				names = append(names, function.Name)
			}
		}
	}
	return names, err
}

func functionsIn(ctx context.Context, r *engine.Run, tree workspace.Tree, file string) []syntax.Callable {
	source, _ := r.Workspace.ReadCode(ctx, tree, file) // A file that is missing has none.
	functions, _ := syntax.Parse(file, source).Functions()
	return functions
}
