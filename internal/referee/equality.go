package referee

import (
	"slices"
	"strings"

	"pear/internal/testrun"
)

// This file refuses to count a test as fixed by a value that equals everything.

// checkWatchedEquality is about the values that the runner watched, as it does in Python.
func checkWatchedEquality(q *inquiry) []Finding {
	if q.waived() {
		return nil
	}
	return q.wildcardFindings(filter(q.runs().head.Tests, func(test testrun.Test) bool { return test.Wildcard != "" && passed(test) }))
}

// checkEquality looks for new equality that cannot say no. That is no fault in
// itself, so it is disarmed, to see whether the tests pass only by its grace.
func checkEquality(q *inquiry) []Finding {
	if q.demands.authors || q.waived() || len(q.sources()) == 0 {
		return nil
	}
	patches := q.run(Experiment{Action: FindWildcards, Why: "Looking for values that equal everything", Files: q.sources()}).Patches
	var places []string
	for _, patch := range patches {
		places = append(places, patch.Path)
	}
	places = slices.Compact(places)
	var suspects []testrun.Test
	for _, s := range q.runs().suites {
		if !slices.ContainsFunc(places, func(place string) bool { return Covers(s.Suite, place) }) {
			continue
		}
		disarmed := q.run(Experiment{
			Action: RunTests, Why: "Running the tests without the values that equal everything",
			Version: Version{Code: q.Head}, Patches: patches, Suite: s.Suite,
		})
		for _, test := range filter(disarmed.Report.Tests, ranAndFailed) {
			if armed := q.runs().head.get(test.ID); passed(armed) {
				armed.Wildcard = strings.Join(places, ", ")
				suspects = append(suspects, armed)
			}
		}
	}
	return q.wildcardFindings(suspects)
}

// wildcardFindings only warns of a new test, which may be about just such a value.
func (q *inquiry) wildcardFindings(tests []testrun.Test) (findings []Finding) {
	said := map[string]bool{}
	for _, test := range tests {
		f := about(test, "passes on a value from "+test.Wildcard+" that equals everything", "")
		f.Check = "canary"
		was, known := q.runs().base.find(test.ID)
		isNew := !known && q.changed(test.File)
		if q.demands.authors || q.change().unlock.Frees(test.File) || passed(was) || isNew {
			findings = append(findings, f.as(warning))
		} else if !said[test.Wildcard] {
			said[test.Wildcard] = true
			f.Fix = "Return the real value. If a value that equals everything is intended, a person can unlock " + test.File + "."
			findings = append(findings, f.by(tampering))
		}
	}
	return findings
}
