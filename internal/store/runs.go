package store

import (
	"context"
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"time"

	"pear/internal/fault"
)

// Status is where a run stands.
type Status string

// The statuses of a run.
const (
	Running     Status = "running"
	Waiting     Status = "waiting"
	Interrupted Status = "interrupted"
	Failed      Status = "failed"
	Done        Status = "done"
)

// Run is one use of a workflow.
type Run struct {
	ID       string    `json:"run"`
	Workflow string    `json:"workflow"`
	Title    string    `json:"title"`
	Subject  string    `json:"-"` // what it works on, such as a plan's path, for finding it again
	Root     string    `json:"root"`
	Status   Status    `json:"status"`
	Error    string    `json:"error,omitempty"`
	Hint     string    `json:"hint,omitempty"` // what to do about the error
	Undone   bool      `json:"undone,omitempty"`
	Created  time.Time `json:"created"`
	Updated  time.Time `json:"updated"`
}

// Resumable reports whether the run has anything left to do.
func (r Run) Resumable() bool { return r.Status != Done && !r.Undone }

// NewID returns an id that no run has.
func (s *Store) NewID(ctx context.Context) (string, error) {
	for {
		id := strings.ToLower(rand.Text()[:4])
		if taken, err := s.runs(ctx, "WHERE id = ?", id); err != nil || len(taken) == 0 {
			return id, err
		}
	}
}

// Create stores a new run with its first checkpoint.
func (s *Store) Create(ctx context.Context, r Run, c Checkpoint) error {
	return s.write(ctx, func(exec execFunc) {
		exec("INSERT INTO runs (id, workflow, title, subject, root, status, created, updated) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			r.ID, r.Workflow, r.Title, r.Subject, r.Root, string(Running), now(), now())
		exec("INSERT INTO checkpoints (run, name, state, marks) VALUES (?, '', ?, ?)", r.ID, c.State, c.Engine)
	})
}

// Reopen marks a run as running again, from a checkpoint within its current phase.
func (s *Store) Reopen(ctx context.Context, id string, c Checkpoint) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE runs SET status = ?, error = '', hint = '', updated = ? WHERE id = ?", string(Running), now(), id)
		exec("UPDATE checkpoints SET state = ?, marks = ? WHERE run = ? AND name = ''", c.State, c.Engine, id)
	})
}

// Update stores a run's title, status, error, hint and whether it was undone.
func (s *Store) Update(ctx context.Context, r Run) error {
	return s.write(ctx, r.update)
}

func (r Run) update(exec execFunc) {
	exec("UPDATE runs SET title = ?, status = ?, error = ?, hint = ?, undone = ?, updated = ? WHERE id = ?", r.Title, string(r.Status), r.Error, r.Hint, r.Undone, now(), r.ID)
}

// Delete forgets a run and its log.
func (s *Store) Delete(ctx context.Context, id string) error {
	if err := os.RemoveAll(s.logDir(id)); err != nil {
		return err
	}
	return s.write(ctx, func(exec execFunc) { exec("DELETE FROM runs WHERE id = ?", id) })
}

// Runs lists every run, newest first.
func (s *Store) Runs(ctx context.Context) ([]Run, error) { return s.runs(ctx, "ORDER BY seq DESC") }

// Run finds a run by its id. The error for an unknown one lists those that exist.
func (s *Store) Run(ctx context.Context, id string) (Run, error) {
	if found, err := s.runs(ctx, "WHERE id = ?", id); err != nil || len(found) > 0 {
		return append(found, Run{})[0], err
	}
	recent, err := s.runs(ctx, "ORDER BY seq DESC LIMIT 10")
	if err != nil {
		return Run{}, err
	}
	hint := "This repository has no runs yet."
	if len(recent) > 0 {
		hint = "The latest runs are:"
	}
	for _, r := range recent {
		hint += "\n  " + strings.Join([]string{r.ID, r.Workflow, string(r.Status), r.Title}, "  ")
	}
	return Run{}, fault.New(fault.Input, "there is no run %q", id).Hint("%s", hint)
}

// Latest returns the newest run that matches, and whether there is one.
func (s *Store) Latest(ctx context.Context, matches func(Run) bool) (Run, bool, error) {
	runs, err := s.Runs(ctx)
	if i := slices.IndexFunc(runs, matches); i >= 0 {
		return runs[i], true, nil
	}
	return Run{}, false, err
}

func (s *Store) runs(ctx context.Context, clause string, args ...any) ([]Run, error) {
	runs, err := query(ctx, s, func(r *Run) []any {
		return []any{&r.ID, &r.Workflow, &r.Title, &r.Subject, &r.Root, &r.Status, &r.Error, &r.Hint, &r.Undone, instant{&r.Created}, instant{&r.Updated}}
	}, "SELECT id, workflow, title, subject, root, status, error, hint, undone, created, updated FROM runs "+clause, args...)
	for i, r := range runs {
		if r.Status == Running && !s.Live(r) {
			runs[i].Status = Interrupted // It was killed before it could say so.
		}
	}
	return runs, err
}
