// Package build is the unattended workflow: pear plan writes a task list, and
// pear build works through one.
//
//	start ─▶ tasks ─▶ (review ─▶ tasks) ─▶ finish ─▶ done, or failed
//
// The loop over the tasks, in loop.go, serves the other workflows too.
package build

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/plan"
	"pear/internal/referee"
	"pear/internal/text"
)

// Build is the state of pear build.
type Build struct {
	File         File `json:"file"`
	Loop         Loop `json:"loop"`
	AllowFailing bool `json:"allow_failing,omitempty"`
	Review       bool `json:"review,omitempty"`

	Phase    engine.Phase `json:"phase,omitempty"`
	Reviewed bool         `json:"reviewed,omitempty"`
	Followup []plan.Task  `json:"followup,omitempty"` // what the reviewer found
	Failure  string       `json:"failure,omitempty"`

	work Work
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
	if b.work, err = b.File.Work(r); err != nil {
		return false, err
	}
	b.work = b.Loop.With(b.work, b.Followup...)
	done, err = engine.Phases{
		engine.Begin: b.start,
		tasks:        b.tasks,
		review:       b.review,
		finish:       b.finish,
		failed:       b.fail,
	}.Advance(ctx, r, &b.Phase)
	if err != nil && fault.KindOf(err) == fault.NotDone {
		err = errors.Join(err, b.File.noteProgress(ctx, r, "Stopped: "+err.Error()))
	}
	return done, err
}

// Retry gives what was blocked or skipped a fresh start.
func (b *Build) Retry() {
	b.Loop.Retry()
	if b.Phase != engine.Begin {
		b.Phase, b.Failure = tasks, ""
	}
}

func (b *Build) start(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if b.Review {
		return tasks, b.Loop.Prepare(ctx, r, engine.Reviewer)
	}
	return tasks, b.Loop.Prepare(ctx, r)
}

func (b *Build) tasks(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	ended, err := b.Loop.Advance(ctx, r, b.work)
	switch {
	case err != nil || !ended:
		return tasks, err
	case b.Review && !b.Reviewed && b.Loop.Shortfall(b.work) == "":
		return review, nil
	}
	return finish, nil
}

func (b *Build) finish(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	r.Heading("Judging the whole run")
	b.Failure = b.Loop.Shortfall(b.work)
	final, err := r.JudgeAll(ctx, referee.Claim{AllowFailing: b.AllowFailing || b.Failure != ""})
	if err != nil {
		return "", err
	}
	if b.Failure == "" && final.Verdict == referee.Rejected {
		b.Failure = "every task is ticked, but the work as a whole is rejected: " + engine.Gist(engine.Describe(final.Findings))
	}
	var rows [][]string
	var unproven []string
	for _, task := range b.Loop.Report(b.work.Tasks) {
		if rows = append(rows, []string{task.ID, task.Title, task.Status}); task.Status == string(referee.Unproven) {
			unproven = append(unproven, task.Title)
		}
	}
	if len(unproven) > 0 {
		r.Warn("Done but unproven, since no test shows them:\n- %s", strings.Join(unproven, "\n- "))
	}
	own := text.TableSection("Tasks", []string{"Task", "Title", "Outcome"}, rows)
	if b.Failure != "" {
		own = "\n**The plan is not done:** " + text.Inline(b.Failure) + "\n" + own
	}
	evidence, err := r.Evidence(ctx, b.File.Title(), final, own)
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(b.File.Path), engine.EvidenceFile)
	r.Say("Evidence: %s", r.Display(path))
	if b.Failure != "" {
		return failed, r.Write(ctx, path, evidence)
	}
	if err := b.File.noteProgress(ctx, r, "Done"); err != nil {
		return "", err
	}
	return engine.Done, r.CommitDocuments(ctx, "Record the test evidence for "+b.File.Title(), map[string][]byte{path: evidence})
}

func (b *Build) fail(_ context.Context, r *engine.Run) (engine.Phase, error) {
	hint := "`pear log %s` shows every attempt. Running the same command again goes on from here"
	if b.Loop.Shortfall(b.work) == "" && !b.AllowFailing {
		hint += "; --allow-failing tolerates what failed before the run"
	}
	return "", fault.New(fault.NotDone, "%s", b.Failure).Hint(hint+".", r.ID)
}

// Tasks reports on every task, the reviewer's too, by the plan as it is now.
func (b *Build) Tasks() ([]TaskReport, error) {
	p, err := b.File.Read()
	if err != nil {
		return []TaskReport{}, err
	}
	return b.Loop.Report(b.Loop.With(Work{Tasks: p.Tasks}, b.Followup...).Tasks), nil
}
