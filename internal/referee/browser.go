package referee

import (
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file says which specs of a browser suite a claim runs. They are too slow to run all after every step.

// runsOnlyTouched reports whether the claim runs only the specs of a suite that its change touches.
func (q *inquiry) runsOnlyTouched(suite config.Suite) bool {
	if !testrun.InBrowser(suite) {
		return false
	}
	return q.Interim || !q.demands.everything
}

// specsOf is the experiment that finds the specs which some files touch, or that hold a test of one of some names.
func specsOf(files, names []string) Experiment {
	return Experiment{Action: FindSpecs, Why: "Finding the browser tests that the change touches", Files: files, Names: names}
}

// touchedSpecs adds to those that the change touches the ones that the claim is about.
func (q *inquiry) touchedSpecs() *Result {
	files := workspace.Paths(q.change().Files)
	for _, id := range slices.Concat(q.MustPass, q.SeenRed) {
		file, _, _ := strings.Cut(id, "::")
		files = append(files, file)
	}
	for _, demand := range q.Demands {
		files = append(files, filter(q.change().TestFiles, func(file string) bool { return testrun.Within(demand.Under, file) })...)
	}
	files = append(files, q.change().SinceStart...)
	slices.Sort(files)
	var names []string
	for _, c := range q.Criteria {
		names = slices.Concat(names, c.Tests, c.Keeps)
	}
	x := specsOf(slices.Compact(files), names)
	// A task with no tests of its own may be there to mend those that fail.
	x.AndFailing = q.demands.change && len(q.MustPass) == 0
	return q.run(x)
}

// narrowed confines a run of a whole browser suite, whichever check asks for it, to the specs that the
// claim runs. If there are none, it returns the result too, as there is no need to start the application.
func (q *inquiry) narrowed(x Experiment) (Experiment, *Result) {
	if x.Action != RunTests || x.Files != nil || x.HeldOut != "" || !q.runsOnlyTouched(x.Suite) {
		return x, nil
	}
	found := q.touchedSpecs()
	if found.All {
		return x, nil
	}
	if x.Files = found.Files; len(x.Files) > 0 {
		x.Why += ": " + text.Count(len(x.Files), "file")
		return x, nil
	}
	run := testrun.Run{Runner: x.Suite.Runner, Dir: x.Suite.Dir, Command: x.Suite.Command, Partial: true}
	return x, &Result{Report: testrun.Report{Runs: []testrun.Run{run}}}
}

// added reports whether the change makes a file.
func (q *inquiry) added(file string) bool {
	return slices.ContainsFunc(q.change().Files, func(c workspace.Change) bool { return c.Path == file && !c.Old.Exists() })
}

// leftForLater reports a spec that does not run now, and will at the end.
func (q *inquiry) leftForLater(file string) bool {
	if !slices.ContainsFunc(q.change().Head.Suites, q.runsOnlyTouched) {
		return false
	}
	found := q.touchedSpecs()
	return !found.All && slices.Contains(found.Specs, file) && !slices.Contains(found.Files, file)
}

// alignBrowserRuns takes out of the base's reports the browser tests whose absence from the head is not the change's doing.
func (q *inquiry) alignBrowserRuns(r *runs) {
	for i, base := range r.baseSuites {
		s := r.successor(base.suite)
		if s == nil || !testrun.InBrowser(s.Suite) {
			continue
		}
		s.base = base.Report
		q.omitCutOff(s)
		s.omitIfNeverStarts()
		head := index(s.Report)
		var kept []testrun.Test
		for _, test := range s.base.Tests {
			byMachine := func(o testrun.Omission) bool { return o.Machine && o.Covers(test.ID) }
			switch {
			case head.has(test.ID):
				kept = append(kept, test)
			case !s.Report.Asked(test.File):
			case slices.ContainsFunc(s.Report.Omissions(), byMachine):
				s.heldBack = append(s.heldBack, test)
			default:
				kept = append(kept, test)
			}
		}
		s.base.Tests = kept
		aligned := *base.Result
		aligned.Report = s.base
		r.baseSuites[i].Result = &aligned
	}
}

// successor returns the head's run of one of the base's suites, even if another script now starts it.
func (r *runs) successor(suite config.Suite) *suiteRun {
	if s := r.atHead(suite); s != nil {
		return s
	}
	for _, s := range r.suites {
		if r.atBase(s.Suite) == nil && s.Suite.Runner == suite.Runner && s.Suite.Dir == suite.Dir {
			return s
		}
	}
	return nil
}

// Picture is what the page of a browser test looked like without a change and with it. Both are paths.
type Picture struct {
	Test   string `json:"test"`
	Before string `json:"before,omitempty"`
	After  string `json:"after"`
}

// pictures lists those of the tests that show the change, or one of its criteria.
func (q *inquiry) pictures() (pictures []Picture) {
	shown := setOf(idsOf(q.proofSoFar().tests))
	for _, c := range q.Criteria {
		tests, _ := q.named(c)
		for _, test := range tests {
			shown[test.ID] = true
		}
	}
	for _, test := range q.runs().head.Tests {
		if shown[test.ID] && passed(test) && test.Screenshot != "" {
			pictures = append(pictures, Picture{Test: test.Name, Before: q.census().before.get(test.ID).Screenshot, After: test.Screenshot})
		}
	}
	return pictures
}

func inBrowser(test testrun.Test) bool { return test.Browser }
