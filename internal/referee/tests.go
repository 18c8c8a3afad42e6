package referee

import (
	"path"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/testrun"
)

// This file holds small words about tests and reports.

// tests is a report whose tests can be looked up.
type tests struct {
	testrun.Report
	byID map[string]testrun.Test
}

func index(report testrun.Report) tests { return tests{report, report.ByID()} }

func (t tests) has(id string) bool {
	_, found := t.byID[id]
	return found
}

func (t tests) status(id string) testrun.Status { return t.byID[id].Status }

func passed(test testrun.Test) bool       { return test.Status == testrun.Passed }
func failed(test testrun.Test) bool       { return test.Status == testrun.Failed }
func skipped(test testrun.Test) bool      { return test.Status == testrun.Skipped }
func ranAndFailed(test testrun.Test) bool { return failed(test) && !test.Unreached }

// filter returns the items that keep accepts, and leaves the list as it is.
func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func count[T any](items []T, counts func(T) bool) int { return len(filter(items, counts)) }

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func idsOf(tests []testrun.Test) (ids []string) {
	for _, test := range tests {
		ids = append(ids, test.ID)
	}
	return ids
}

// namesOf lists each name once, in the order of the tests.
func namesOf(tests []testrun.Test) (names []string) {
	seen := map[string]bool{}
	for _, test := range tests {
		if !seen[test.Name] {
			names = append(names, test.Name)
		}
		seen[test.Name] = true
	}
	return names
}

// filesOf lists each file once, in order.
func filesOf(tests []testrun.Test) (files []string) {
	for _, test := range tests {
		files = append(files, test.File)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// outermost returns a test's name, or for a subtest in Go, its top-level test's.
func outermost(test testrun.Test) string {
	if syntax.LanguageOf(test.File) != syntax.Go {
		return test.Name
	}
	name, _, _ := strings.Cut(test.Name, "/")
	return name
}

// WithoutCase returns a test's name without the part that tells its cases apart.
func WithoutCase(test testrun.Test) string {
	if syntax.LanguageOf(test.File) != syntax.Python {
		return outermost(test)
	}
	name, _, _ := strings.Cut(test.Name, "[")
	return name
}

// newBreaks lists the breaks of one report that an earlier one did not have.
func newBreaks(earlier, later testrun.Report) []testrun.Break {
	return filter(later.Breaks(), func(b testrun.Break) bool { return !brokeAlike(earlier, b) })
}

// realBreaks leaves out the thresholds of coverage, which part of the tests cannot be expected to meet.
func realBreaks(breaks []testrun.Break) []testrun.Break {
	return filter(breaks, func(b testrun.Break) bool { return !b.WantsCoverage() })
}

func brokeAlike(report testrun.Report, b testrun.Break) bool {
	return slices.ContainsFunc(report.Breaks(), func(other testrun.Break) bool { return other.Path == b.Path && other.Problem == b.Problem })
}

// broken reports whether a break in the report lies around a path.
func broken(report testrun.Report, path string) bool {
	return slices.ContainsFunc(report.Breaks(), func(b testrun.Break) bool { return b.Covers(path) })
}

// CompiledFrom reports whether a file may be what TypeScript made of another.
func CompiledFrom(built, source string) bool {
	builtStem, isScript := strings.CutSuffix(path.Base(built), "js")
	sourceStem, isTyped := strings.CutSuffix(path.Base(source), "ts")
	return isScript && isTyped && builtStem == sourceStem
}
