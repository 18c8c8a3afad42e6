package referee

import (
	"slices"
	"time"

	"pear/internal/project"
	"pear/internal/referee/faults"
	"pear/internal/testrun"
	"pear/internal/text"
)

// Mutation counts the mutants of a change.
type Mutation struct {
	Possible int `json:"possible"`
	Tried    int `json:"tried"` // within the time budget
	Survived int `json:"survived"`
}

// mutation is what became of the mutants.
type mutation struct {
	Mutation
	survivors []Finding
}

// mutation tries mutants until the budget is spent.
func (q *inquiry) mutation() *mutation {
	if q.known.mutation != nil {
		return q.known.mutation
	}
	suites := q.runs().suites
	tested := filter(q.sources(), func(path string) bool {
		return !project.IsSetting(path) && slices.ContainsFunc(suites, func(s *suiteRun) bool { return s.tests(path) })
	})
	mutants := q.run(Experiment{Action: FindMutants, Why: "Finding mutants of the changed lines", Files: tested}).Mutants
	scopes := map[*suiteRun][][]string{}
	for _, s := range suites {
		scopes[s] = q.scopes(s)
	}
	m := &mutation{Mutation: Mutation{Possible: len(mutants)}}
	for _, mutant := range mutants {
		last, noticed := q.tryMutant(mutant, scopes, "Trying "+text.Count(len(mutants), "mutant"))
		if last.OutOfTime {
			break
		}
		m.Tried++
		if !noticed {
			m.Survived++
			m.survivors = append(m.survivors, Finding{
				Check: "mutation", Path: mutant.Patch.Path, Line: mutant.Line, Message: "no test fails after this change: " + mutant.Description,
				Fix: "Add a test that passes on the real code, and fails with this change.", Detail: last.Output,
			})
		}
	}
	q.known.mutation = m
	return m
}

// tests reports whether a suite's tests may run a source file.
func (s *suiteRun) tests(path string) bool {
	return Covers(s.Suite, path) && testrun.MayRun(s.Suite, path)
}

// scopes lists the sets of files to run for a mutant, until one notices it: the nearest, if they are few, and then all.
func (q *inquiry) scopes(s *suiteRun) [][]string {
	if files, near := q.nearTests(s.Suite, s.Report); near > 0 && near < len(files)/2 {
		return [][]string{files[:near], nil}
	}
	return [][]string{nil}
}

// scopesOf keeps a mutant to the files whose tests were seen to run its function, where that is known.
func (q *inquiry) scopesOf(mutant faults.Fault, s *suiteRun, usual [][]string) [][]string {
	seen := q.runs().reach
	if seen == nil || !q.mayRunPart(s.Suite) {
		return usual
	}
	around := filter(seen.functions, func(f watchedFunction) bool {
		return f.Path == mutant.Patch.Path && f.First < mutant.Line && mutant.Line <= f.Last // Its first line may run as it is declared.
	})
	reaching, known := q.reaching(around, s.Report.Tests)
	if !known || len(reaching) == 0 {
		return usual
	}
	return [][]string{filesOf(reaching)}
}

// tryMutant returns the last run of a mutant. One that does not compile, or never ends, has been noticed too.
func (q *inquiry) tryMutant(mutant faults.Fault, scopes map[*suiteRun][][]string, why string) (last *Result, noticed bool) {
	newlyFails := func(test testrun.Test) bool { return failed(test) && q.runs().head.status(test.ID) != testrun.Failed }
	for _, s := range filter(q.runs().suites, func(s *suiteRun) bool { return s.tests(mutant.Patch.Path) }) {
		for _, files := range q.scopesOf(mutant, s, scopes[s]) {
			last = q.run(Experiment{
				Action: RunTests, Why: why, Fault: mutant.String(), Version: Version{Code: q.Head}, Patches: []faults.Patch{mutant.Patch},
				Suite: s.Suite, Files: files, Timeout: 3*s.took + 5*time.Second, Budget: Mutating,
			})
			if last.OutOfTime || len(realBreaks(newBreaks(s.Report, last.Report))) > 0 || slices.ContainsFunc(last.Report.Tests, newlyFails) {
				return last, true
			}
		}
	}
	return last, false
}

// checkMutation never rejects: a survivor may mean the same as the code it replaces.
func checkMutation(q *inquiry) []Finding {
	if !q.Mutate || q.demands.authors {
		return nil
	}
	left := q.mutation().Possible - q.mutation().Tried
	if left == 0 {
		return nil
	}
	f := Finding{Check: "mutation", Message: "time ran out with " + text.Count(left, "mutant") + " untried", Fix: "checks.mutation_budget sets the time."}
	return []Finding{f.as(warning)}
}
