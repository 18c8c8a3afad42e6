package store

import (
	"context"

	"pear/internal/fault"
)

// SprintWorkflow names a sprint's runs. Their subject is the sprint's id.
const SprintWorkflow = "sprint"

// CreateSprint makes the active sprint from some stories, in their order, and returns its id.
func (s *Store) CreateSprint(ctx context.Context, title string, stories []int64) (id int64, err error) {
	var made int64
	err = s.write(ctx, func(exec execFunc) {
		if made, id = exec("INSERT INTO sprints (title, created) SELECT ?, ? WHERE "+activeID+" IS NULL", title, now()); made == 0 {
			return
		}
		for position, story := range stories {
			exec("INSERT INTO sprint_stories (sprint, story, position) VALUES (?, ?, ?)", id, story, position)
		}
	})
	if err == nil && made == 0 {
		return 0, fault.New(fault.Input, "a sprint is active already").Hint("`pear sprint show` shows it, and `pear sprint close` ends it.")
	}
	return id, err
}

// ActiveSprint returns the sprint that is not closed, or nil.
func (s *Store) ActiveSprint(ctx context.Context) (*Sprint, error) {
	found, err := s.sprints(ctx, "closed = 0")
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// PastSprints lists the closed sprints, newest first.
func (s *Store) PastSprints(ctx context.Context) ([]Sprint, error) {
	return s.sprints(ctx, "closed != 0")
}

// Sprint finds a sprint, active or past, by its id.
func (s *Store) Sprint(ctx context.Context, id int64) (Sprint, error) {
	found, err := s.sprints(ctx, "id = ?", id)
	if err == nil && len(found) == 0 {
		err = fault.New(fault.Input, "there is no sprint %d", id).Hint("`pear sprint history` lists the past ones.")
	}
	return append(found, Sprint{})[0], err
}

func (s *Store) sprints(ctx context.Context, condition string, args ...any) ([]Sprint, error) {
	sprints, err := query(ctx, s, func(p *Sprint) []any {
		return []any{&p.ID, &p.Title, &p.Description, document{&p.Conversation}, document{&p.Plan}, document{&p.Closing}, instant{&p.Created}, instant{&p.Approved}, instant{&p.Closed}, instant{&p.Revised}, &p.Run}
	}, `SELECT id, title, description, conversation, plan, closing, created, approved, closed, revised, coalesce((
			SELECT id FROM runs WHERE workflow = '`+SprintWorkflow+`' AND subject = CAST(sprints.id AS TEXT) AND NOT undone ORDER BY seq DESC), '')
		FROM sprints WHERE `+condition+" ORDER BY id DESC", args...)
	for i := 0; i < len(sprints) && err == nil; i++ {
		sprints[i].Stories, err = s.entries(ctx, sprints[i])
		sprints[i].Stage = sprints[i].stage()
	}
	return sprints, err
}

func (s *Store) entries(ctx context.Context, p Sprint) ([]Entry, error) {
	rows, err := query(ctx, s, func(e *entryRow) []any {
		return append(e.columns(), document{&e.Item}, &e.Spec, document{&e.Assertions}, &e.Outcome, &e.CompletedBy, document{&e.specifiedAs}, document{&e.endedAs})
	}, "SELECT "+storyFields+`, item, spec, assertions, outcome, completed_by, specified_as, ended_as
		FROM sprint_stories JOIN stories ON stories.id = story WHERE sprint = ? ORDER BY position`, p.ID)
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = row.resolve(!p.Closed.IsZero())
	}
	return entries, err
}

// SaveConversation stores the questions, answers and feedback of a sprint's planning.
func (s *Store) SaveConversation(ctx context.Context, id int64, turns []Turn) error {
	return s.write(ctx, func(exec execFunc) { exec("UPDATE sprints SET conversation = ? WHERE id = ?", encode(turns), id) })
}

// SavePlan stores a sprint's plan and conversation, and its stories' order and items.
// Unfinished stories lose their specifications and assertions, and the sprint its approval.
func (s *Store) SavePlan(ctx context.Context, p Sprint) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprints SET plan = ?, conversation = ?, approved = 0 WHERE id = ?", encode(p.Plan), encode(p.Conversation), p.ID)
		exec("UPDATE sprint_stories SET spec = '', assertions = '[]' WHERE sprint = ? AND outcome = ''", p.ID)
		for position, e := range p.Stories {
			exec("UPDATE sprint_stories SET position = ?, item = ? WHERE sprint = ? AND story = ?", position, encode(e.Item), p.ID, e.ID)
		}
	})
}

// SaveSpec stores a story's specification and assertions, which leaves the sprint to be approved.
func (s *Store) SaveSpec(ctx context.Context, id int64, e Entry) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprint_stories SET spec = ?, assertions = ?, specified_as = ? WHERE sprint = ? AND story = ?", e.Spec, encode(e.Assertions), encode(e.Words()), id, e.ID)
		exec("UPDATE sprints SET approved = 0 WHERE id = ?", id)
	})
}

// SaveAssertions stores the assertions that a person has left to a story. The sprint stays approved.
func (s *Store) SaveAssertions(ctx context.Context, id int64, e Entry) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprint_stories SET assertions = ? WHERE sprint = ? AND story = ?", encode(e.Assertions), id, e.ID)
		noteRevision(exec, e.ID)
	})
}

// ApproveSprint records that the stories may be run as they are specified.
func (s *Store) ApproveSprint(ctx context.Context, id int64) error {
	return s.write(ctx, func(exec execFunc) { exec("UPDATE sprints SET approved = ? WHERE id = ?", now(), id) })
}

// SaveResults stores a story's assertions as they were last evaluated, and marks a pending story as in progress.
func (s *Store) SaveResults(ctx context.Context, id int64, e Entry) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprint_stories SET assertions = ? WHERE sprint = ? AND story = ?", encode(e.Assertions), id, e.ID)
		exec("UPDATE stories SET status = ? WHERE id = ? AND status = ?", string(InProgress), e.ID, string(Pending))
	})
}

// CompleteStory stores a story's outcome, the words that it is about and its assertions' results, and marks it as completed.
func (s *Store) CompleteStory(ctx context.Context, id int64, e Entry) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprint_stories SET spec = ?, assertions = ?, outcome = ?, completed_by = ?, ended_as = ? WHERE sprint = ? AND story = ?",
			e.Spec, encode(e.Assertions), e.Outcome, e.CompletedBy, encode(e.Words()), id, e.ID)
		if e.Outcome == ByHand {
			noteRevision(exec, e.ID)
		}
		exec("UPDATE stories SET status = ? WHERE id = ?", string(Completed), e.ID)
	})
}

// ArchiveSprint closes a sprint with its title, description and closing, and returns its
// unfinished stories to pending, all in one transaction. Doing it again changes nothing.
func (s *Store) ArchiveSprint(ctx context.Context, p Sprint) error {
	return s.write(ctx, func(exec execFunc) {
		archived, _ := exec("UPDATE sprints SET title = ?, description = ?, closing = ?, closed = ? WHERE id = ? AND closed = 0", p.Title, p.Description, encode(p.Closing), now(), p.ID)
		if archived == 0 {
			return
		}
		exec("UPDATE stories SET status = ? WHERE id IN (SELECT story FROM sprint_stories WHERE sprint = ? AND outcome = '')", string(Pending), p.ID)
		for _, e := range p.Stories {
			if !e.Changed { // One that is keeps the words that its outcome is about.
				exec("UPDATE sprint_stories SET ended_as = ? WHERE sprint = ? AND story = ?", encode(e.Words()), p.ID, e.ID)
			}
		}
	})
}
