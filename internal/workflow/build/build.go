// Package build is the unattended workflow: pear plan writes a task list, and
// pear build works through one. pear do is a build of one task, with no file.
//
//	start ─▶ tasks ─▶ finish ─▶ done, or failed
//	           ▲        │ one more task, for what the whole run's judgement or its review finds
//	           ╰────────╯
//
// The queue that works through the tasks is task.Queue.
package build

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/task"
	"pear/internal/text"
)

// Build is the state of pear build.
type Build struct {
	File         task.PlanFile `json:"file"`
	Job          *plan.Task    `json:"job,omitempty"`    // of pear do, which has no file
	Earlier      task.Earlier  `json:"earlier,omitzero"` // the work that the job follows up
	Queue        task.Queue    `json:"loop"`
	AllowFailing bool          `json:"allow_failing,omitempty"`

	Phase   engine.Phase `json:"phase,omitempty"`
	Failure string       `json:"failure,omitempty"`
	// Followup holds the tasks that a review gave a run of format version 2.
	Followup []plan.Task `json:"followup,omitempty"`

	list task.List
}

const (
	tasks  engine.Phase = "tasks"
	review engine.Phase = "review" // where a run of format version 2 may have stopped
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
		b.list = task.List{OneJob: true, Brief: func(t plan.Task) task.Brief { return task.Brief{Sections: []prompt.Section{task.Section(t)}} }}
	} else if b.list, err = b.File.List(ctx, r); err != nil {
		return false, err
	}
	b.list.Strict, b.list.Earlier = !b.AllowFailing, b.Earlier
	b.list = b.withOwnTasks(b.list)
	done, err = engine.Phases{
		engine.Begin: engine.Do(b.start).Then(tasks),
		tasks:        engine.Do(b.tasks).Then(finish),
		review:       engine.Do(b.tasks).Then(tasks, finish),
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
		r.WarnInPassing("The open tasks need at least %d steps, and the run stops after %d. Raise that with --max-iterations, or run it again when it stops.", least, limit)
	}
	return tasks, b.Queue.Prepare(ctx, r)
}

func (b *Build) tasks(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	ended, err := b.Queue.Advance(ctx, r, b.list)
	if err != nil || !ended {
		return tasks, err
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
	if b.Job == nil && final.Verdict != referee.Rejected {
		more, err = b.Queue.ReviewAll(ctx, r, b.subject(r))
	}
	if more || err != nil {
		return tasks, err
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
	own := text.TableSection("Tasks", []string{"Task", "Title", "Outcome"}, rows) + task.CriteriaTable(reports) + b.Review().ReviewSection(50)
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

// Tasks reports on every task, Pear's own too, by the plan as the run last had it. A plan that is gone has none.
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

// Review implements engine.Reviewed.
func (b *Build) Review() report.Review { return b.Queue.Reviewed() }

// subject describes the plan's tasks that this run did, for their review.
func (b *Build) subject(r *engine.Run) task.Subject {
	done := slices.DeleteFunc(slices.Clone(b.list.Tasks), func(t plan.Task) bool { return !b.Queue.Landed(t.ID) })
	return b.Queue.Subject(r, prompt.Section{Title: "The plan", Body: b.File.Text(), Rank: prompt.Important}, done)
}
