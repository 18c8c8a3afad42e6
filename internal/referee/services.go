package referee

import (
	"slices"
	"strings"

	"pear/internal/environment"
	"pear/internal/project"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file is about the databases and other services that the tests had, or lacked.

// ServicesCheck names the findings about those.
const ServicesCheck = "services"

// Want is a failure that may be for want of a withheld address.
type Want struct {
	ID   string            `json:"id,omitempty"` // of the test; "" for a break
	Name string            `json:"name,omitempty"`
	Path string            `json:"path"`
	Need environment.Need  `json:"need"`
	Gaps []environment.Gap `json:"gaps"`
}

// Finding says what fails, why, and the ways on.
func (w Want) Finding() Finding {
	var reasons, ways []string
	for _, gap := range w.Gaps {
		reasons = append(reasons, gap.Message+".")
		if !slices.Contains(ways, gap.Fix) {
			ways = append(ways, gap.Fix)
		}
	}
	subject := "a suite"
	if w.Name != "" {
		subject = "the test \"" + w.Name + "\""
	}
	return Finding{
		Check: ServicesCheck, Path: w.Path, Test: w.Name, Fix: strings.Join(ways, "\n"),
		Message: subject + " fails for want of a service. " + strings.Join(reasons, " "),
	}
}

// checkWants blames no change for a test that fails for want of an address.
func checkWants(q *inquiry) []Finding {
	for _, s := range q.runs().suites {
		for _, want := range s.wants {
			if !s.stillFails(want) {
				continue
			}
			old := s.failedAtBase(want) && !q.changed(want.Path) && !slices.Contains(q.MustPass, want.ID) && !slices.Contains(q.SeenRed, want.ID)
			switch {
			case old && q.Failing == Excused:
				return []Finding{want.Finding().as(doubting)}
			case old, want.Need == environment.Certain:
				return []Finding{want.Finding().as(undeciding)}
			}
		}
	}
	return nil
}

func (s *suiteRun) stillFails(want Want) bool { return failsIn(s.Report, want) }

func (s *suiteRun) failedAtBase(want Want) bool {
	return failsIn(s.base, want) || s.atBaseNow != nil && failsIn(*s.atBaseNow, want)
}

func failsIn(report testrun.Report, want Want) bool {
	if want.ID != "" {
		return index(report).status(want.ID) == testrun.Failed
	}
	return slices.ContainsFunc(report.Breaks(), func(b testrun.Break) bool { return b.Path == want.Path })
}

// checkServices says what the tests lacked, and rejects a change that breaks the migrations.
func checkServices(q *inquiry) (findings []Finding) {
	var seen []environment.Gap
	for _, s := range q.runs().suites {
		for _, gap := range s.serviceGaps {
			if slices.Contains(seen, gap) {
				continue
			}
			seen = append(seen, gap)
			switch f := (Finding{Check: ServicesCheck, Message: gap.Message, Fix: gap.Fix}); gap.Kind {
			case environment.Unmigrated:
				findings = append(findings, q.weighMigrations(gap))
			case environment.Declined:
				findings = append(findings, q.weighDeclined(f))
			default:
				findings = append(findings, f.as(warning))
			}
		}
	}
	return append(findings, q.removedMigrations()...)
}

// weighDeclined is about tests that ran on a database which the tree's migrations did not build.
// Their passing does not show that no migration is missing, and a failure may be for want of a new one.
func (q *inquiry) weighDeclined(f Finding) Finding {
	migrates := slices.ContainsFunc(workspace.Paths(q.change().Files), project.IsMigration)
	if migrates && !q.demands.authors && !q.runs().head.Green() {
		f.Message = "tests fail, and the change's migration has not run. " + f.Message
		return f.as(undeciding)
	}
	return f.as(doubting)
}

// removedMigrations names the likely cause of failures that would otherwise be a wall of errors from the database.
func (q *inquiry) removedMigrations() (findings []Finding) {
	if q.runs().head.Green() {
		return nil
	}
	for _, file := range q.change().Files {
		if project.IsMigration(file.Path) && !file.New.Exists() {
			findings = append(findings, Finding{Check: ServicesCheck, Path: file.Path, Message: "the change removes this migration, which the failing tests may need"}.as(warning))
		}
	}
	return findings
}

func (q *inquiry) weighMigrations(failure environment.Gap) Finding {
	f := Finding{Check: ServicesCheck, Message: failure.Message, Detail: failure.Detail}
	atBase := q.run(Experiment{Action: FindGaps, Why: "Building the base's database", Version: Version{Code: q.Base}}).Gaps
	if !slices.ContainsFunc(atBase, func(gap environment.Gap) bool { return gap.Kind == environment.Unmigrated }) {
		f.Fix = "Mend the migrations, so that they work on an empty database."
		return f
	}
	f.Message, f.Fix = f.Message+", at the base too, so the tests did not run on what the migrations build", failure.Fix
	return f.as(doubting)
}
