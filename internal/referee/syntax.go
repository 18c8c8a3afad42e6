package referee

import (
	"maps"
	"slices"
)

// checkSyntax rejects a source file that no longer parses, which no test need notice.
func checkSyntax(q *inquiry) (findings []Finding) {
	if q.waived() || len(q.sources()) == 0 {
		return nil
	}
	unparsed := q.run(Experiment{Action: Parse, Why: "Looking for changed files that do not parse", Files: q.sources()}).Unparsed
	for _, path := range slices.Sorted(maps.Keys(unparsed)) {
		findings = append(findings, Finding{Check: "syntax", Path: path, Message: "this file does not parse", Fix: "Mend its syntax.", Detail: unparsed[path]})
	}
	return findings
}
