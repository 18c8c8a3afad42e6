package sprint

import (
	"context"
	"strings"

	"pear/internal/plan"
	"pear/internal/store"
)

// Imported is what came of an import.
type Imported struct {
	Stories []store.Story `json:"stories"`
	Skipped []string      `json:"skipped"` // titles that the backlog had already
}

// Import adds a story for each task of a plan, in any format that pear build
// reads; the tag picks one of Task Master's lists. It adds all or none.
func Import(ctx context.Context, s *store.Store, name string, data []byte, tag string) (Imported, error) {
	p, err := plan.Parse(name, data, tag)
	if err != nil {
		return Imported{}, err
	}
	titleOf := make(map[string]string, len(p.Tasks))
	drafts := make([]Draft, len(p.Tasks))
	for i, task := range p.Tasks {
		drafts[i] = taskDraft(task, titleOf)
		titleOf[task.ID] = drafts[i].Title
	}
	return addNew(ctx, s, drafts)
}

// taskDraft keeps in words what a story has no field for, so that the planner still learns of it.
func taskDraft(task plan.Task, titleOf map[string]string) Draft {
	d := Draft{Title: oneLine(task.Title), Description: task.Text, Criteria: task.Criteria}
	if runes := []rune(d.Title); len(runes) > maxTitle {
		d.Title, d.Description = string(runes[:maxTitle-1])+"…", d.Title+"\n\n"+d.Description
	}
	for _, id := range task.DependsOn {
		d.Description = strings.TrimSpace(d.Description) + "\n\nComes after: " + titleOf[id]
	}
	if task.Done {
		d.Status = string(store.Completed)
	}
	return d
}

// addNew adds the drafts whose titles the backlog lacks, so doing it twice does no harm.
func addNew(ctx context.Context, s *store.Store, drafts []Draft) (Imported, error) {
	backlog, err := s.Stories(ctx)
	if err != nil {
		return Imported{}, err
	}
	known := make(map[string]bool, len(backlog))
	for _, story := range backlog {
		known[strings.ToLower(story.Title)] = true
	}
	done := Imported{Stories: []store.Story{}, Skipped: []string{}}
	for _, d := range drafts {
		story, err := d.over(store.Story{Status: store.Pending})
		if err != nil {
			return Imported{}, err
		}
		if known[strings.ToLower(story.Title)] {
			done.Skipped = append(done.Skipped, story.Title)
		} else {
			done.Stories = append(done.Stories, story)
		}
	}
	return done, s.AddStories(ctx, done.Stories)
}
