package sprint

import (
	"context"

	"pear/internal/engine"
	"pear/internal/store"
)

// noteWords remembers the words for which the work on a story begins.
func (w *Workflow) noteWords(entry store.Entry) {
	if _, known := w.Begun[entry.ID]; known || entry.ID == 0 {
		return
	} else if w.Begun == nil {
		w.Begun = map[int64]store.Words{}
	}
	w.Begun[entry.ID] = entry.Words()
}

// outdated reports whether the work begun on a story follows words or a specification that it no longer has.
func (w *Workflow) outdated(entry store.Entry) bool {
	words, known := w.Begun[entry.ID]
	return !entry.Done() && (entry.Lapsed || known && words.Version() != entry.Words().Version())
}

// dropOutdatedWork has the stories that were reworded start again, and reports whether that changed the tree.
func (w *Workflow) dropOutdatedWork(ctx context.Context, r *engine.Run) (bool, error) {
	current, t := w.current()
	for _, entry := range w.sprint.Stories {
		if entry.ID != current.ID && w.outdated(entry) {
			w.forget(entry.ID)
		}
	}
	if t == nil || !w.outdated(current) {
		return false, nil
	}
	// A run that was killed may have made the commit already. The story is then completed under its old words.
	if base, err := r.Work.Base(ctx); err != nil || t.Phase == engine.Done && t.Aside == nil && base == r.Work.Tree() {
		return false, err
	}
	r.Say("Story %d has changed, so the work on it is dropped.", current.ID)
	w.forget(current.ID)
	w.Paused = false
	return true, t.SetAside(ctx, r)
}

// forget drops the progress on a story, and leaves the run's tree as it is.
func (w *Workflow) forget(story int64) {
	w.Queue.Forget(taskID(story))
	delete(w.Begun, story)
}
