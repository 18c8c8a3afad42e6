// Package build is the unattended workflow: pear plan writes a task list, and
// pear build works through one.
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
	"strings"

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
func (*Build) Name() string { return "build" }

// Advance implements engine.Workflow.
func (b *Build) Advance(ctx context.Context, r *engine.Run) (done bool, err error) {
	if b.list, err = b.File.List(ctx, r); err != nil {
		return false, err
	}
	b.list.Strict = !b.AllowFailing
	b.list = b.Queue.With(b.list, b.Followup...)
	done, err = engine.Phases{
		engine.Begin: engine.Do(b.start).Then(tasks),
		tasks:        engine.Do(b.tasks).Then(review, finish),
		review:       engine.Do(b.review).Then(tasks),
		finish:       engine.Do(b.finish).Then(engine.Done, tasks, failed),
		failed:       engine.Do(b.fail),
	}.Advance(ctx, r, &b.Phase)
	if err != nil && fault.KindOf(err) == fault.NotDone {
		err = errors.Join(err, b.File.NoteProgress(ctx, r, "Stopped: "+err.Error()))
	}
	return done, err
}

// Retry gives what was blocked or skipped a fresh start.
func (b *Build) Retry() {
	b.Queue.Retry()
	if b.Phase != engine.Begin {
		b.Phase, b.Failure = tasks, ""
	}
}

func (b *Build) start(ctx context.Context, r *engine.Run) (engine.Phase, error) {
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
	var rows [][]string
	var unproven []string
	reports := b.Queue.Report(b.list.Tasks)
	for _, task := range reports {
		rows = append(rows, []string{task.ID, task.Title, task.Status})
		if task.Status == string(referee.Unproven) {
			unproven = append(unproven, task.Title+task.Gaps())
		}
	}
	if len(unproven) > 0 {
		r.Warn("Done but unproven, since no test shows them:\n- %s", strings.Join(unproven, "\n- "))
	}
	own := text.TableSection("Tasks", []string{"Task", "Title", "Outcome"}, rows) + task.CriteriaTable(reports)
	if b.Failure != "" {
		own = "\n**The plan is not done:** " + text.Inline(b.Failure) + "\n" + own
	}
	evidence, err := r.Referee.Evidence(ctx, b.File.Title(), final, own)
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(b.File.Path), report.EvidenceFile)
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

// Tasks reports on every task, the reviewer's too, by the plan as the run last had it.
func (b *Build) Tasks() ([]task.Report, error) {
	p, err := b.File.Latest()
	if err != nil {
		return []task.Report{}, err
	}
	return b.Queue.Report(b.Queue.With(task.List{Tasks: p.Tasks}, b.Followup...).Tasks), nil
}

// review turns what the reviewer finds into tasks, which are proved like the rest.
func (b *Build) review(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	findings, err := task.Review(ctx, r, prompt.Section{Title: "The plan", Body: text.Decode(b.File.Bytes()), Rank: prompt.Important})
	if err != nil {
		return "", err
	}
	for i, finding := range findings {
		b.Followup = append(b.Followup, plan.Task{ID: fmt.Sprintf("review-%d", i+1), Title: text.Line(finding.Title, 200), Text: finding.Description, DependsOn: []string{}})
	}
	b.Reviewed = true
	return tasks, nil
}
