package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"pear/internal/fault"
)

// StoryStatus is how far a story has come.
type StoryStatus string

// The statuses of a story.
const (
	Pending    StoryStatus = "pending"
	InProgress StoryStatus = "in progress"
	Completed  StoryStatus = "completed"
)

// Story is a wish in the backlog.
type Story struct {
	ID          int64       `json:"id"`
	Title       string      `json:"title"`
	Description string      `json:"description"`
	Criteria    []Criterion `json:"criteria"`
	Status      StoryStatus `json:"status"`
	Created     time.Time   `json:"created"`
	Changed     bool        `json:"changed,omitempty"` // a sprint completed it under other words
	Origin      string      `json:"-"`                 // a digest of the task that it was imported from
}

// Words are what a story asks for.
type Words struct {
	Title       string      `json:"title"`
	Description string      `json:"description"`
	Criteria    []Criterion `json:"criteria"`
}

// Words returns what the story asks for now.
func (y Story) Words() Words { return Words{y.Title, y.Description, y.Criteria} }

// Version is the same for the same words, whatever is ticked.
func (w Words) Version() string {
	parts := []string{w.Title, w.Description}
	for _, criterion := range w.Criteria {
		parts = append(parts, criterion.Text)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(encode(parts))))
}

// outdated reports whether words were recorded, and the story now has others.
func (w *Words) outdated(y Story) bool { return w != nil && w.Version() != y.Words().Version() }

// Criterion is one thing that must hold for a story to be done.
type Criterion struct {
	Text     string `json:"text"`
	TickedBy string `json:"ticked_by,omitempty"` // the person who said that it holds
}

const (
	storyFields = "stories.id, title, description, criteria, status, created, origin"
	activeID    = "(SELECT id FROM sprints WHERE closed = 0)"
)

func (y *Story) columns() []any {
	return []any{&y.ID, &y.Title, &y.Description, document{&y.Criteria}, &y.Status, instant{&y.Created}, &y.Origin}
}

func (s *Store) stories(ctx context.Context, condition string, args ...any) ([]Story, error) {
	type row struct {
		Story
		completedAs *Words
	}
	rows, err := query(ctx, s, func(r *row) []any { return append(r.columns(), document{&r.completedAs}) }, "SELECT "+storyFields+`, coalesce((
			SELECT ended_as FROM sprint_stories WHERE story = stories.id AND outcome != '' ORDER BY sprint DESC), 'null')
		FROM stories WHERE NOT removed AND `+condition+" ORDER BY rank, id", args...)
	stories := make([]Story, len(rows))
	for i, r := range rows {
		r.Changed = r.Status == Completed && r.completedAs.outdated(r.Story)
		stories[i] = r.Story
	}
	return stories, err
}

// Stories lists the backlog in its order. The active sprint's stories are in it too.
func (s *Store) Stories(ctx context.Context) ([]Story, error) { return s.stories(ctx, "true") }

// Story finds a story by its id.
func (s *Store) Story(ctx context.Context, id int64) (Story, error) {
	found, err := s.stories(ctx, "id = ?", id)
	if err == nil && len(found) == 0 {
		err = fault.New(fault.Input, "there is no story %d", id).Hint("`pear story list` shows the backlog.")
	}
	return append(found, Story{})[0], err
}

// AddStories stores all of the stories or none, and fills in their ids and times.
func (s *Store) AddStories(ctx context.Context, stories []Story) error {
	return s.write(ctx, func(exec execFunc) {
		for i := range stories {
			y := &stories[i]
			y.Created = time.UnixMilli(now())
			_, y.ID = exec("INSERT INTO stories (title, description, criteria, status, created, origin, rank) SELECT ?, ?, ?, ?, ?, ?, coalesce(max(rank), 0) + 1 FROM stories",
				y.Title, y.Description, encode(y.Criteria), string(y.Status), y.Created.UnixMilli(), y.Origin)
		}
	})
}

// UpdateStory stores a story's words and status. In the active sprint, one that is
// not completed loses its outcome; if it is also reworded, it loses its
// specification, its assertions and its approval.
func (s *Store) UpdateStory(ctx context.Context, y Story, reworded bool) error {
	const entry = " WHERE sprint = " + activeID + " AND story = ?"
	return s.write(ctx, func(exec execFunc) {
		noteRevision(exec, y.ID)
		exec("UPDATE stories SET title = ?, description = ?, criteria = ?, status = ? WHERE id = ?", y.Title, y.Description, encode(y.Criteria), string(y.Status), y.ID)
		if y.Status == Completed {
			return
		}
		if inSprint, _ := exec("UPDATE sprint_stories SET outcome = '', completed_by = ''"+entry, y.ID); inSprint > 0 && reworded {
			exec("UPDATE sprint_stories SET spec = '', assertions = '[]', accepted = 0"+entry, y.ID)
		}
	})
}

// noteRevision records that a person has changed a story, if the active sprint has it.
func noteRevision(exec execFunc, story int64) {
	exec("UPDATE sprints SET revised = ? WHERE closed = 0 AND id IN (SELECT sprint FROM sprint_stories WHERE story = ?)", now(), story)
	exec("UPDATE sprint_stories SET revised = ? WHERE sprint = "+activeID+" AND story = ?", now(), story)
}

// TickCriterion records who ticked a story's nth criterion, counted from 1. An empty name unticks it.
func (s *Store) TickCriterion(ctx context.Context, id int64, n int, who string) error {
	return s.write(ctx, func(exec execFunc) {
		exec("UPDATE stories SET criteria = json_set(criteria, ?, ?) WHERE id = ? AND json_array_length(criteria) >= ?", fmt.Sprintf("$[%d].ticked_by", n-1), who, id, n)
	})
}

// RemoveStory takes a story out of the backlog and the active sprint. Past sprints keep it.
func (s *Store) RemoveStory(ctx context.Context, id int64) error {
	return s.write(ctx, func(exec execFunc) {
		leaveSprint(exec, id)
		exec("UPDATE stories SET removed = 1 WHERE id = ?", id)
	})
}

// RemovedOrigins lists the origins of the imported stories that were removed.
func (s *Store) RemovedOrigins(ctx context.Context) ([]string, error) {
	return query(ctx, s, func(origin *string) []any { return []any{origin} }, "SELECT origin FROM stories WHERE removed AND origin != ''")
}

// Note is what was decided while a story was built.
type Note struct {
	Story string `json:"story"` // its title
	Text  string `json:"text"`
}

// Notes lists a branch's latest notes, oldest first, at most limit of them.
func (s *Store) Notes(ctx context.Context, branch string, limit int) ([]Note, error) {
	return query(ctx, s, func(n *Note) []any { return []any{&n.Story, &n.Text} }, `SELECT title, note FROM (
		SELECT branch_notes.rowid AS seq, title, note FROM branch_notes JOIN stories ON stories.id = story
		WHERE branch = ? AND status = ? ORDER BY seq DESC LIMIT ?) ORDER BY seq`, branch, string(Completed), limit)
}

// SaveNote keeps a story's note for a branch, in place of any earlier one.
func (s *Store) SaveNote(ctx context.Context, branch string, story int64, note string) error {
	return s.write(ctx, func(exec execFunc) { exec("INSERT OR REPLACE INTO branch_notes VALUES (?, ?, ?)", branch, story, note) })
}
