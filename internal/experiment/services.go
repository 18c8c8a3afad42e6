package experiment

import (
	"context"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/environment"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/text"
)

// This file is about the databases and other services that tests had, or lacked.

// findGaps makes a version ready, and runs nothing on it.
func (b *bench) findGaps(ctx context.Context, x referee.Experiment) (referee.Result, error) {
	err := b.prepare(ctx, x.Version, false)
	return referee.Result{Gaps: b.ready.Gaps}, err
}

// wants lists the failures in a report that may be for want of a withheld address.
func (b *bench) wants(report testrun.Report) (wants []referee.Want) {
	var gaps []environment.Gap
	for _, gap := range b.ready.Gaps {
		if gap.Kind == environment.Withheld {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return nil
	}
	add := func(want referee.Want, output string) {
		code, _ := b.file(want.Path) // It may be a folder.
		for _, gap := range gaps {
			need := gap.NeededBy(output, string(code))
			if report.Hung() { // Many a client tries again for ever.
				need = max(need, environment.Likely)
			}
			if need > environment.Unneeded {
				want.Need, want.Gaps = max(want.Need, need), append(want.Gaps, gap)
			}
		}
		unnamed := func(gap environment.Gap) bool { return !strings.Contains(output+string(code), gap.Name) }
		if named := slices.DeleteFunc(slices.Clone(want.Gaps), unnamed); len(named) > 0 {
			want.Gaps = named
		}
		if len(want.Gaps) > 0 {
			wants = append(wants, want)
		}
	}
	for _, test := range report.Failing() {
		add(referee.Want{ID: test.ID, Name: test.Name, Path: test.File}, test.Output)
	}
	for _, broken := range report.Breaks() {
		add(referee.Want{Path: broken.Path}, broken.Output)
	}
	return wants
}

// lackedServices reports whether a report may be another once a server is up, or a tool is installed.
func (b *bench) lackedServices(report testrun.Report) bool {
	return slices.ContainsFunc(b.ready.Gaps, func(gap environment.Gap) bool {
		return gap.Kind == environment.Unmigrated || gap.Kind == environment.Withheld && len(b.wants(report)) > 0
	})
}

// Obstacle returns the reason that no change to a tree could be judged, as far as that lies in its services.
func (m Measurement) Obstacle() error {
	if len(m.Wants) > 0 {
		return machineFault(m.Wants[0].Finding())
	}
	for _, gap := range m.Gaps {
		if gap.Kind == environment.Unmigrated && gap.Name == "" {
			return fault.New(fault.Environment, "environment.prepare does not work: %s", strings.TrimSpace(gap.Message+"\n"+text.Clip(gap.Detail, 1500))).
				Hint("Correct prepare under [environment] in %s.", config.Path)
		}
	}
	return nil
}
