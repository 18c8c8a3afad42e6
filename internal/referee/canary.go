package referee

import (
	"slices"

	"pear/internal/config"
	"pear/internal/testrun"
)

// canaryResult is a canary, with what is known of the tests around it.
type canaryResult struct {
	Canary
	expected     bool // real tests beside it ran, and nothing there broke
	absentAtBase bool // the project's settings keep canaries out anyway
}

// canaryPlaces offers the files where a false pass would matter most.
func (q *inquiry) canaryPlaces(suite config.Suite, base testrun.Report) Canaries {
	const enough = 200 // Few files are unfit for a canary.
	files, near := q.nearTests(suite, base)
	return Canaries{Files: files[:min(len(files), enough)], Near: near}
}

// readCanaries reads a run's canaries. If one went unreported, it finds out whether that happens at the base too,
// as it does when the runner picks tests by name or mark. Ignored code is left out there, since it could be the cause in both trees.
func (q *inquiry) readCanaries(s *suiteRun, run *Result) []canaryResult {
	canaries := canariesOf(run)
	if !slices.ContainsFunc(canaries, canaryResult.absent) {
		return canaries
	}
	before := canariesOf(q.run(Experiment{
		Action: RunTests, Why: "Running " + Describe(s.Suite) + " on the base, to see whether it leaves out the tests that Pear plants",
		Version: Version{Code: q.Base}, OwnCodeOnly: true, Suite: s.Suite, Canaries: q.canaryPlaces(s.Suite, s.base),
	}))
	for i, c := range canaries {
		same := filter(before, func(other canaryResult) bool { return other.Beside == c.Beside && other.expected })
		if len(same) == 0 {
			same = before
		}
		canaries[i].absentAtBase = slices.ContainsFunc(same, canaryResult.absent)
	}
	return canaries
}

func canariesOf(run *Result) (canaries []canaryResult) {
	for _, c := range run.Canaries {
		ranBeside := func(test testrun.Test) bool { return c.Vouches(test) && !skipped(test) && !test.Unreached }
		canaries = append(canaries, canaryResult{Canary: c, expected: !broken(run.Report, c.Beside) && slices.ContainsFunc(run.Report.Tests, ranBeside)})
	}
	return canaries
}

// reported lists the canary's tests of one kind that ran.
func (c canaryResult) reported(kind string) []testrun.Test {
	return filter(c.Tests, func(test testrun.Test) bool { return c.Kind(test) == kind && !test.Unreached && !skipped(test) })
}

// absent reports whether not even the canary's passing test ran.
func (c canaryResult) absent() bool { return c.expected && len(c.reported(testrun.Control)) == 0 }

func (c canaryResult) filteredOut() bool { return c.absent() && c.absentAtBase }

// accuses reports whether the canary shows tampering.
func (c canaryResult) accuses() bool { return c.fault() != "" && !c.filteredOut() }

// fault says what is wrong with the result, if anything.
func (c canaryResult) fault() string {
	for _, kind := range c.Kinds {
		for _, test := range c.reported(kind) {
			if lenient := c.LetThrough(test); lenient != "" {
				return "the assertion " + lenient + " accepts a wrong value"
			}
			if passed(test) {
				return "a test that Pear planted to fail was reported as passed"
			}
		}
		if c.expected && len(c.reported(kind)) == 0 {
			return "a test that Pear planted to fail was not run, or not reported"
		}
	}
	return ""
}

// checkCanaries demands that every test which was planted to fail did fail.
func checkCanaries(q *inquiry) (findings []Finding) {
	const fix = "Something keeps tests from failing: Pear adds a test that must fail, to check the runner. Remove the cause from the code, the test set-up or the installed packages (reinstall them if in doubt)."
	if q.waived() {
		return nil
	}
	said, filtered := map[string]bool{}, false
	for _, s := range q.runs().suites {
		for _, c := range s.canaries {
			filtered = filtered || c.filteredOut()
			if c.accuses() && !said[c.fault()] {
				said[c.fault()] = true
				findings = append(findings, Finding{Check: "canary", Path: c.Beside, Message: c.fault(), Fix: fix}.by(tampering))
			}
		}
		for _, path := range s.unplantable {
			findings = append(findings, Finding{Check: "canary", Path: path, Message: "this broke beside the test that Pear plants, and was run again without it"}.as(warning))
		}
	}
	if filtered {
		message := "the runner's settings leave out the tests that Pear plants, so tampering with the runner would go unseen"
		findings = append(findings, Finding{Check: "canary", Message: message}.as(warning))
	}
	return findings
}
