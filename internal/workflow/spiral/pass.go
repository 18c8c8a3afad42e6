package spiral

import (
	"fmt"
	"slices"

	"pear/internal/store"
	"pear/internal/testrun"
	"pear/internal/text"
)

// Pass is the record of one turn of the spiral.
type Pass struct {
	Number int `json:"number"`
	Refinement
	Disputes  []string `json:"disputes,omitempty"`  // raised in Build, for the next pass to settle
	Shortfall string   `json:"shortfall,omitempty"` // the tasks that a person skipped
	Values    Values   `json:"values,omitempty"`

	Tests    map[string]Tally `json:"tests,omitempty"`    // by kind
	Rejected []string         `json:"rejected,omitempty"` // the referee's findings on the work as a whole
	Audit    Audit            `json:"audit"`
	Trace    [][]string       `json:"trace,omitempty"` // a row for each criterion
	Spent    store.Totals     `json:"spent"`           // by the whole run, at the end of the pass
}

// Tally counts tests by their results.
type Tally map[testrun.Status]int

// The kinds of test.
const (
	domainTests      = "domain"
	unitTests        = "unit"
	integrationTests = "integration"
)

// kind goes by who wrote a test: one that Build left among the domain tests is still its own.
func (s *Spiral) kind(test testrun.Test) string {
	switch {
	case slices.Contains(s.Domain, test.File):
		return domainTests
	case testrun.Within(s.settings.integration, test.File):
		return integrationTests
	}
	return unitTests
}

// previous returns the pass before the current one, or the zero Pass.
func (s *Spiral) previous() Pass {
	if len(s.Passes) < 2 {
		return Pass{}
	}
	return s.Passes[len(s.Passes)-2]
}

func (p Pass) testTable() string {
	var rows [][]string
	for _, kind := range []string{domainTests, unitTests, integrationTests} {
		tally := p.Tests[kind]
		rows = append(rows, []string{kind, fmt.Sprint(tally[testrun.Passed]), fmt.Sprint(tally[testrun.Failed]), fmt.Sprint(tally[testrun.Skipped])})
	}
	return text.Table([]string{"Tests", "Passed", "Failed", "Skipped"}, rows)
}
