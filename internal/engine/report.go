package engine

import (
	"cmp"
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
	r.OfDiff = state.Outcome.Notices
	r.Add(report.Notices{LookAt: state.Cautions})
	state.Warnings.addTo(&r)
	if run.Undone {
		r.Notices = report.Notices{}
	}
	r.Pictures = picturesOf(steps)
	r.Complete(slices.Concat(admissions(steps), questions(steps, gates), changedTests(steps)), remarksOf(steps))
	return r, err
}

// tasksOf stands in for a list of tasks, with the last verdict on each piece of work that came to an implementer. Stubs, tests
// and a workflow's other phases are not tasks. The verdict was on the run's tree, so it does not stand if the commit lacks files.
func tasksOf(steps []store.Step, lacking bool) []report.Task {
	tasks := []report.Task{}
	for _, step := range steps {
		if step.Ruling == nil || step.Task == "" || step.Role != store.Implementer {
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

// addSteps gives each task what all its attempts came to.
func addSteps(tasks []report.Task, steps []store.Step) {
	byTask := map[string][]store.Step{}
	for _, step := range steps {
		byTask[step.Task] = append(byTask[step.Task], step)
	}
	for i := range tasks {
		task := &tasks[i]
		if task.Done {
			task.Said = summaryOf(byTask[task.Title])
		}
		var turned []string
		for _, step := range byTask[task.Title] {
			switch ruling := step.Ruling; {
			case ruling == nil:
			case ruling.Verdict == string(referee.Rejected):
				task.Rejected = append(task.Rejected, report.Gist(ruling.Findings))
			case ruling.Verdict == string(referee.Verified):
				turned = append(turned, ruling.Turned...)
			case task.Status == string(referee.Unproven):
				task.Doubt = ruling.Reason
			}
		}
		if task.Status == string(referee.Verified) && !slices.ContainsFunc(task.Criteria, func(c referee.Criterion) bool { return len(c.Tests) > 0 }) {
			task.Proof = turned
		}
	}
}

// summaryOf joins what the implementer said in each attempt whose work was kept. A task that had none has its last agent's words.
func summaryOf(steps []store.Step) string {
	var said []report.Item
	var last string
	for i, step := range steps {
		words := opening(step.Notes)
		rolledBack := i+1 < len(steps) && step.After != step.Before && steps[i+1].Before == step.Before
		if words == "" || rolledBack {
			continue
		}
		last = words
		if step.Role == store.Implementer {
			said = append(said, report.Item{Text: words})
		}
	}
	var attempts []string
	for _, each := range report.Distinct(said) {
		attempts = append(attempts, each.Text)
	}
	return cmp.Or(strings.Join(attempts, " Then: "), last)
}

// opening returns an answer's first paragraph of prose.
func opening(answer string) string {
	if strings.HasPrefix(answer, "{") {
		return ""
	}
	first, _, _ := strings.Cut(answer, "\n\n")
	lines := slices.DeleteFunc(strings.Split(first, "\n"), func(line string) bool {
		_, forPear := readLine(strings.TrimSpace(line))
		return forPear
	})
	return text.Line(strings.Join(lines, " "), MaxNotes)
}

// admissions finds what agents said is missing, where no later attempt has followed.
func admissions(steps []store.Step) (concerns []report.Concern) {
	for i, step := range steps {
		followed := slices.ContainsFunc(steps[i+1:], func(later store.Step) bool {
			return later.Task == step.Task && later.Role == step.Role && later.Ruling != nil && (later.After != later.Before || later.Ruling.Verdict != string(referee.Rejected))
		})
		if followed {
			continue
		}
		for _, line := range (Reply{Text: step.Notes}).Lines("NOT DONE") {
			concerns = withConcern(concerns, report.Concern{Kind: report.NotDone, Task: step.Task, Text: cmp.Or(line.Text, "no reason given")})
		}
	}
	return concerns
}

func withConcern(concerns []report.Concern, c report.Concern) []report.Concern {
	if slices.Contains(concerns, c) {
		return concerns
	}
	return append(concerns, c)
}

// questions finds the agents' questions that no gate put, and the planner's that --yes skipped.
func questions(steps []store.Step, gates []store.Gate) (concerns []report.Concern) {
	for _, step := range steps {
		asked, ok := Reply{Text: step.Notes}.Signal("QUESTION")
		if ok && !slices.ContainsFunc(gates, func(g store.Gate) bool { return strings.Contains(g.Question, asked) }) {
			concerns = withConcern(concerns, report.Concern{Kind: report.Question, Task: step.Task, Text: asked})
		}
	}
	for _, gate := range gates {
		if gate.Who == byYes && gate.Answer.Choice == "skip" && strings.HasPrefix(gate.Question, "(") { // The planner numbers its questions.
			concerns = append(concerns, report.Concern{Kind: report.Question, Text: gate.Question})
		}
	}
	return concerns
}

// changedTests finds the tests that changed with a person's leave.
func changedTests(steps []store.Step) (concerns []report.Concern) {
	for _, step := range steps {
		if step.Ruling == nil || step.Ruling.Verdict == string(referee.Rejected) {
			continue
		}
		for _, change := range step.Ruling.Touched {
			if !strings.HasPrefix(change, string(referee.Kept)) && !strings.HasPrefix(change, string(referee.Rewritten)) {
				concerns = withConcern(concerns, report.Concern{Kind: report.ChangedTest, Task: step.Task, Text: change})
			}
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
