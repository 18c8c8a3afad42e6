package referee

import (
	"cmp"

	"pear/internal/inspect"
)

// checkAssertions demands the structural facts that were promised. One that
// cannot be evaluated has not been shown, so it rejects too.
func checkAssertions(q *inquiry) (findings []Finding) {
	if len(q.Assertions) == 0 {
		return nil
	}
	results := q.run(Experiment{Action: TestAssertions, Why: "Evaluating the assertions", Version: Version{Code: q.Head}}).Assertions
	for i, result := range results {
		assertion := q.Assertions[i]
		promise := cmp.Or(assertion.Message, assertion.Type)
		f := Finding{Check: "assertions", Path: assertion.Target, Test: result.ID, Detail: result.Detail}
		switch result.Status {
		case inspect.Passed:
			continue
		case inspect.Failed:
			f.Message, f.Fix = result.ID+" does not hold: "+promise, "Change the code until the assertion holds."
		default:
			f.Message, f.Fix = result.ID+" cannot be evaluated: "+promise, "The assertion itself must be corrected."
		}
		findings = append(findings, f)
	}
	return findings
}
