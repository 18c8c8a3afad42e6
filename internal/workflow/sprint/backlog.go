package sprint

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/text"
)

// The limits of a story. Every prompt of its sprint holds it whole.
const (
	maxTitle    = 200 // characters
	maxCriteria = 100
	maxStory    = 256 << 10 // bytes
)

// Draft is a story as a person writes it.
type Draft struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Criteria    []string `json:"criteria"` // blank and repeated ones are dropped
	// Status may be empty: a new story is then pending, and an edited one stays as it is.
	Status string `json:"status,omitempty"`
	// Version, if set, is that of the words which an edit began from.
	Version string `json:"-"`

	origin string // see store.Story.Origin
}

// DraftOf returns a story's words, for editing.
func DraftOf(story store.Story) Draft {
	d := Draft{Title: story.Title, Description: story.Description}
	for _, criterion := range story.Criteria {
		d.Criteria = append(d.Criteria, criterion.Text)
	}
	return d
}

// over checks a draft and lays it over a story. Criteria that stay keep their ticks.
func (d Draft) over(story store.Story) (_ store.Story, err error) {
	if len(d.Description)+len(strings.Join(d.Criteria, "")) > maxStory {
		return story, d.errTooBig()
	}
	if story.Title, err = checkTitle(d.Title); err != nil {
		return story, err
	}
	if d.Status != "" {
		if story.Status, err = ParseStatus(d.Status); err != nil {
			return story, err
		}
	}
	earlier := story.Criteria
	story.Description, story.Criteria = prose(d.Description), []store.Criterion{}
	for _, words := range d.Criteria {
		criterion := store.Criterion{Text: oneLine(words)}
		same := func(c store.Criterion) bool { return c.Text == criterion.Text }
		if i := slices.IndexFunc(earlier, same); i >= 0 {
			criterion = earlier[i]
		}
		if criterion.Text != "" && !slices.ContainsFunc(story.Criteria, same) {
			story.Criteria = append(story.Criteria, criterion)
		}
		if len(story.Criteria) > maxCriteria {
			return story, d.errTooBig()
		}
	}
	return story, nil
}

func (d Draft) errTooBig() error {
	return fault.New(fault.Input, "the story %q is too big: the limits are %d criteria and %d KiB", text.Line(d.Title, 60), maxCriteria, maxStory>>10).Hint("Split it into smaller stories.")
}

func checkTitle(title string) (string, error) {
	if title = oneLine(title); title == "" {
		return "", fault.New(fault.Input, "the title is empty").Hint("Say in a few words what is wanted.")
	} else if n := utf8.RuneCountInString(title); n > maxTitle {
		return "", fault.New(fault.Input, "the title has %d characters, and the limit is %d", n, maxTitle).Hint("Put the rest in the description.")
	}
	return title, nil
}

func oneLine(s string) string { return strings.Join(strings.Fields(text.Clean(s)), " ") }
func prose(s string) string   { return strings.TrimSpace(text.Clean(s)) }

// wording is the same for stories that differ only in letter case and spacing.
func wording(story store.Story) string {
	d := DraftOf(story)
	return strings.ToLower(strings.Join(append([]string{d.Title, oneLine(d.Description)}, d.Criteria...), "\n"))
}

// ParseID reads the id of a story or a sprint, written as 3 or #3.
func ParseID(word string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(word), "#"), 10, 64)
	if err != nil || id < 1 {
		return 0, fault.New(fault.Input, "%q is not an id", text.Line(word, 60)).Hint("Ids are the numbers that `pear story list` and `pear sprint history` show.")
	}
	return id, nil
}

// ParseStatus reads a story's status, with a space, a hyphen or an underscore in "in progress".
func ParseStatus(word string) (store.StoryStatus, error) {
	status := store.StoryStatus(strings.NewReplacer("-", " ", "_", " ").Replace(strings.ToLower(oneLine(word))))
	if !slices.Contains([]store.StoryStatus{store.Pending, store.InProgress, store.Completed}, status) {
		return "", fault.New(fault.Input, "%q is not a status", text.Line(word, 60)).Hint("Choose one of: pending, in-progress, completed.")
	}
	return status, nil
}

// Add puts a story in the backlog.
func Add(ctx context.Context, s *store.Store, d Draft) (store.Story, error) {
	story, err := d.over(store.Story{Status: store.Pending})
	if err != nil {
		return story, err
	}
	added := []store.Story{story}
	err = s.AddStories(ctx, added)
	return added[0], err
}

// Edit replaces a story's words. If the active sprint has yet to complete the
// story, it must then be specified and approved again. A completed one is marked as changed.
func Edit(ctx context.Context, s *store.Store, id int64, d Draft) (store.Story, error) {
	before, inSprint, err := find(ctx, s, id)
	if err != nil {
		return before.Story, err
	}
	if d.Version != "" && d.Version != before.Words().Version() {
		return before.Story, fault.New(fault.Input, "story %d has changed since you began to edit it here", id).Hint("Nothing was saved. Copy your text, and reload the page.")
	}
	story, err := d.over(before.Story)
	if err != nil {
		return story, err
	}
	if inSprint && story.Status == store.Completed && !before.Done() {
		return story, fault.New(fault.Input, "story %d is in the active sprint", id).Hint("`pear sprint complete %d` completes it, and evaluates its assertions.", id)
	}
	reworded := story.Words().Version() != before.Words().Version()
	if !reworded && story.Status == before.Status {
		return story, nil
	}
	if err := s.UpdateStory(ctx, story, reworded); err != nil {
		return story, err
	}
	return s.Story(ctx, id)
}

// Remove takes a story out of the backlog, and out of the active sprint if no work on it has begun.
func Remove(ctx context.Context, s *store.Store, id int64) (store.Story, error) {
	entry, inSprint, err := find(ctx, s, id)
	if err != nil {
		return entry.Story, err
	}
	if inSprint {
		if err := checkLeaving(entry); err != nil {
			return entry.Story, err
		}
	}
	return entry.Story, s.RemoveStory(ctx, id)
}
