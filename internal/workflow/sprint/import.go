package sprint

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/store"
	"pear/internal/text"
)

// Imported is what came of an import.
type Imported struct {
	Stories []store.Story `json:"stories"`
	Skipped []string      `json:"skipped"` // the titles of those that the backlog had already
	Removed []string      `json:"removed"` // the titles of those that it had, until a person removed them
}

func (i Imported) String() string {
	said := "Imported " + text.Count(len(i.Stories), "story")
	if len(i.Skipped) > 0 {
		said += fmt.Sprintf(", and skipped %d that the backlog has already: %s", len(i.Skipped), text.Some(i.Skipped))
	}
	if len(i.Removed) > 0 {
		said += fmt.Sprintf(". Left out %d that you removed earlier: %s", len(i.Removed), text.Some(i.Removed))
	}
	return said + "."
}

// Import adds a story for each task of a plan, in any format that pear build
// reads; the tag picks one of Task Master's lists. It adds all or none.
func Import(ctx context.Context, s *store.Store, name string, data []byte, tag string) (Imported, error) {
	p, err := plan.Parse(name, data, tag)
	if err != nil {
		return Imported{}, err
	}
	titleByID := make(map[string]string, len(p.Tasks))
	drafts := make([]Draft, len(p.Tasks))
	for i, task := range p.Tasks {
		drafts[i] = taskDraft(task, titleByID)
		drafts[i].origin = origin(filepath.Base(name), p.Title, task)
		titleByID[task.ID] = drafts[i].Title
	}
	return addNew(ctx, s, drafts)
}

// origin tells a task of one plan from all others, whichever of its boxes are ticked.
func origin(file, planTitle string, task plan.Task) string {
	parts := append([]string{file, planTitle, task.Title, task.Prose()}, task.Criteria...)
	for _, step := range task.Steps {
		parts = append(parts, step.Text)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// taskDraft keeps in words what a story has no field for, so that the planner still learns of it.
func taskDraft(task plan.Task, titleByID map[string]string) Draft {
	d := Draft{Title: oneLine(task.Title), Description: task.Text, Criteria: task.Criteria}
	if len(task.Criteria) == 0 && len(task.Steps) > 0 && len(task.Steps) <= maxCriteria {
		var optional []string
		for _, box := range task.Demands() {
			if box.Optional {
				optional = append(optional, box.Text)
			} else {
				d.Criteria = append(d.Criteria, box.Text)
			}
		}
		d.Description = task.Prose() + "\n" + paragraph("Optional, or done already:\n\n", prompt.List(optional))
	}
	if runes := []rune(d.Title); len(runes) > maxTitle {
		d.Title, d.Description = string(runes[:maxTitle-1])+"…", d.Title+"\n\n"+d.Description
	}
	for _, id := range task.DependsOn {
		d.Description = strings.TrimSpace(d.Description) + "\n\nComes after: " + titleByID[id]
	}
	if task.Done {
		d.Status = string(store.Completed)
	}
	return d
}

// addNew adds the drafts that the backlog lacks, so doing it twice does no harm. The backlog has one
// that was imported before, or that a story repeats word for word, unless that is completed and the draft is not.
func addNew(ctx context.Context, s *store.Store, drafts []Draft) (Imported, error) {
	backlog, err := s.Stories(ctx)
	if err != nil {
		return Imported{}, err
	}
	removed, err := s.RemovedOrigins(ctx)
	if err != nil {
		return Imported{}, err
	}
	imported, worded, open := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, story := range backlog {
		words := wording(story)
		imported[story.Origin], worded[words], open[words] = story.Origin != "", true, open[words] || story.Status != store.Completed
	}
	done := Imported{Stories: []store.Story{}, Skipped: []string{}, Removed: []string{}}
	for _, d := range drafts {
		story, err := d.over(store.Story{Status: store.Pending, Origin: d.origin})
		if err != nil {
			return Imported{}, err
		}
		if words := wording(story); imported[story.Origin] || open[words] || worded[words] && story.Status == store.Completed {
			done.Skipped = append(done.Skipped, story.Title)
		} else if slices.Contains(removed, story.Origin) {
			done.Removed = append(done.Removed, story.Title)
		} else {
			done.Stories = append(done.Stories, story)
		}
	}
	return done, s.AddStories(ctx, done.Stories)
}
