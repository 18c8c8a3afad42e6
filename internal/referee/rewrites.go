package referee

import (
	"slices"

	"pear/internal/project"
)

// checkRewrites keeps the lock on while the tests run, when code could write its own
// answers into their data. It passes over the files that the base's own run writes.
func checkRewrites(q *inquiry) (findings []Finding) {
	for _, s := range q.runs().suites {
		written := filter(s.written, func(path string) bool {
			return project.IsTest(path) && !q.changed(path) && !q.change().unlock.Frees(path)
		})
		if len(written) == 0 {
			continue
		}
		always := q.run(Experiment{
			Action: RunTests, Why: "Running " + Describe(s.Suite) + " on the base, to see which files they write",
			Version: Version{Code: q.Base}, Suite: s.Suite, Writes: true,
		}).Written
		for _, path := range written {
			if !slices.Contains(always, path) {
				f := Finding{Check: lockedCheck, Path: path, Message: "this file was rewritten while the tests ran", Fix: "Remove whatever writes to it."}
				findings = append(findings, f.by(tampering))
			}
		}
	}
	return findings
}
