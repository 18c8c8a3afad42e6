package referee

import (
	"maps"
	"slices"

	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/text"
)

// NotRunCheck names the findings about test files that exist and did not run.
const NotRunCheck = "not_run"

// declaresTest matches a line that may begin a test. A file that is named for tests may hold only helpers or settings.
var declaresTest = map[syntax.Language]string{
	syntax.Go:         `^func Test[A-Za-z0-9_]*\([a-z_]* ?\*testing\.T\)`,
	syntax.JavaScript: `(^|[^A-Za-z0-9_$])[fx]?(it|test|specify|describe|suite|Scenario)(\.[A-Za-z.]+)? ?[(` + "`" + `]`,
	syntax.Python:     `^[[:space:]]*(async )?def test|^class Test`,
}

// notRun lists the test files from which no test was reported.
func (q *inquiry) notRun() []string {
	head := q.runs().head
	heard := filesOf(head.Tests)
	silent := filter(q.change().TestFiles, func(file string) bool {
		if _, found := slices.BinarySearch(heard, file); found {
			return false
		}
		compiled := slices.ContainsFunc(heard, func(built string) bool { return CompiledFrom(built, file) })
		return !compiled && !q.leftForLater(file) && !slices.ContainsFunc(q.runs().suites, func(s *suiteRun) bool { return s.mayHaveRun(file) })
	})
	var withTests []string
	for _, language := range slices.Sorted(maps.Keys(declaresTest)) {
		files := filter(silent, func(file string) bool { return syntax.LanguageOf(file).Family() == language })
		withTests = append(withTests, q.search("Looking for tests in the files that did not run", q.Head, declaresTest[language], files)...)
	}
	return filter(silent, func(file string) bool {
		_, readable := declaresTest[syntax.LanguageOf(file).Family()]
		return !readable || slices.Contains(withTests, file)
	})
}

// mayHaveRun reports whether a suite may have run a file's tests without naming the file.
func (s *suiteRun) mayHaveRun(file string) bool {
	if !testrun.Within(s.Suite.Dir, file) || !testrun.MayRun(s.Suite, file) {
		return false
	}
	placeless := func(name string) bool { return syntax.LanguageOf(name) == "" && !project.HoldsTests(name) }
	return slices.ContainsFunc(s.Report.Runs, testrun.Run.Opaque) || slices.ContainsFunc(filesOf(s.Report.Tests), placeless)
}

// checkNotRun names the test files that did not run. A change to one of them is not verified.
func checkNotRun(q *inquiry) (findings []Finding) {
	if q.waived() {
		return nil
	}
	var others []string
	for _, file := range q.notRun() {
		switch {
		case broken(q.runs().head.Report, file): // The break is the finding.
		case q.changed(file):
			findings = append(findings, Finding{Check: NotRunCheck, Path: file, Message: "the change touches " + file + ", and no test in this file is run"}.as(doubting))
		default:
			others = append(others, file)
		}
	}
	if len(others) > 0 {
		message := text.Count(len(others), "test file") + " did not run: " + text.Some(others)
		findings = append(findings, Finding{Check: NotRunCheck, Message: message}.as(warning))
	}
	return findings
}
