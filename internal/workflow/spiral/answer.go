package spiral

import (
	"context"
	"fmt"
	"strings"

	"pear/internal/engine"
	"pear/internal/store"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Answer is a pass's result, as `--json` prints it.
type Answer struct {
	Pass       int      `json:"pass"`
	Quantities []Figure `json:"quantities"`
	Converged  bool     `json:"converged"`
	Report     string   `json:"report,omitempty"` // from the root, once the answer is accepted
}

// Figure is a quantity with its value.
type Figure struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

// String gives the value with its unit.
func (f Figure) String() string { return strings.TrimSpace(text.Number(f.Value) + " " + f.Unit) }

// AnswerOf returns the answer at which a run stands, or nil if it has none or is no spiral.
// A person may edit the tolerances at any gate, so the answer is held against the scope in the run's tree.
func AnswerOf(ctx context.Context, ws *workspace.Workspace, records *store.Store, run store.Run) *Answer {
	var s Spiral
	if run.Workflow != s.Name() || engine.Load(ctx, records, run.ID, &s) != nil {
		return nil
	}
	trees, _ := engine.TreesOf(ctx, records, run.ID) // It was read a moment ago.
	data, err := ws.ReadText(ctx, trees.Latest, s.path(scopeFile))
	if err != nil {
		return s.Answer
	}
	// A scope may leave its command to the configuration, and nothing is run here.
	if s.scope, err = parseScope(scopeFile, data, Commands{Run: "true"}); err == nil {
		s.rejudgeAnswer()
	}
	return s.Answer
}

// rejudgeAnswer holds the last validated pass against the scope as it is now.
func (s *Spiral) rejudgeAnswer() {
	if s.Answer == nil || s.Answer.Pass < 1 || s.Answer.Pass > len(s.Passes) {
		return
	}
	then := Spiral{Passes: s.Passes[:s.Answer.Pass], scope: s.scope}
	s.Answer = then.answer(s.Answer.Report)
}

// answer sums up the current pass.
func (s *Spiral) answer(report string) *Answer {
	a := &Answer{Pass: s.pass().Number, Quantities: []Figure{}, Converged: len(s.objections()) == 0, Report: report}
	for _, q := range s.scope.Quantities {
		if value, has := s.pass().Values[q.Name]; has {
			a.Quantities = append(a.Quantities, Figure{q.Name, value, q.Unit})
		}
	}
	return a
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
			objections = append(objections, fmt.Sprintf("%s is outside its bounds, %s to %s", q.Name, text.Number(q.Min), text.Number(q.Max)))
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
