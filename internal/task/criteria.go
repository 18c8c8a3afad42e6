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
	Tests  []string `json:"tests,omitempty"`
	Reason string   `json:"reason,omitempty"` // why no test can show it
}

// tiesIn reads what a reply says of the criteria.
func tiesIn(reply engine.Reply, criteria []plan.Criterion) map[string]Tie {
	ties := map[string]Tie{}
	for _, word := range []string{step.Covers, step.Untestable} {
		for _, line := range reply.Lines(word) {
			if len(line.Numbers) == 0 && word == step.Covers && len(criteria) == 1 {
				line.Numbers = []int{1}
			}
			for _, n := range slices.DeleteFunc(line.Numbers, func(n int) bool { return n < 1 || n > len(criteria) }) {
				tie := ties[criteria[n-1].Text]
				if word == step.Covers {
					tie.Tests = append(tie.Tests, line.Text)
				} else {
					tie.Reason = cmp.Or(line.Text, "no reason given")
				}
				ties[criteria[n-1].Text] = tie
			}
		}
	}
	return ties
}

// hear takes in the author's word. What it does not speak of again stands.
func (t *Task) hear(reply engine.Reply, b Brief) {
	if t.Ties == nil {
		t.Ties = map[string]Tie{}
	}
	maps.Copy(t.Ties, tiesIn(reply, b.Criteria))
}

// claimed puts the author's word as the referee takes it. There is none if the author named no criterion.
func (t *Task) claimed(b Brief) (criteria []referee.Criterion) {
	if !slices.ContainsFunc(b.Criteria, func(c plan.Criterion) bool { _, tied := t.Ties[c.Text]; return tied }) {
		return nil
	}
	for _, c := range b.Criteria {
		criteria = append(criteria, referee.Criterion{Text: c.Text, Optional: c.Optional, Tests: t.Ties[c.Text].Tests, Reason: t.Ties[c.Text].Reason})
	}
	return criteria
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
	if len(ties) == 0 || slices.ContainsFunc(b.Criteria, func(c plan.Criterion) bool { return ties[c.Text].Reason == "" && !c.Optional }) {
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
		t.Criteria = append(t.Criteria, referee.Criterion{Text: c.Text, Status: referee.CriterionUnproven, Tests: []string{}, Reason: cmp.Or(ties[c.Text].Reason, reason)})
	}
}

// forgetTests drops all that the task knows of its author's work.
func (t *Task) forgetTests() {
	t.Targets, t.Unlocked, t.HeldOut, t.Ties, t.Criteria, t.SentBack, t.RedOn = nil, nil, nil, nil, nil, "", ""
	t.Passing, t.Unjudged, t.Proposal.Waiting = nil, nil, nil
}

// criteriaOf says where each of a task's criteria stands, given what the referee found of them.
func criteriaOf(task plan.Task, found []referee.Criterion) (criteria []referee.Criterion) {
	for _, demand := range task.Demands() {
		c := referee.Criterion{Text: demand.Text, Status: referee.CriterionUnproven, Tests: []string{}, Reason: "tied to no test"}
		if i := slices.IndexFunc(found, func(f referee.Criterion) bool { return f.Text == c.Text }); i >= 0 {
			c = found[i]
		}
		if !task.Done {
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
