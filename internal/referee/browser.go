package referee

import (
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/testrun"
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

// findSpecs lists the specs that some files touch, or that hold a test of one of some names.
func (q *inquiry) findSpecs(files, names []string) *Result {
	return q.run(Experiment{Action: FindSpecs, Why: "Finding the browser tests that the change touches", Files: files, Names: names})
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
	return q.findSpecs(slices.Compact(files), names)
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
		s := r.atHead(base.suite)
		if s == nil || !testrun.InBrowser(s.Suite) {
			continue
		}
		q.omitCutOff(s)
		head := index(s.Report)
		excused := func(test testrun.Test) bool {
			byMachine := func(o testrun.Omission) bool { return o.Machine && o.Covers(test.ID) }
			return !s.Report.Asked(test.File) || slices.ContainsFunc(s.Report.Omissions(), byMachine)
		}
		s.base.Tests = filter(s.base.Tests, func(test testrun.Test) bool { return head.has(test.ID) || !excused(test) })
		aligned := *base.Result
		aligned.Report = s.base
		r.baseSuites[i].Result = &aligned
	}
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
			pictures = append(pictures, Picture{Test: test.Name, Before: q.census().before[test.ID].Screenshot, After: test.Screenshot})
		}
	}
	return pictures
}

func inBrowser(test testrun.Test) bool { return test.Browser }
