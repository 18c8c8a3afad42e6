package spiral

import (
	"fmt"
	"slices"
	"strings"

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

// objections lists the facts that keep the current pass from having converged.
func (s *Spiral) objections() (objections []string) {
	pass, before := s.pass(), s.previous().Values
	if before == nil {
		objections = append(objections, "convergence needs the numbers of two passes")
	}
	for _, q := range s.scope.Quantities {
		if before != nil && !q.converged(before, pass.Values) {
			objections = append(objections, fmt.Sprintf("the change in %s (%s) is not within %s", q.Name, q.describeChange(before, pass.Values), q.describeTolerance()))
		}
		if q.outOfBounds(pass.Values) {
			objections = append(objections, fmt.Sprintf("%s is outside its bounds, %g to %g", q.Name, q.Min, q.Max))
		}
	}
	if pass.Shortfall != "" {
		objections = append(objections, text.Line(strings.ReplaceAll(pass.Shortfall, "\n", ","), 300))
	}
	return append(objections, pass.Rejected...)
}

// summary puts a pass's answer on one line.
func (s *Spiral) summary(pass Pass) string {
	var parts []string
	for _, q := range s.scope.Quantities {
		parts = append(parts, q.Name+" = "+q.describeValue(pass.Values))
	}
	return strings.Join(parts, ", ")
}

// answerTable shows the current pass's values against the last one's.
func (s *Spiral) answerTable() string {
	before, after := s.previous().Values, s.pass().Values
	var rows [][]string
	for _, q := range s.scope.Quantities {
		rows = append(rows, []string{q.Name, q.Meaning, q.describeValue(after), q.describeChange(before, after), q.describeTolerance()})
	}
	return text.Table([]string{"Quantity", "Meaning", "Value", "Last change", "Tolerance"}, rows)
}

// standing says whether the answer has converged, and if not, why.
func (s *Spiral) standing() string {
	if objections := s.objections(); len(objections) > 0 {
		return "**Not converged:**\n\n" + text.Bullets(objections)
	}
	return fmt.Sprintf("**Converged** in pass %d: every quantity is within its tolerance of the pass before, and within its bounds.\n", s.pass().Number)
}

func (p Pass) testTable() string {
	var rows [][]string
	for _, kind := range []string{domainTests, unitTests, integrationTests} {
		tally := p.Tests[kind]
		rows = append(rows, []string{kind, fmt.Sprint(tally[testrun.Passed]), fmt.Sprint(tally[testrun.Failed]), fmt.Sprint(tally[testrun.Skipped])})
	}
	return text.Table([]string{"Tests", "Passed", "Failed", "Skipped"}, rows)
}
