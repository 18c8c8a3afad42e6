package store

import "context"

// OrderBacklog gives the stories the order of a list of them all.
func (s *Store) OrderBacklog(ctx context.Context, stories []int64) error {
	return s.write(ctx, func(exec execFunc) {
		for rank, story := range stories {
			exec("UPDATE stories SET rank = ? WHERE id = ?", rank, story)
		}
	})
}

// OrderSprint gives the active sprint's stories the order of a list of them all. Any that it lacks joins it.
func (s *Store) OrderSprint(ctx context.Context, id int64, stories []int64) error {
	return s.write(ctx, func(exec execFunc) {
		for position, story := range stories {
			joined, _ := exec("INSERT OR IGNORE INTO sprint_stories (sprint, story, position) SELECT id, ?, 0 FROM sprints WHERE id = ? AND closed = 0", story, id)
			if joined > 0 {
				noteRevision(exec, story)
			}
			exec("UPDATE sprint_stories SET position = ? WHERE sprint = ? AND story = ?", position, id, story)
		}
	})
}

// LeaveSprint takes a story out of the active sprint. It stays in the backlog.
func (s *Store) LeaveSprint(ctx context.Context, story int64) error {
	return s.write(ctx, func(exec execFunc) { leaveSprint(exec, story) })
}

func leaveSprint(exec execFunc, story int64) {
	noteRevision(exec, story)
	exec("DELETE FROM sprint_stories WHERE sprint = "+activeID+" AND story = ?", story)
}
