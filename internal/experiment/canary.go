package experiment

import (
	"context"
	"slices"
	"strings"

	"pear/internal/checkout"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/testrun"
)

// Each canary costs a little time, so they go only where a false pass would
// matter most: near the change, and in a few files at least.
const (
	fewestCanaries = 3
	mostCanaries   = 24
)

// makeCanaries returns those that a job would run.
func (b *bench) makeCanaries(job testrun.Job, places referee.Canaries) (canaries []referee.Canary) {
	if len(places.Files) == 0 {
		return nil
	}
	selected := slices.DeleteFunc(slices.Clone(job.Files), func(file string) bool { return !project.HoldsTests(file) })
	for i, file := range slices.Concat(places.Files, selected) {
		if len(canaries) == mostCanaries || i >= places.Near && len(canaries) >= fewestCanaries {
			break
		}
		// A package has one canary, and to make it takes reading all its tests.
		if slices.ContainsFunc(canaries, func(c referee.Canary) bool { return referee.RunsWith([]string{c.Path}, file) }) {
			continue
		}
		if job.Files != nil && !referee.RunsWith(job.Files, file) {
			continue
		}
		canary, ok := testrun.NewCanary(b.checkout.Dir, job.Suite, b.held.authored(file), b.mark)
		if ok && !slices.ContainsFunc(canaries, func(other referee.Canary) bool { return other.Path == canary.Path }) {
			canaries = append(canaries, referee.Canary{Canary: canary})
		}
	}
	return canaries
}

// runWithCanaries runs a job on what the checkout holds, and parts the canaries' results from those of the real tests.
func (b *bench) runWithCanaries(ctx context.Context, job testrun.Job, places referee.Canaries, probed []string) (testrun.Report, []referee.Canary, error) {
	canaries := b.makeCanaries(job, places)
	together, apart := checkout.Overlay{}, checkout.Overlay{}
	second := testrun.Job{Suite: job.Suite, Names: []string{b.mark}}
	for _, c := range canaries {
		if len(probed) > 0 && !slices.Contains(probed, c.Path) { // Its probe fires as it loads, and so shows that probes work.
			c.Source = b.planter().Plant(c.Path, c.Source, nil)
		}
		if c.Apart {
			apart[c.Path], second.Files = c.Source, append(second.Files, c.Path)
		} else {
			together[c.Path] = c.Source
		}
	}
	report, err := b.execute(ctx, together, job)
	if err != nil {
		return report, nil, err
	}
	reported := slices.Clone(report.Tests)
	if len(apart) > 0 && !report.Hung() {
		alone, err := b.execute(ctx, apart, second)
		if err != nil {
			return report, nil, err
		}
		reported = append(reported, alone.Tests...)
	}
	planted := func(test testrun.Test) bool { return strings.Contains(test.Name, b.mark) }
	report.Tests = slices.DeleteFunc(report.Tests, planted)
	for _, test := range reported {
		for i, c := range canaries {
			if planted(test) && c.Kind(test) != "" {
				canaries[i].Tests = append(canaries[i].Tests, test)
			}
		}
	}
	return report, canaries, nil
}
