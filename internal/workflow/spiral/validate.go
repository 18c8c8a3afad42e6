package spiral

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/task"
	"pear/internal/testrun"
	"pear/internal/text"
)

// Audit is a model's opinion of a pass. It informs the person, and decides nothing.
type Audit struct {
	Checks         []AuditCheck `json:"checks" jsonschema:"of units, orders of magnitude, bounds and the scope's sanity checks"`
	Limits         []string     `json:"limits" jsonschema:"where the answer does not hold, and what it leaves out"`
	Recommendation string       `json:"recommendation" jsonschema:"accept, continue or redirect"`
	Reason         string       `json:"reason" jsonschema:"why, and what the next pass should do, in a sentence or two"`
}

// AuditCheck is one thing that the validator looked at.
type AuditCheck struct {
	Check   string `json:"check"`
	Holds   bool   `json:"holds"`
	Finding string `json:"finding"`
}

// validateAnswer is the validator's answer.
type validateAnswer struct {
	Audit
	Trace []link `json:"trace" jsonschema:"one for each acceptance criterion"`
}

// link is the validator's word on what meets a criterion.
type link struct {
	Criterion string   `json:"criterion" jsonschema:"its ID, such as C1"`
	Tests     []string `json:"tests" jsonschema:"the tests that show it, named exactly as listed"`
	Code      []string `json:"code" jsonschema:"the files that implement it, from the repository's root"`
}

func (a *validateAnswer) Validate() error {
	if len(a.Checks) == 0 || !slices.Contains([]string{"accept", "continue", "redirect"}, a.Recommendation) {
		return errors.New("the audit needs checks, and one of accept, continue and redirect as its recommendation")
	}
	return nil
}

// validate has the referee judge all the work so far, and a model audit the numbers.
func (s *Spiral) validate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	s.announce(r)
	tests, err := s.verify(ctx, r)
	if err != nil {
		return "", err
	}
	var names []string
	for _, test := range tests {
		names = append(names, fmt.Sprintf("%s (%s, %s, %s)", test.Name, s.kind(test), test.File, test.Status))
	}
	pass := s.pass()
	var answer validateAnswer
	if err := s.consult(ctx, r, validator, &answer,
		read(ctx, r, "The program's output", s.passFile(*pass, resultFile), prompt.Important),
		prompt.Section{Title: "What Pear measured", Body: s.answerTable() + "\n" + s.standing()},
		prompt.Section{Title: "The tests", Body: prompt.List(names), Rank: prompt.Important},
	); err != nil {
		return "", err
	}
	files, err := filesIn(ctx, r, ".")
	if err != nil {
		return "", err
	}
	pass.Audit, pass.Trace = answer.Audit, trace(s.scope.Criteria, answer.Trace, tests, files)
	if pass.Spent, err = r.Store.Totals(ctx, r.ID); err != nil {
		return "", err
	}
	s.Answer = s.answer("")
	r.Savepoint(Savepoint(pass.Number))
	return passGate, task.LandDocuments(ctx, r, fmt.Sprintf("Pass %d: validate the result", pass.Number), task.Documents(r, map[string]string{
		s.passFile(*pass, validationFile): s.overview() + text.Section("Audit", pass.Audit.table()) +
			text.Section("Limits", text.Bullets(pass.Audit.Limits)) + text.Section("Disputes", text.Bullets(pass.Disputes)),
	}))
}

// verify records the referee's view of the whole run, and returns every test.
func (s *Spiral) verify(ctx context.Context, r *engine.Run) ([]testrun.Test, error) {
	claim := referee.Claim{Failing: referee.Tolerating(s.AllowFailing)}
	claim.Doubt(s.Queue.Unproven(), "a task is unproven")
	if summary, _, _ := strings.Cut(s.pass().Shortfall, "\n"); summary != "" {
		claim.Faults = []referee.Finding{referee.Fault(summary, "")}
	}
	final, err := r.Referee.JudgeAll(ctx, claim)
	if err != nil {
		return nil, err
	}
	r.Referee.Announce(engine.WholeRun, final)
	measured, err := r.Referee.Measure(ctx, r.Work.Tree())
	pass := s.pass()
	pass.Rejected, pass.Tests = nil, map[string]Tally{domainTests: {}, unitTests: {}, integrationTests: {}}
	for _, finding := range report.Describe(final.Findings) {
		pass.Rejected = append(pass.Rejected, report.Gist([]string{finding}))
	}
	for _, test := range measured.Tests {
		pass.Tests[s.kind(test)][test.Status]++
	}
	return measured.Tests, err
}

// trace holds the validator's links to the tests that ran and the files that exist.
func trace(criteria []Criterion, links []link, tests []testrun.Test, files []string) (rows [][]string) {
	for _, criterion := range criteria {
		var shownBy, code []string
		for _, l := range links {
			if l.Criterion != criterion.ID {
				continue
			}
			for _, name := range l.Tests {
				shownBy = append(shownBy, name+" ("+outcome(name, tests)+")")
			}
			for _, file := range l.Code {
				if !slices.Contains(files, file) {
					file += " (no such file)"
				}
				code = append(code, file)
			}
		}
		rows = append(rows, []string{criterion.ID, criterion.Text, cmp.Or(strings.Join(shownBy, ", "), "untested"), cmp.Or(strings.Join(code, ", "), "none")})
	}
	return rows
}

// outcome is the worst result among the tests of a name.
func outcome(name string, tests []testrun.Test) string {
	named := testrun.Report{Tests: tests}.Named(name)
	for _, status := range []testrun.Status{testrun.Failed, testrun.Skipped, testrun.Passed} {
		if slices.ContainsFunc(named, func(test testrun.Test) bool { return test.Status == status }) {
			return string(status)
		}
	}
	return "no such test"
}

func (a Audit) table() string {
	var rows [][]string
	for _, check := range a.Checks {
		rows = append(rows, []string{check.Check, map[bool]string{true: "yes", false: "NO"}[check.Holds], check.Finding})
	}
	return text.Table([]string{"Check", "Holds", "Finding"}, rows)
}
