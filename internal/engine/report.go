package engine

import (
	"context"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/text"
)

// Lister is a workflow that has a list of tasks.
type Lister interface{ Tasks() []report.Task }

// Report reads a run's report from the store.
func Report(ctx context.Context, s *store.Store, run store.Run) (r report.Report, err error) {
	state, err := load(ctx, s, run.ID, "", nil)
	if err != nil {
		return r, err
	}
	r = report.Report{Outcome: state.Outcome, Branch: strings.TrimPrefix(state.Branch, "refs/heads/"), Start: state.Start, Commit: state.Head, Issue: state.Options.Issue, WantsPull: state.Options.PullRequest}
	r.Lacking = state.Lacking
	if r.Summary, err = report.Summarize(ctx, s, run); err != nil {
		return r, err
	}
	steps, err := s.StandingSteps(ctx, run.ID)
	if err != nil {
		return r, err
	}
	gates, err := s.Gates(ctx, run.ID)
	if r.Tasks == nil || s.Live(run) && run.Status == store.Running {
		r.Tasks = tasksOf(steps, len(r.Lacking) > 0)
	}
	steps = slices.DeleteFunc(steps, func(step store.Step) bool { return step.Role == store.Reviewer }) // Its words count for nothing.
	addSteps(r.Tasks, steps)
	for _, place := range r.Unreached {
		r.LookAt = append(r.LookAt, report.Item{Kind: "untested code", Text: place})
	}
	r.Pictures = picturesOf(steps)
	r.Complete(concernsOf(steps, gates), remarksOf(steps))
	return r, err
}

// tasksOf stands in for a list of tasks, with the last verdict on each piece of work.
// That verdict was on the run's tree, so it does not stand if the commit lacks files.
func tasksOf(steps []store.Step, lacking bool) []report.Task {
	tasks := []report.Task{}
	for _, step := range steps {
		if step.Ruling == nil || step.Task == "" {
			continue
		}
		verdict := referee.Verdict(step.Ruling.Verdict)
		if lacking && verdict == referee.Verified {
			verdict = referee.Unproven
		}
		tasks = append(slices.DeleteFunc(tasks, func(t report.Task) bool { return t.Title == step.Task }), report.Task{
			Title: step.Task, Status: string(verdict), Done: verdict == referee.Verified || verdict == referee.Unproven, DependsOn: []string{}, Criteria: []referee.Criterion{},
		})
	}
	return tasks
}

// addSteps gives each task that is done its last agent's summary and, if its criteria name none, the tests that turned green.
func addSteps(tasks []report.Task, steps []store.Step) {
	turned, said := map[string][]string{}, map[string]string{}
	for _, step := range steps {
		if first, _, _ := strings.Cut(step.Notes, "\n\n"); len(linesForPear(first)) == 0 && !strings.HasPrefix(first, "{") {
			said[step.Task] = text.Line(first, 500)
		}
		if step.Ruling != nil && step.Ruling.Verdict == string(referee.Verified) {
			turned[step.Task] = append(turned[step.Task], step.Ruling.Turned...)
		}
	}
	for i, task := range tasks {
		if task.Done {
			tasks[i].Said = said[task.Title]
		}
		if task.Status == string(referee.Verified) && !slices.ContainsFunc(task.Criteria, func(c referee.Criterion) bool { return len(c.Tests) > 0 }) {
			tasks[i].Proof = turned[task.Title]
		}
	}
}

// concernsOf finds the agents' questions that no gate put, and the tests that changed with a person's leave.
func concernsOf(steps []store.Step, gates []store.Gate) (concerns []report.Concern) {
	for _, step := range steps {
		add := func(kind, words string) {
			if c := (report.Concern{Kind: kind, Task: step.Task, Text: words}); !slices.Contains(concerns, c) {
				concerns = append(concerns, c)
			}
		}
		reply := Reply{Text: step.Notes}
		if asked, ok := reply.Signal("QUESTION"); ok && !slices.ContainsFunc(gates, func(g store.Gate) bool { return strings.Contains(g.Question, asked) }) {
			add(report.Question, asked)
		}
		if step.Ruling != nil && step.Ruling.Verdict != string(referee.Rejected) {
			for _, change := range step.Ruling.Touched {
				if !strings.HasPrefix(change, string(referee.Kept)) && !strings.HasPrefix(change, string(referee.Rewritten)) {
					add(report.ChangedTest, change)
				}
			}
		}
	}
	for _, gate := range gates {
		if gate.Who == byYes && gate.Answer.Choice == "skip" && strings.HasPrefix(gate.Question, "(") { // The planner numbers its questions.
			concerns = append(concerns, report.Concern{Kind: report.Question, Text: gate.Question})
		}
	}
	return concerns
}

// remarksOf lists the agents' notes, and then what they chose where the request left something open.
func remarksOf(steps []store.Step) (remarks []report.Item) {
	for _, each := range []struct{ word, kind string }{{"NOTE", report.Note}, {"ASSUMED", report.Assumption}} {
		for _, step := range steps {
			for _, line := range (Reply{Text: step.Notes}).Lines(each.word) {
				remarks = append(remarks, report.Item{Kind: each.kind, Task: step.Task, Text: line.Text})
			}
		}
	}
	return remarks
}
