package web

import (
	"regexp"
	"slices"
	"strings"

	"pear/internal/event"
	"pear/internal/report"
)

// What passes between Pear and an agent is no help to a person who must decide. Activity and a step's page still have it.

// protocolLine is a line with which an agent ties its tests to criteria, or gives Pear a detail.
var protocolLine = regexp.MustCompile("(?m)^[\\s>*_`-]*(COVERS|KEEPS|CONTEXT|HOLDOUT|BREAKS|MISSES|COMMIT)\\b[\\d ,&–-]*[*_`]*(:.*)?$\n?")

// forPerson returns entries without the instructions in the referee's findings, and without an agent's answers to Pear.
func (b *Board) forPerson(entries []entry) (kept []entry) {
	for _, e := range entries {
		if e.Ruling != nil {
			ruling := *e.Ruling
			ruling.Findings = slices.Clone(ruling.Findings)
			for i, finding := range ruling.Findings {
				ruling.Findings[i] = report.WithoutInstructions(finding)
			}
			e.Ruling = &ruling
		}
		if e.Kind == event.Warning {
			e.Text = report.WithoutInstructions(e.Text)
		}
		if e.Kind == event.Step && isData(e.Text) {
			e.Text, e.HTML = "", ""
		}
		if e.Kind == event.Step && protocolLine.MatchString(e.Text) {
			e.Text = strings.TrimSpace(protocolLine.ReplaceAllString(e.Text, ""))
			e.HTML = b.markdown.render(e.Text)
		}
		kept = append(kept, e)
	}
	return kept
}
