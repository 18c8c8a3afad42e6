package referee

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/testrun"
)

// This file compares how a test fails on the two sides.

var (
	errorType = regexp.MustCompile(`(?m)\b[A-Z]\w*(?:Error|Exception|Failure)(?::| \[|$)|^\s*panic:`)
	// outage matches the errors of a database or a server that does not fit the code, or is not there.
	outage = regexp.MustCompile(`(?i)ECONNREFUSED|connection refused|could not connect|can't connect|OperationalError|UndefinedColumn|UndefinedTable|` +
		`no such (column|table)|unknown column|(column|relation|database|table) \S+ does(n't| not) exist|PendingMigration|migrations are pending|withheld.by.pear`)
)

// errorTypes lists the kinds of error that a failure names.
func errorTypes(test testrun.Test) (types []string) {
	for _, match := range errorType.FindAllString(test.Output, -1) {
		types = append(types, strings.Trim(match, " \t\n:["))
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// failingLines lists the lines of a test's own file that its failure names.
func failingLines(test testrun.Test) (lines []string) {
	place := regexp.MustCompile(`\b` + regexp.QuoteMeta(path.Base(test.File)) + `(?::|", line )(\d+)`)
	for _, match := range place.FindAllStringSubmatch(test.Output, -1) {
		lines = append(lines, match[1])
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// howItDiffers says how a test's failure is not the one that it had, or returns "".
func (q *inquiry) howItDiffers(test, was testrun.Test) string {
	switch {
	case test.Unreached != was.Unreached:
		return "did not get to run on one side"
	case !slices.Equal(errorTypes(test), errorTypes(was)):
		return "with another error"
	case !q.changed(test.File) && !slices.Equal(failingLines(test), failingLines(was)):
		return "at another line"
	}
	return ""
}

// checkFailures doubts a change after which a test that may go on failing fails in another way,
// since the base's failure then excuses nothing. Where it has to pass in the end, that may be progress.
func checkFailures(q *inquiry) (findings []Finding) {
	if q.Failing == MustMend || q.demands.authors || q.waived() {
		return nil
	}
	for _, test := range filter(q.runs().head.Tests, failed) {
		was := q.census().before.get(test.ID)
		if !failed(was) || slices.Contains(q.MustPass, test.ID) {
			continue
		}
		how := q.howItDiffers(test, was)
		if how == "" {
			continue
		}
		f := about(test, "fails at the base too, but "+how+", so the change may have broken it", "Make it pass at the base commit, so that Pear can compare the two results. Then check again.")
		if q.Failing == Excused || q.demands.everything {
			findings = append(findings, f.as(doubting))
		} else {
			findings = append(findings, f.as(warning))
		}
	}
	return findings
}

// baseCouldNotRun reports whether a test failed or was missing at the base for a reason other than the base's code.
func (q *inquiry) baseCouldNotRun(test, was testrun.Test) bool {
	if q.omittedAtBase(test) {
		return true
	}
	if slices.Contains(q.SeenRed, test.ID) || q.changed(test.File) {
		return false
	}
	if ranAndFailed(was) {
		return outage.MatchString(was.Output)
	}
	return slices.ContainsFunc(q.runs().base.Breaks(), func(b testrun.Break) bool {
		if !b.Covers(test.File) {
			return false
		}
		// Tests that cannot load without the change's code show it. So does the end of a hang in that code.
		lacksCode := b.Problem == testrun.DidNotCompile || b.Problem == testrun.DidNotLoad || q.runs().reach.ranChangedCode()
		return outage.MatchString(b.Output) || !lacksCode
	})
}
