package store

import (
	"context"
	"strings"

	"pear/internal/fault"
)

// Checkpoint is all that a run needs to go on, as two JSON documents.
type Checkpoint struct {
	State  string // the workflow's
	Engine string // the engine's, in the column named marks
}

// Save stores the end of a phase, which spends the answers that it was given.
// A savepoint, if named, keeps a copy to go back to.
func (s *Store) Save(ctx context.Context, run string, c Checkpoint, savepoint string) error {
	return s.write(ctx, func(exec execFunc) {
		c.save(exec, run)
		if savepoint != "" {
			exec("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?)", run, savepoint, c.State, c.Engine, now())
		}
	})
}

func (c Checkpoint) save(exec execFunc, run string) {
	exec("UPDATE checkpoints SET state = ?, marks = ? WHERE run = ? AND name = ''", c.State, c.Engine, run)
	exec("DELETE FROM gates WHERE run = ? AND spent = 0 AND answered = 0", run)
	exec("UPDATE gates SET spent = 1 WHERE run = ? AND spent = 0", run)
	exec("UPDATE runs SET updated = ? WHERE id = ?", now(), run)
}

// SaveWithinPhase stores the engine's half of the checkpoint within a phase, together
// with the step that changed it, if any.
func (s *Store) SaveWithinPhase(ctx context.Context, run, engine string, step *Step) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE checkpoints SET marks = ? WHERE run = ? AND name = ''", engine, run)
		if step != nil {
			step.insert(exec, run)
		}
	})
}

// Checkpoint returns a run's savepoint, or its latest checkpoint for an empty name.
func (s *Store) Checkpoint(ctx context.Context, run, name string) (Checkpoint, error) {
	found, err := query(ctx, s, func(c *Checkpoint) []any { return []any{&c.State, &c.Engine} },
		"SELECT state, marks FROM checkpoints WHERE run = ? AND name = ?", run, name)
	if err != nil || len(found) > 0 {
		return append(found, Checkpoint{})[0], err
	}
	names, err := query(ctx, s, func(name *string) []any { return []any{name} },
		"SELECT name FROM checkpoints WHERE run = ? AND name != '' ORDER BY rowid", run)
	if err != nil {
		return Checkpoint{}, err
	}
	return Checkpoint{}, fault.New(fault.Input, "run %s never reached %s", run, name).Hint("It can go back to: %s.", strings.Join(append([]string{"its start"}, names...), ", "))
}
