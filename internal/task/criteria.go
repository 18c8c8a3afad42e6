package task

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/referee"
	"pear/internal/step"
	"pear/internal/text"
)

// Tie is the test author's word on one criterion.
type Tie struct {
	Tests      []string `json:"tests,omitempty"`
	Keeps      []string `json:"keeps,omitempty"`      // tests that pass already, and must go on passing
	Reason     string   `json:"reason,omitempty"`     // why no test can show it
	Background bool     `json:"background,omitempty"` // it asks for nothing
}

// setsAside reports whether the author calls a criterion background, and may.
func (tie Tie) setsAside(c plan.Criterion) bool {
	return tie.Background && !c.Firm && len(tie.Tests)+len(tie.Keeps) == 0
}

// tiesIn reads what a reply says of the criteria.
func tiesIn(reply engine.Reply, criteria []plan.Criterion) map[string]Tie {
	ties := map[string]Tie{}
	for _, word := range []string{step.Covers, step.Keeps, step.Untestable, step.Context} {
		for _, line := range reply.Lines(word) {
			namesTest := word == step.Covers || word == step.Keeps
			if len(line.Numbers) == 0 && namesTest && len(criteria) == 1 {
				line.Numbers = []int{1}
			}
			for _, n := range line.Numbers {
				if 1 <= n && n <= len(criteria) {
					words := criteria[n-1].Text
					ties[words] = ties[words].with(word, line.Text)
				}
			}
		}
	}
	return ties
}

func (tie Tie) with(word, rest string) Tie {
	switch word {
	case step.Covers:
		tie.Tests = append(tie.Tests, rest)
	case step.Keeps:
		tie.Keeps = append(tie.Keeps, rest)
	case step.Untestable:
		tie.Reason = cmp.Or(rest, "no reason given")
	case step.Context:
		tie.Background = true
	}
	return tie
}

// hear takes in the author's word. What it does not speak of again stands.
func (t *Task) hear(reply engine.Reply, b Brief) {
	if t.Ties == nil {
		t.Ties = map[string]Tie{}
	}
	maps.Copy(t.Ties, tiesIn(reply, b.Criteria))
}

// untied reports whether the author has said nothing of the criteria, but perhaps that some are background.
func (t *Task) untied(b Brief) bool {
	return !slices.ContainsFunc(b.Criteria, func(c plan.Criterion) bool {
		tie := t.Ties[c.Text]
		return len(tie.Tests)+len(tie.Keeps) > 0 || tie.Reason != ""
	})
}

// demanded lists the criteria that need a test or a reason.
func demanded(b Brief) []plan.Criterion {
	return slices.DeleteFunc(slices.Clone(b.Criteria), func(c plan.Criterion) bool { return c.Optional })
}

// lacksTies reports whether a feature has several criteria, and nothing says which of them its tests show.
func (t *Task) lacksTies(b Brief) bool {
	return t.Kind == Feature && !b.Checkpoint && len(t.Passing) == 0 && len(demanded(b)) > 1 && t.untied(b)
}

// afterAuthor returns the phase that follows the author's step. An author that ties no test is reminded once, at no attempt's cost.
func (t *Task) afterAuthor(r *engine.Run, b Brief) engine.Phase {
	if t.Reminded || !t.lacksTies(b) {
		return green
	}
	r.Say("The test author tied no test to the task's criteria, and is asked to name a test for each criterion.")
	t.Reminded = true
	t.Findings = []string{"You did not say which test shows which criterion. Any tests that you wrote stand. Add those that are missing, and end with a line for each numbered criterion."}
	return red
}

// claimed puts the author's word as the referee takes it. There is none if the author named no criterion.
func (t *Task) claimed(b Brief) (criteria []referee.Criterion) {
	if t.untied(b) {
		return nil
	}
	for _, c := range b.Criteria {
		tie := t.Ties[c.Text]
		claimed := referee.Criterion{Text: c.Text, Optional: c.Optional, Tests: tie.Tests, Keeps: tie.Keeps, Reason: tie.Reason}
		if tie.setsAside(c) {
			claimed.Status = referee.CriterionBackground
		}
		criteria = append(criteria, claimed)
	}
	return criteria
}

// criteriaAfter says where the criteria stand once the code is accepted. If there is only one, the tests that show the work are its own.
func (t *Task) criteriaAfter(j referee.Judgement, b Brief) []referee.Criterion {
	if j.Criteria != nil {
		return j.Criteria
	}
	only := demanded(b)
	if len(only) != 1 || j.Verdict != referee.Verified {
		return t.Criteria
	}
	c := referee.Criterion{Text: only[0].Text, Status: referee.CriterionProven, Tests: []string{}}
	for _, test := range j.Report.Tests {
		if slices.Contains(j.Fixed, test.ID) {
			c.Tests = append(c.Tests, test.Name)
		}
	}
	return []referee.Criterion{c}
}

// targetsAfter returns the tests that must turn green, once the author's work is accepted.
// Where the tests of other tasks fail too, those are the task's targets so far, and its own criteria's tests.
func (t *Task) targetsAfter(j referee.Judgement, b Brief) []string {
	if t.Kind.testsOnly() || len(b.Tied) == 0 {
		return j.Red
	}
	targets := slices.Clone(t.Targets)
	for _, c := range b.Tied {
		if c.Optional {
			continue
		}
		for _, name := range c.Tests {
			for _, test := range j.Report.Named(name) {
				if slices.Contains(j.Red, test.ID) && !slices.Contains(targets, test.ID) {
					targets = append(targets, test.ID)
				}
			}
		}
	}
	return targets
}

// untestable reports whether the author says that no test can show the task, or any of its criteria.
func (t *Task) untestable(reply engine.Reply, b Brief) (reason string, ok bool) {
	if t.Kind.testsOnly() || len(t.Targets) > 0 && t.SentBack == "" || len(reply.Lines(step.Covers)) > 0 {
		return "", false
	}
	if reason, ok := reply.Signal(step.Untestable); ok {
		return reason, true
	}
	ties := tiesIn(reply, b.Criteria)
	unanswered := func(c plan.Criterion) bool {
		tie := ties[c.Text]
		return tie.Reason == "" && len(tie.Keeps) == 0 && !tie.setsAside(c)
	}
	excused := func(c plan.Criterion) bool { return ties[c.Text].Reason != "" }
	if !slices.ContainsFunc(b.Criteria, excused) || slices.ContainsFunc(demanded(b), unanswered) {
		return "", false
	}
	return strings.Join(slices.Compact(said(reply, step.Untestable)), "; "), true
}

// excuse records that no test shows the task's criteria, and why.
func (t *Task) excuse(reply engine.Reply, b Brief, reason string) {
	ties := tiesIn(reply, b.Criteria)
	t.Kind = kindOf(plan.Task{Untestable: true}, t.Kind.noAuthor())
	t.Ties, t.Criteria = nil, nil
	for _, c := range b.Criteria {
		found := referee.Criterion{Text: c.Text, Status: referee.CriterionUnproven, Tests: []string{}, Reason: cmp.Or(ties[c.Text].Reason, reason)}
		if ties[c.Text].setsAside(c) {
			found.Status, found.Reason = referee.CriterionBackground, ""
		}
		t.Criteria = append(t.Criteria, found)
	}
}

// forgetTests drops all that the task knows of its author's work.
func (t *Task) forgetTests() {
	t.Targets, t.Unlocked, t.HeldOut, t.Ties, t.Criteria, t.SentBack, t.RedOn = nil, nil, nil, nil, nil, "", ""
	t.Passing, t.Unjudged, t.Proposal.Waiting, t.HasReviewTests = nil, nil, nil, false
}

// criteriaOf says where each of a task's criteria stands, given what the referee found of them.
func criteriaOf(task plan.Task, found []referee.Criterion) (criteria []referee.Criterion) {
	for _, demand := range task.Demands() {
		c := referee.Criterion{Text: demand.Text, Status: referee.CriterionUnproven, Tests: []string{}, Reason: "tied to no test"}
		if i := slices.IndexFunc(found, func(f referee.Criterion) bool { return f.Text == c.Text }); i >= 0 {
			c = found[i]
		}
		if !task.Done && c.Status != referee.CriterionBackground {
			c.Status, c.Reason = referee.CriterionOpen, ""
		}
		criteria = append(criteria, c)
	}
	return criteria
}

// CriteriaTable writes up the criteria of some tasks.
func CriteriaTable(tasks []Report) string {
	var rows [][]string
	for _, task := range tasks {
		for _, c := range task.Criteria {
			rows = append(rows, []string{task.ID, c.Text, strings.TrimSuffix(string(c.Status)+": "+c.Reason, ": "), strings.Join(c.Tests, ", ")})
		}
	}
	return text.TableSection("Criteria", []string{"Task", "Criterion", "Status", "Tests"}, rows)
}

// opensWithBackground reports whether the task's title is a sentence that asks for nothing, and so says little of the work.
func (t *Task) opensWithBackground() bool {
	opening := strings.TrimSuffix(t.Title, "…")
	return slices.ContainsFunc(t.Criteria, func(c referee.Criterion) bool {
		return c.Status == referee.CriterionBackground && (strings.HasPrefix(c.Text, opening) || strings.HasPrefix(opening, c.Text))
	})
}
