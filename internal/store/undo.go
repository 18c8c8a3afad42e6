package store

import "context"

// Undo is what the store must remember of an undone run.
type Undo struct {
	Run        Run
	Checkpoint Checkpoint
	Savepoint  string // to which the run went back, if it can go on
	Stories    UndoneStories
}

// UndoneStories sorts the completed stories of an active sprint by whether their work stays.
type UndoneStories struct {
	Sprint     int64
	Kept, Lost []Entry
}

// Undo records an undo in one transaction.
func (s *Store) Undo(ctx context.Context, u Undo) error {
	return s.write(ctx, func(exec execFunc) {
		u.Checkpoint.save(exec, u.Run.ID)
		u.Run.update(exec) // For a sprint, a trigger reopens every story.
		if u.Savepoint != "" {
			undoSince(exec, u.Run.ID, u.Savepoint)
		}
		for _, e := range u.Stories.Kept {
			exec("UPDATE sprint_stories SET outcome = ? WHERE sprint = ? AND story = ?", e.Ended, u.Stories.Sprint, e.ID)
			exec("UPDATE stories SET status = ? WHERE id = ?", string(Completed), e.ID)
		}
		for _, e := range u.Stories.Lost {
			noteRevision(exec, e.ID)
			exec("UPDATE sprint_stories SET outcome = '', completed_by = '' WHERE sprint = ? AND story = ?", u.Stories.Sprint, e.ID)
			exec("UPDATE stories SET status = ? WHERE id = ?", string(Pending), e.ID)
		}
	})
}

// undoSince marks the steps and gates that came after a savepoint as undone. A savepoint of format 3 has no time, and marks none.
func undoSince(exec execFunc, run, savepoint string) {
	const saved = "(SELECT saved FROM checkpoints WHERE run = ?1 AND name = ?2 AND saved != 0)"
	exec("UPDATE steps SET undone = 1 WHERE run = ?1 AND started >= "+saved, run, savepoint)
	exec("UPDATE gates SET undone = 1 WHERE run = ?1 AND opened >= "+saved, run, savepoint)
}
