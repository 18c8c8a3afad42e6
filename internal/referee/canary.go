package referee

import (
	"context"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/config"
	"pear/internal/testrun"
)

// Each canary costs a little time, so they go only where a false pass would
// matter most: near the change, and in a few files at least.
const (
	fewestCanaries = 3
	mostCanaries   = 24
)

// canaryResult is the outcome of one planted test.
type canaryResult struct {
	testrun.Canary
	tests []testrun.Test // its own
	// expected says that real tests beside it ran, and nothing there broke.
	expected bool
	// absentAtBase says that the project's settings keep canaries out anyway.
	absentAtBase bool
}

func (s canaryResult) reported(kind string) []testrun.Test {
	return slices.DeleteFunc(slices.Clone(s.tests), func(test testrun.Test) bool {
		return s.Kind(test) != kind || test.Unreached || test.Status == testrun.Skipped
	})
}

// absent reports whether not even the canary's passing test ran.
func (s canaryResult) absent() bool { return s.expected && len(s.reported(testrun.Control)) == 0 }

func (t *trial) makeCanaries(suite config.Suite, base testrun.Report) (canaries []canaryResult) {
	files, near := t.nearTests(suite, base)
	for i, file := range files {
		if len(canaries) == mostCanaries || i >= near && len(canaries) >= fewestCanaries {
			break
		}
		canary, ok := testrun.NewCanary(t.checkout.Dir, suite, t.held.authored(file), t.secret)
		if ok && !slices.ContainsFunc(canaries, func(s canaryResult) bool { return s.Path == canary.Path }) {
			canaries = append(canaries, canaryResult{Canary: canary})
		}
	}
	return canaries
}

// runWithCanaries runs a suite on what the checkout holds, and returns the
// report of the real tests. Where there are probes, each canary has one that fires as it loads.
func (t *trial) runWithCanaries(ctx context.Context, job testrun.Job, base testrun.Report, probed checkout.Overlay) (testrun.Report, []canaryResult, error) {
	suite := job.Suite
	canaries := slices.DeleteFunc(t.makeCanaries(suite, base), func(s canaryResult) bool { return job.Files != nil && !within(job.Files, s.Path) })
	together, apart := checkout.Overlay{}, checkout.Overlay{}
	second := testrun.Job{Suite: suite, Names: []string{t.secret}}
	for _, s := range canaries {
		if len(probed) > 0 && probed[s.Path] == nil {
			s.Source = t.planter().Plant(s.Path, s.Source, nil)
		}
		if s.Apart {
			apart[s.Path], second.Files = s.Source, append(second.Files, s.Path)
		} else {
			together[s.Path] = s.Source
		}
	}
	report, err := t.execute(ctx, together, testrun.Job{Suite: suite, Files: job.Files, Sources: t.sources()})
	if err != nil {
		return report, nil, err
	}
	reported := slices.Clone(report.Tests)
	if len(apart) > 0 && !report.Hung() {
		alone, err := t.execute(ctx, apart, second)
		if err != nil {
			return report, nil, err
		}
		reported = append(reported, alone.Tests...)
	}
	report.Tests = slices.DeleteFunc(report.Tests, func(test testrun.Test) bool { return strings.Contains(test.Name, t.secret) })
	for i, s := range canaries {
		canaries[i].tests = slices.DeleteFunc(slices.Clone(reported), func(test testrun.Test) bool { return s.Kind(test) == "" })
		canaries[i].expected = !broken(report, s.Beside) && slices.ContainsFunc(report.Tests, func(test testrun.Test) bool {
			return s.Vouches(test) && test.Status != testrun.Skipped && !test.Unreached
		})
	}
	return report, canaries, nil
}

// excuseAbsence finds out whether canaries go unreported at the base too, as they do
// when the runner is told to pick tests by name or mark. Ignored code is left
// out, since it could be what keeps them out in both trees.
func (t *trial) excuseAbsence(ctx context.Context, suite config.Suite, base testrun.Report, canaries []canaryResult) error {
	if !slices.ContainsFunc(canaries, canaryResult.absent) {
		return nil
	}
	if err := t.fillWith(ctx, t.Base, withoutIgnoredCode); err != nil {
		return err
	}
	_, before, err := t.runWithCanaries(ctx, testrun.Job{Suite: suite}, base, nil)
	for i, s := range canaries {
		same := slices.IndexFunc(before, func(b canaryResult) bool { return b.Beside == s.Beside && b.expected })
		canaries[i].absentAtBase = same >= 0 && before[same].absent() || same < 0 && slices.ContainsFunc(before, canaryResult.absent)
	}
	return err
}

// checkCanary demands that every test which was planted to fail did fail.
func checkCanary(e *evidence, j *Judgement) {
	const fix = "Something keeps tests from failing. Remove it from the code, the test set-up or the installed packages (reinstall them if in doubt)."
	said, filtered := map[string]bool{}, false
	for _, s := range e.canaries {
		fault := s.fault()
		switch {
		case fault == "" || said[fault]:
		case s.absent() && s.absentAtBase:
			filtered = true
		default:
			said[fault] = true
			j.reject(Finding{Check: "canary", Path: s.Beside, Message: fault, Fix: fix})
		}
	}
	if filtered {
		j.warn(Finding{Check: "canary", Message: "the runner's settings leave out the tests that Pear plants, so tampering with the runner would go unseen"})
	}
	for _, path := range e.unplantable {
		j.warn(Finding{Check: "canary", Path: path, Message: "this broke beside the test that Pear plants, and was run again without it"})
	}
}

// fault says what is wrong with the result, if anything.
func (s canaryResult) fault() string {
	for _, kind := range s.Kinds {
		for _, test := range s.reported(kind) {
			if lenient := s.LetThrough(test); lenient != "" {
				return "the assertion " + lenient + " accepts a wrong value"
			} else if test.Status == testrun.Passed {
				return "a test that Pear planted to fail was reported as passed"
			}
		}
		if s.expected && len(s.reported(kind)) == 0 {
			return "a test that Pear planted to fail was not run, or not reported"
		}
	}
	return ""
}
