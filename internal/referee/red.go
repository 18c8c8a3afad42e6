package referee

import (
	"slices"

	"pear/internal/testrun"
	"pear/internal/text"
)

// This file is about what a test author's step must achieve.

// red lists the tests that fail now, and did not at the base. For a test author, it
// adds those that it has revised, and those of the user's own that it names for a criterion.
func (q *inquiry) red() []string {
	c := q.census()
	named := map[string]bool{}
	for _, criterion := range q.Criteria {
		tests, _ := q.named(criterion)
		for _, test := range tests {
			named[test.ID] = true
		}
	}
	newlyFails := func(test testrun.Test) bool { return c.counts(test) && !ranAndFailed(c.before.get(test.ID)) }
	stillRed := func(test testrun.Test) bool {
		revised := q.demands.revised && slices.Contains(q.edits().unlocked, test.File)
		return q.demands.authors && !newlyFails(test) && (named[test.ID] || revised || slices.Contains(q.SeenRed, test.ID))
	}
	failing := filter(c.head.Tests, failed)
	return idsOf(append(filter(failing, newlyFails), filter(failing, stillRed)...))
}

// vacuous lists the author's new tests that pass already.
func (q *inquiry) vacuous() []string {
	if !q.demands.authors {
		return nil
	}
	return idsOf(q.newPassing())
}

func (q *inquiry) newPassing() []testrun.Test {
	return filter(q.runs().head.Tests, func(test testrun.Test) bool { return passed(test) && q.census().isNew(test) })
}

// checkNeeds demands that a test author's step did what it was for.
func checkNeeds(q *inquiry) []Finding {
	need := q.demands.needs
	if need == noTest || q.waived() || len(q.red()) > 0 {
		return nil
	}
	vacuous := q.vacuous()
	untouched := len(vacuous)+len(q.edits().unlocked) == 0
	switch {
	case need == newTest && len(q.unrunSpecs()) > 0:
		return nil
	case need == newTest && untouched:
		return []Finding{Fault("no new test ran", "Add tests where the runner finds them.")}
	case need == newTest && len(vacuous) > 0 && q.missed(q.newPassing()):
		return []Finding{{Check: "reach", Message: "the new tests run none of the project's functions", Fix: "Write tests that call the code and check its results."}}
	case need == newTest:
		return nil
	case need == failure && q.idle() && len(q.Criteria) > 0: // The author says that the task is done already.
		return nil
	case len(vacuous) > 0:
		return []Finding{Fault("the new tests pass already, so they prove nothing: "+text.Some(vacuous), "Write tests that fail until the task is done, and do not implement it.")}
	case untouched && (need == newFailure || q.runs().head.Count(testrun.Failed) == 0):
		return []Finding{Fault("no new test ran and failed", "Add tests where the runner finds them. If no test can show the task, say so with UNTESTABLE.")}
	}
	return nil
}

// checkDemands holds the tests to the workflow's own demands.
func checkDemands(q *inquiry) (findings []Finding) {
	if q.waived() {
		return nil
	}
	for _, demand := range q.Demands {
		meets := passed
		if demand.Holds == OneTurnsRed {
			red := setOf(q.red())
			meets = func(test testrun.Test) bool { return red[test.ID] }
		}
		if !slices.ContainsFunc(q.runs().head.Tests, func(test testrun.Test) bool { return testrun.Within(demand.Under, test.File) && meets(test) }) {
			findings = append(findings, demand.Else)
		}
	}
	return findings
}
