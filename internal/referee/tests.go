package referee

import (
	"path"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/testrun"
)

// This file holds small words about tests and reports.

// byID points to tests, as a large suite's are too many to copy.
type byID map[string]*testrun.Test

// find returns a test, which is empty if there is none.
func (m byID) find(id string) (_ testrun.Test, found bool) {
	if test := m[id]; test != nil {
		return *test, true
	}
	return testrun.Test{}, false
}

func (m byID) get(id string) testrun.Test {
	test, _ := m.find(id)
	return test
}

func (m byID) has(id string) bool { return m[id] != nil }

func (m byID) status(id string) testrun.Status { return m.get(id).Status }

// tests is a report whose tests can be looked up.
type tests struct {
	testrun.Report
	byID
}

func index(report testrun.Report) tests {
	all := make(byID, len(report.Tests))
	for i := range report.Tests {
		all[report.Tests[i].ID] = &report.Tests[i]
	}
	return tests{report, all}
}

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

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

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
	for i, test := range tests {
		if i == 0 || test.File != tests[i-1].File {
			files = append(files, test.File)
		}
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
	return filter(later.Breaks(), func(b testrun.Break) bool { return !earlier.BrokeLike(b) })
}

// realBreaks leaves out the thresholds of coverage, which part of the tests cannot be expected to meet.
func realBreaks(breaks []testrun.Break) []testrun.Break {
	return filter(breaks, func(b testrun.Break) bool { return !b.WantsCoverage() })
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
