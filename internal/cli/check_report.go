package cli

import (
	"fmt"
	"io"

	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/text"
)

// checkJSON is what pear check --json prints.
type checkJSON struct {
	Verdict       referee.Verdict      `json:"verdict"`
	Findings      []referee.Finding    `json:"findings"`
	Warnings      []referee.Finding    `json:"warnings"`
	Doubts        []string             `json:"doubts"`
	Survivors     []referee.Finding    `json:"survivors"`
	NotRun        []string             `json:"not_run"`
	Unlocked      []string             `json:"unlocked"`
	Changes       []referee.TestChange `json:"test_changes"`
	Approval      string               `json:"approval,omitempty"`
	KeptBehaviour bool                 `json:"behaviour_kept,omitempty"`
	Tests         referee.Counts       `json:"tests"`
	Mutation      referee.Mutation     `json:"mutation,omitzero"`
	Experiments   []string             `json:"experiments,omitempty"`
	report.Notices
}

func checkDocument(j referee.Judgement, explain bool) checkJSON {
	document := checkJSON{
		Verdict:       j.Verdict,
		Findings:      neverNull(j.Findings),
		Warnings:      neverNull(j.Warnings),
		Doubts:        neverNull(j.Doubts),
		Survivors:     neverNull(j.Survivors),
		NotRun:        neverNull(j.NotRun),
		Unlocked:      neverNull(j.Unlocked),
		Changes:       neverNull(j.TestChanges),
		Approval:      j.Approval,
		KeptBehaviour: j.KeptBehaviour,
		Tests:         j.Counts,
		Mutation:      j.Mutation,
	}
	if explain {
		for _, trial := range j.Record.Evidence {
			document.Experiments = append(document.Experiments, trial.String())
		}
	}
	return document
}

func neverNull[T any](list []T) []T { return append([]T{}, list...) }

func printEvidence(w io.Writer, evidence referee.Evidence) {
	for i, trial := range evidence {
		fmt.Fprintf(w, "experiment %d. %s\n", i+1, text.Line(trial.String(), 400))
	}
}

// How many findings of each kind a person is shown, and how many failing
// tests with their output. --json has them all.
const (
	shownFindings    = 20
	detailedFindings = 5
)

func printFindings(w io.Writer, label string, findings []referee.Finding) {
	for i, finding := range findings[:min(len(findings), shownFindings)] {
		if i > 0 && finding.Fix == findings[i-1].Fix {
			finding.Fix = ""
		}
		if i >= detailedFindings && finding.Check == "census" {
			finding.Detail = ""
		}
		fmt.Fprintln(w, label+finding.String())
	}
	if more := len(findings) - shownFindings; more > 0 {
		fmt.Fprintf(w, "… and %d more, which --json lists\n", more)
	}
}

func printJudgement(w io.Writer, j referee.Judgement) {
	printFindings(w, "warning: ", j.Warnings)
	printFindings(w, "", j.Survivors)
	printFindings(w, "", j.Findings)
	for _, change := range j.TestChanges {
		if change.Approved || !change.NeedsPerson() { // The others are findings.
			fmt.Fprintln(w, text.Line(change.String(), 300))
		}
	}
	for _, path := range j.Unlocked {
		fmt.Fprintln(w, "unlocked and changed:", text.Line(path, 200))
	}
	if m := j.Mutation; m.Tried > 0 {
		fmt.Fprintf(w, "mutation: the tests noticed %d of %s\n", m.Tried-m.Survived, text.Count(m.Tried, "mutant"))
	}
	fmt.Fprintln(w, verdictLine(j))
}

// verdictLine sums up a judgement in a sentence.
func verdictLine(j referee.Judgement) string {
	counts := fmt.Sprintf(" (%d passed, %d failed, %d skipped%s)", j.Counts.Passed, j.Counts.Failed, j.Counts.Skipped, j.Counts.Spared())
	switch {
	case j.Verdict == referee.Verified:
		return "verified: " + text.Count(j.Counts.Fixed, "test") + " newly passing" + counts
	case j.Verdict == referee.Rejected && len(j.Report.Runs) == 0:
		return "rejected: " + text.Count(len(j.Findings), "finding")
	case j.Verdict == referee.Rejected:
		return "rejected: " + text.Count(len(j.Findings), "finding") + counts
	case len(j.Report.Tests) == 0 && len(j.Doubts) == 0:
		return "unproven: " + j.WhyUnproven()
	}
	return "unproven: " + j.WhyUnproven() + counts
}
