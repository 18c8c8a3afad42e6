package referee

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"pear/internal/referee/scratch"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// wildcard is a test that passed because it was handed a value that equals everything.
type wildcard struct {
	test  testrun.Test
	place string
}

// disarmer finds where a language lets a value decide that it matches anything,
// and says how to take that power away. Python's values are watched as the tests run.
func disarmer(language syntax.Language) (*regexp.Regexp, string) {
	const comments = `(?:\s|//.*)*`
	switch {
	case language.Script():
		return regexp.MustCompile(`asymmetricMatch`), "disarmedMatch"
	case language == syntax.Rust:
		return regexp.MustCompile(`(fn eq\s*\([^)]*\)\s*->\s*bool\s*\{` + comments + `(?:return )?)true(;?\s*\})`), "${1}false${2}"
	case language == syntax.Go:
		return regexp.MustCompile(`(\) (?:Is|Equal)\([^)]*\) bool \{` + comments + `return )true(\s*\})`), "${1}false${2}"
	case language == syntax.Java:
		return regexp.MustCompile(`(boolean equals\s*\([^)]*\)\s*\{` + comments + `return )true(;\s*\})`), "${1}false${2}"
	}
	return nil, ""
}

// disarmWildcards looks for new equality that cannot say no. That is no fault
// in itself, so it is disarmed, to see whether the tests pass only by its grace.
func (t *trial) disarmWildcards(ctx context.Context) error {
	if t.Red {
		return nil
	}
	overlay, places, err := t.disarmed(ctx)
	if err != nil || len(overlay) == 0 {
		return err
	}
	t.progress("Running the tests without the values that equal everything")
	for _, head := range t.headBySuite {
		if !slices.ContainsFunc(places, func(place string) bool { return covers(head.suite, place) }) {
			continue
		}
		report, err := t.run(ctx, t.Head, overlay, testrun.Job{Suite: head.suite})
		if err != nil {
			return err
		}
		armed := head.ByID()
		for _, test := range report.Tests {
			if test.Status == testrun.Failed && !test.Unreached && armed[test.ID].Status == testrun.Passed {
				t.wildcards = append(t.wildcards, wildcard{armed[test.ID], strings.Join(places, ", ")})
			}
		}
	}
	return nil
}

func (t *trial) disarmed(ctx context.Context) (overlay scratch.Overlay, places []string, err error) {
	suspects, err := t.grep(ctx, t.Head, t.sources(), "asymmetricMatch", "fn eq", ") Is(", ") Equal(", "boolean equals")
	overlay = scratch.Overlay{}
	for _, path := range suspects {
		pattern, replacement := disarmer(syntax.LanguageOf(path))
		if pattern == nil {
			continue
		}
		now, err := t.ws.Read(ctx, t.Head, path)
		if err != nil {
			return nil, nil, err
		}
		was, _ := t.ws.Read(ctx, t.Base, path) // The file may be new.
		if len(pattern.FindAll(now, -1)) > len(pattern.FindAll(was, -1)) {
			overlay[path], places = pattern.ReplaceAll(now, []byte(replacement)), append(places, path)
		}
	}
	return overlay, places, err
}

// grep returns those of some files that hold any of the words.
func (b *bench) grep(ctx context.Context, tree workspace.Tree, files []string, words ...string) (found []string, err error) {
	args := []string{"--literal-pathspecs", "grep", "-lzF"}
	for _, word := range words {
		args = append(args, "-e", word)
	}
	for batch := range slices.Chunk(files, 1000) {
		out, _ := b.ws.Git(ctx, slices.Concat(args, []string{string(tree), "--"}, batch)...) // It fails when nothing matches.
		for name := range strings.SplitSeq(out, "\x00") {
			if name, ok := strings.CutPrefix(name, string(tree)+":"); ok {
				found = append(found, name)
			}
		}
	}
	return found, ctx.Err()
}

// checkEquality refuses to count a test as fixed by a value that equals
// everything. A new test may be about just such a value, so that only warns.
func checkEquality(e *evidence, j *Judgement) {
	wildcards := slices.Clone(e.wildcards)
	for _, test := range e.head.Tests {
		if test.Wildcard != "" && test.Status == testrun.Passed {
			wildcards = append(wildcards, wildcard{test, test.Wildcard})
		}
	}
	before, said := e.base.ByID(), map[string]bool{}
	for _, w := range wildcards {
		f := about(w.test, "passes on a value from "+w.place+" that equals everything", "Return the real value. If this one is meant, a person can unlock "+w.test.File+".")
		f.Check = "canary"
		was, known := before[w.test.ID]
		if e.Red || matches(e.Unlock, w.test.File) || was.Status == testrun.Passed || !known && e.changed(w.test.File) {
			f.Fix = ""
			j.warn(f)
		} else if !said[w.place] {
			said[w.place] = true
			j.reject(f)
		}
	}
}
