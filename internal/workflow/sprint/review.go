package sprint

import (
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/report"
	"pear/internal/task"
	"pear/internal/text"
)

// Review implements engine.Reviewed.
func (w *Workflow) Review() report.Review { return w.Queue.Reviewed() }

// subject describes the completed stories, for their review.
func (w *Workflow) subject(r *engine.Run) task.Subject {
	done := slices.DeleteFunc(w.tasks(), func(t plan.Task) bool {
		entry, _ := w.sprint.Entry(storyID(t.ID))
		return !delivered(entry)
	})
	return w.Queue.Subject(r, storiesSection("The completed stories", Delivered(w.sprint)), done)
}

// mendFindings advances the task for what a review at the close has confirmed. It takes up no story.
func (w *Workflow) mendFindings(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	list := w.list(nil)
	list.Tasks = slices.DeleteFunc(list.Tasks, func(t plan.Task) bool { return storyID(t.ID) != 0 })
	ended, err := w.Queue.Advance(ctx, r, list)
	if err != nil || !ended {
		return review, err
	}
	return judge, nil
}

// noteReview puts the review in the sprint's record.
func (w *Workflow) noteReview() {
	w.Closing.Reviewed, w.Closing.Findings = w.Review().State == report.ReviewDone, nil
	for _, f := range w.Review().Confirmed() {
		w.Closing.Findings = append(w.Closing.Findings, text.Prose(f.String()))
	}
}
