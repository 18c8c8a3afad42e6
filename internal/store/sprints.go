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
		return []any{&p.ID, &p.Title, &p.Description, document{&p.Conversation}, document{&p.Plan}, document{&p.Closing}, instant{&p.Created}, instant{&p.Approved}, instant{&p.Closed}, instant{&p.Revised}, document{&p.planned}, &p.Run}
	}, `SELECT id, title, description, conversation, plan, closing, created, approved, closed, revised, planned, coalesce((
			SELECT id FROM runs WHERE workflow = '`+SprintWorkflow+`' AND subject = CAST(sprints.id AS TEXT) AND NOT undone ORDER BY seq DESC), '')
		FROM sprints WHERE `+condition+" ORDER BY id DESC", args...)
	for i := 0; i < len(sprints) && err == nil; i++ {
		sprints[i].Stories, err = s.entries(ctx, sprints[i])
		sprints[i].settle()
	}
	return sprints, err
}

func (s *Store) entries(ctx context.Context, p Sprint) ([]Entry, error) {
	rows, err := query(ctx, s, (*entryRow).fields, "SELECT "+entryFields+`
		FROM sprint_stories JOIN stories ON stories.id = story WHERE sprint = ? ORDER BY position`, p.ID)
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		if p.Closed.IsZero() {
			entries[i] = row.resolve()
		} else {
			entries[i] = row.resolveClosed()
		}
	}
	return entries, err
}

// CompletedEarlier lists the stories that are completed, each under today's words and with its part in the closed sprint that completed it.
func (s *Store) CompletedEarlier(ctx context.Context) ([]Entry, error) {
	rows, err := query(ctx, s, (*entryRow).fields, "SELECT "+entryFields+`
		FROM sprint_stories JOIN stories ON stories.id = story
		WHERE NOT removed AND status = ? AND sprint IS NOT `+activeID+` AND sprint = (
			SELECT max(sprint) FROM sprint_stories WHERE story = stories.id AND outcome != '')`, string(Completed))
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = row.resolve()
	}
	return entries, err
}

// SaveConversation stores the questions, answers and feedback of a sprint's planning.
func (s *Store) SaveConversation(ctx context.Context, id int64, turns []Turn) error {
	return s.write(ctx, func(exec execFunc) { exec("UPDATE sprints SET conversation = ? WHERE id = ?", encode(turns), id) })
}

// SavePlan stores a sprint's plan and conversation, and its stories' order and items.
// An unfinished story whose item changes loses its specification, its assertions and its approval.
func (s *Store) SavePlan(ctx context.Context, p Sprint) error {
	const entry = " WHERE sprint = ? AND story = ?"
	return s.write(ctx, func(exec execFunc) {
		planned := []int64{}
		for position, e := range p.Stories {
			planned = append(planned, e.ID)
			exec("UPDATE sprint_stories SET spec = '', assertions = '[]', accepted = 0"+entry+" AND outcome = '' AND item != ?", p.ID, e.ID, encode(e.Item))
			exec("UPDATE sprint_stories SET position = ?, item = ?, planned_as = ?"+entry, position, encode(e.Item), encode(e.Words()), p.ID, e.ID)
		}
		exec("UPDATE sprints SET plan = ?, conversation = ?, planned = ? WHERE id = ?", encode(p.Plan), encode(p.Conversation), encode(planned), p.ID)
	})
}

// SaveSpec stores a story's specification and assertions, which leaves it to be approved.
func (s *Store) SaveSpec(ctx context.Context, id int64, e Entry) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprint_stories SET spec = ?, assertions = ?, specified_as = ?, accepted = 0 WHERE sprint = ? AND story = ?",
			e.Spec, encode(e.Assertions), encode(e.Words()), id, e.ID)
	})
}

// SaveAssertions stores the assertions that a person has left to a story. The sprint stays approved.
func (s *Store) SaveAssertions(ctx context.Context, id int64, e Entry) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprint_stories SET assertions = ? WHERE sprint = ? AND story = ?", encode(e.Assertions), id, e.ID)
		noteRevision(exec, e.ID)
	})
}

// ApproveStory records that a story may be run as it is specified.
func (s *Store) ApproveStory(ctx context.Context, id, story int64) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprint_stories SET accepted = 1 WHERE sprint = ? AND story = ? AND spec != ''", id, story)
		exec("UPDATE sprints SET approved = ? WHERE id = ?", now(), id)
	})
}

// SaveProof stores the latest results of a completed story's tests.
func (s *Store) SaveProof(ctx context.Context, e Entry) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprint_stories SET proof = ? WHERE sprint = ? AND story = ?", encode(e.Proof), e.Sprint, e.ID)
	})
}

// SaveResults stores a story's assertions as they were last evaluated, and marks a pending story as in progress.
func (s *Store) SaveResults(ctx context.Context, id int64, e Entry) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprint_stories SET assertions = ? WHERE sprint = ? AND story = ?", encode(e.Assertions), id, e.ID)
		exec("UPDATE stories SET status = ? WHERE id = ? AND status = ?", string(InProgress), e.ID, string(Pending))
	})
}

// CompleteStory stores a story's outcome, its proof, the words that it is about and its assertions' results, and marks it as completed.
func (s *Store) CompleteStory(ctx context.Context, id int64, e Entry) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE sprint_stories SET spec = ?, assertions = ?, outcome = ?, completed_by = ?, proof = ?, ended_as = ? WHERE sprint = ? AND story = ?",
			e.Spec, encode(e.Assertions), e.Outcome, e.CompletedBy, encode(e.Proof), encode(e.Words()), id, e.ID)
		if e.Outcome == ByHand {
			noteRevision(exec, e.ID)
		}
		exec("UPDATE stories SET status = ? WHERE id = ?", string(Completed), e.ID)
	})
}

// ArchiveSprint closes a sprint with its title, description and closing, and returns its
// unfinished and reverted stories to pending, all in one transaction. Doing it again changes nothing.
func (s *Store) ArchiveSprint(ctx context.Context, p Sprint) error {
	return s.write(ctx, func(exec execFunc) {
		archived, _ := exec("UPDATE sprints SET title = ?, description = ?, closing = ?, closed = ? WHERE id = ? AND closed = 0", p.Title, p.Description, encode(p.Closing), now(), p.ID)
		if archived == 0 {
			return
		}
		exec("UPDATE stories SET status = ? WHERE id IN (SELECT story FROM sprint_stories WHERE sprint = ? AND outcome = '')", string(Pending), p.ID)
		for _, e := range p.Stories {
			exec("UPDATE sprint_stories SET at_close = ? WHERE sprint = ? AND story = ?", encode(ending{e.Words(), e.Outcome, e.Why}), p.ID, e.ID)
			if e.Outcome == Reverted {
				exec("UPDATE stories SET status = ? WHERE id = ?", string(Pending), e.ID)
			}
		}
	})
}
