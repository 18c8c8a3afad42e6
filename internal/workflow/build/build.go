// Package build is the unattended workflow: pear plan writes a task list, and
// pear build works through one. pear do is a build of one task, with no file.
//
//	start ─▶ tasks ─▶ (review ─▶ tasks) ─▶ finish ─▶ done, or failed
//	           ▲                            │ one more task, for what it finds
//	           ╰────────────────────────────╯
//
// The queue that works through the tasks is task.Queue.
package build

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/task"
	"pear/internal/text"
)

// Build is the state of pear build.
type Build struct {
	File         task.PlanFile `json:"file"`
	Job          *plan.Task    `json:"job,omitempty"` // of pear do, which has no file
	Queue        task.Queue    `json:"loop"`
	AllowFailing bool          `json:"allow_failing,omitempty"`
	Review       bool          `json:"review,omitempty"`

	Phase    engine.Phase `json:"phase,omitempty"`
	Reviewed bool         `json:"reviewed,omitempty"`
	Followup []plan.Task  `json:"followup,omitempty"` // what the reviewer found
	Failure  string       `json:"failure,omitempty"`

	list task.List
}

const (
	tasks  engine.Phase = "tasks"
	review engine.Phase = "review"
	finish engine.Phase = "finish"
	failed engine.Phase = "failed"
)

// Name implements engine.Workflow.
func (b *Build) Name() string {
	if b.Job != nil {
		return "do"
	}
	return "build"
}

// Advance implements engine.Workflow.
func (b *Build) Advance(ctx context.Context, r *engine.Run) (done bool, err error) {
	if b.Job != nil {
		b.list = task.List{Brief: func(t plan.Task) task.Brief { return task.Brief{Sections: []prompt.Section{task.Section(t)}} }}
	} else if b.list, err = b.File.List(ctx, r); err != nil {
		return false, err
	}
	b.list.Strict = !b.AllowFailing
	b.list = b.withOwnTasks(b.list)
	done, err = engine.Phases{
		engine.Begin: engine.Do(b.start).Then(tasks),
		tasks:        engine.Do(b.tasks).Then(review, finish),
		review:       engine.Do(b.review).Then(tasks),
		finish:       engine.Do(b.finish).Then(engine.Done, tasks, failed),
		failed:       engine.Do(b.fail),
	}.Advance(ctx, r, &b.Phase)
	if err != nil && fault.KindOf(err) == fault.NotDone && b.Job == nil {
		err = errors.Join(err, b.File.NoteProgress(ctx, r, "Stopped: "+err.Error()))
	}
	return done, err
}

// withOwnTasks adds the tasks that no file lists.
func (b *Build) withOwnTasks(list task.List) task.List {
	if b.Job != nil {
		return b.Queue.With(list, append([]plan.Task{*b.Job}, b.Followup...)...)
	}
	return b.Queue.With(list, b.Followup...)
}

// Retry gives what was blocked or skipped a fresh start.
func (b *Build) Retry() {
	b.Queue.Retry()
	if b.Phase != engine.Begin {
		b.Phase, b.Failure = tasks, ""
	}
}

func (b *Build) start(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if doubts := b.File.Doubts(); doubts != "" {
		r.Warn("%s", doubts)
	}
	if least, limit := b.Queue.LeastSteps(b.list), r.Config.Limits.MaxIterations; limit > 0 && least > limit {
		r.Warn("The open tasks need at least %d steps, and the run stops after %d. Raise that with --max-iterations, or run it again when it stops.", least, limit)
	}
	if b.Review {
		return tasks, b.Queue.Prepare(ctx, r, step.Reviewer)
	}
	return tasks, b.Queue.Prepare(ctx, r)
}

func (b *Build) tasks(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	ended, err := b.Queue.Advance(ctx, r, b.list)
	switch {
	case err != nil || !ended:
		return tasks, err
	case b.Review && !b.Reviewed && b.Queue.Shortfall(b.list) == "":
		return review, nil
	}
	return finish, nil
}

func (b *Build) finish(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	r.Heading("Judging the whole run")
	b.Failure = b.Queue.Shortfall(b.list)
	final, more, err := b.Queue.JudgeAll(ctx, r, b.list)
	if err != nil {
		return "", err
	}
	r.Referee.Announce(engine.WholeRun, final)
	if more {
		return tasks, nil
	}
	if b.Failure == "" && final.Verdict == referee.Rejected {
		b.Failure = "every task is ticked, but the work as a whole is rejected: " + report.Gist(report.Describe(final.Findings))
	}
	switch {
	case b.Job == nil:
		return b.record(ctx, r, final)
	case b.Failure != "":
		return failed, nil
	}
	return engine.Done, nil
}

// record writes the evidence beside the plan.
func (b *Build) record(ctx context.Context, r *engine.Run, final referee.Judgement) (engine.Phase, error) {
	var rows [][]string
	reports := b.Queue.Report(b.list.Tasks)
	for _, task := range reports {
		rows = append(rows, []string{task.ID, task.Title, task.Status})
	}
	own := text.TableSection("Tasks", []string{"Task", "Title", "Outcome"}, rows) + task.CriteriaTable(reports)
	if b.Failure != "" {
		own = "\n**The plan is not done:** " + text.Inline(b.Failure) + "\n" + own
	}
	evidence, err := r.Referee.Evidence(ctx, b.File.Title(), final, own)
	if err != nil {
		return "", err
	}
	path := r.Referee.EvidencePath(ctx, filepath.Dir(b.File.Path))
	r.Say("Evidence: %s", r.Workspace.Display(path))
	if b.Failure != "" {
		return failed, r.Work.Write(ctx, engine.Documents{path: evidence})
	}
	if err := b.File.NoteProgress(ctx, r, "Done"); err != nil {
		return "", err
	}
	return engine.Done, task.LandDocuments(ctx, r, "Record the test evidence for "+b.File.Title(), engine.Documents{path: evidence})
}

func (b *Build) fail(_ context.Context, r *engine.Run) (engine.Phase, error) {
	hint := "`pear log %s` shows every attempt. Running the same command again goes on from here"
	if b.Queue.Shortfall(b.list) == "" && !b.AllowFailing {
		hint += "; --allow-failing tolerates what failed before the run"
	}
	return "", fault.New(fault.NotDone, "%s", b.Failure).Hint(hint+".", r.ID)
}

// Tasks reports on every task, the reviewer's too, by the plan as the run last had it. A plan that is gone has none.
func (b *Build) Tasks() []task.Report {
	var list task.List
	if b.Job == nil {
		p, err := b.File.Latest()
		if err != nil {
			return []task.Report{}
		}
		list.Tasks = p.Tasks
	}
	return b.Queue.Report(b.withOwnTasks(list).Tasks)
}

// review turns what the reviewer finds into tasks, which are proved like the rest.
func (b *Build) review(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	asked := prompt.Section{Title: "The plan", Body: b.File.Text(), Rank: prompt.Important}
	if b.Job != nil {
		asked = task.Section(*b.Job)
	}
	findings, err := task.Review(ctx, r, asked)
	if err != nil {
		return "", err
	}
	for i, finding := range findings {
		b.Followup = append(b.Followup, plan.Task{ID: fmt.Sprintf("review-%d", i+1), Title: text.Line(finding.Title, 200), Text: finding.Description, DependsOn: []string{}}.WithOneCriterion())
	}
	b.Reviewed = true
	return tasks, nil
}
