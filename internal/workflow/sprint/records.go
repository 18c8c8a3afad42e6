package sprint

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"pear/internal/engine"
	"pear/internal/store"
	"pear/internal/workspace"
)

// Records reads stories and sprints as they stand, for whoever shows them: what
// the store remembers, held against the user's tree and the sprint's run.
type Records struct {
	store *store.Store
	ws    *workspace.Workspace

	mu     sync.Mutex
	latest *survey // an open board asks again and again about the same tree
}

// NewRecords returns the records of a repository.
func NewRecords(s *store.Store, ws *workspace.Workspace) *Records { return &Records{store: s, ws: ws} }

// Current returns the active sprint, or nil.
func (r *Records) Current(ctx context.Context) (*store.Sprint, error) {
	active, err := r.store.ActiveSprint(ctx)
	if active == nil || err != nil {
		return nil, err
	}
	return active, r.settle(ctx, active)
}

// Active returns the active sprint, or an error that says how to make one.
func (r *Records) Active(ctx context.Context) (store.Sprint, error) {
	active, err := storedActive(ctx, r.store)
	if err == nil {
		err = r.settle(ctx, &active)
	}
	return active, err
}

// Sprint returns the active sprint as it stands, or a past one as it stood at its close.
func (r *Records) Sprint(ctx context.Context, id int64) (store.Sprint, error) {
	p, err := r.store.Sprint(ctx, id)
	if err == nil {
		err = r.settle(ctx, &p)
	}
	return p, err
}

// Past lists the closed sprints, newest first.
func (r *Records) Past(ctx context.Context) ([]store.Sprint, error) {
	past, err := r.store.PastSprints(ctx)
	for i := range past {
		past[i].Stories = asClosed(past[i].Stories)
	}
	return past, err
}

// Stories lists the backlog, each story with its part in the active sprint, or else in the sprint that completed it.
func (r *Records) Stories(ctx context.Context) ([]store.Entry, error) {
	active, err := r.Current(ctx)
	if err != nil {
		return nil, err
	}
	return r.StoriesWith(ctx, active)
}

// StoriesWith is Stories for a caller that has read Current.
func (r *Records) StoriesWith(ctx context.Context, active *store.Sprint) ([]store.Entry, error) {
	stories, err := r.store.Stories(ctx)
	if err != nil {
		return nil, err
	}
	known, err := r.store.CompletedEarlier(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.holdAgainstTree(ctx, known, false); err != nil {
		return nil, err
	}
	if active != nil {
		known = slices.Concat(active.Stories, known)
	}
	entries := make([]store.Entry, len(stories))
	for i, story := range stories {
		entries[i] = store.Entry{Story: story, Assertions: []store.Assertion{}}
		if at := slices.IndexFunc(known, func(e store.Entry) bool { return e.ID == story.ID }); at >= 0 {
			entries[i] = known[at]
		}
	}
	return entries, nil
}

// Story returns one of Stories.
func (r *Records) Story(ctx context.Context, id int64) (store.Entry, error) {
	all, err := r.Stories(ctx)
	if err != nil {
		return store.Entry{}, err
	}
	if i := slices.IndexFunc(all, func(e store.Entry) bool { return e.ID == id }); i >= 0 {
		return all[i], nil
	}
	story, err := r.store.Story(ctx, id) // It has the words for a story that is not there.
	return store.Entry{Story: story, Assertions: []store.Assertion{}}, err
}

func (r *Records) settle(ctx context.Context, p *store.Sprint) error {
	if p.Stage == store.Closed {
		p.Stories = asClosed(p.Stories)
		return nil
	}
	var w Workflow
	if p.Run != "" {
		_ = engine.Load(ctx, r.store, p.Run, &w) // The stories show even if the checkpoint is unreadable.
	}
	w.addProgress(p)
	return r.holdAgainstTree(ctx, p.Stories, true)
}

// holdAgainstTree gives completed stories the outcomes that the user's tree bears out. Assertions
// are about a sprint's own work, so those of a closed sprint keep the results that they had.
func (r *Records) holdAgainstTree(ctx context.Context, entries []store.Entry, active bool) error {
	if !slices.ContainsFunc(entries, store.Entry.Done) {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	tree, err := r.ws.Snapshot(ctx)
	if err != nil { // One unreadable file must not hide the board.
		if tree, err = r.ws.Resolve(ctx, "HEAD"); err != nil {
			return err
		}
	}
	if r.latest == nil || r.latest.tree != tree {
		if r.latest, err = newSurvey(ctx, r.ws, tree); err != nil {
			return err
		}
	}
	for i, e := range entries {
		if active && e.Done() {
			if entries[i].Assertions, err = r.latest.evaluate(ctx, r.ws.Root, e.Assertions); err != nil {
				return err
			}
		}
	}
	return r.latest.judge(ctx, entries)
}

// read gives the workflow its sprint as Records would, but held against the run's tree.
func (w *Workflow) read(ctx context.Context, r *engine.Run) (err error) {
	if w.sprint, err = r.Store.Sprint(ctx, w.ID); err != nil || w.sprint.Stage == store.Closed {
		return err
	}
	w.addProgress(&w.sprint)
	if !slices.ContainsFunc(w.sprint.Stories, store.Entry.Done) {
		return nil
	}
	s, err := w.surveyOf(ctx, r)
	if err != nil {
		return err
	}
	return s.judge(ctx, w.sprint.Stories)
}

func (w *Workflow) surveyOf(ctx context.Context, r *engine.Run) (_ *survey, err error) {
	if w.survey == nil || w.survey.tree != r.Work.Tree() {
		w.survey, err = newSurvey(ctx, r.Workspace, r.Work.Tree())
	}
	return w.survey, err
}

// addProgress names an active sprint that has no title of its own, and says where the queue stands with its unfinished stories.
func (w *Workflow) addProgress(p *store.Sprint) {
	p.Title = titleOf(*p)
	inHand, _ := w.Queue.InHand()
	for i := range p.Stories {
		e := &p.Stories[i]
		if e.Done() {
			continue
		}
		id := taskID(e.ID)
		t := w.Queue.Begun[id]
		if w.outdated(*e) {
			t = nil
		} else {
			e.InHand, e.Skipped = id == inHand, w.Queue.Skips(id)
		}
		switch {
		case t == nil || !hasResults(t): // Any results are of work that has gone, or has moved on.
			e.Assertions = unevaluated(e.Assertions)
		case t.Block != nil:
			e.Blocked = t.Block.Reason
		}
	}
}

func titleOf(p store.Sprint) string {
	return cmp.Or(p.Title, proposeTitle(p.Stories), "No stories yet")
}

// asClosed takes the results from the stories that a close returns to the backlog, since their work is not in the tree.
func asClosed(entries []store.Entry) []store.Entry {
	entries = slices.Clone(entries)
	for i, e := range entries {
		if !delivered(e) {
			entries[i].Assertions, entries[i].Blocked, entries[i].Skipped = unevaluated(e.Assertions), "", false
		}
	}
	return entries
}

// Overtaken reports whether a person has changed a sprint's stories since its run stopped. The run's
// gate or error is then about stories that are no longer so, and its next command looks afresh.
func Overtaken(ctx context.Context, s *store.Store, run store.Run) (bool, error) {
	if run.Workflow != store.SprintWorkflow || !run.Resumable() || s.Live(run) {
		return false, nil
	}
	active, err := s.ActiveSprint(ctx)
	if active == nil || active.Run != run.ID || !active.Revised.After(run.Updated) {
		return false, err
	}
	var w Workflow
	if err := engine.Load(ctx, s, run.ID, &w); err != nil || run.Status != store.Waiting {
		return true, nil
	}
	asked, found := active.Entry(w.askedAbout())
	return !found || asked.Revised.After(run.Updated), nil
}

// askedAbout returns the one story that the run's gate is about, or 0.
func (w *Workflow) askedAbout() int64 {
	switch w.Phase {
	case building:
		id, _ := w.Queue.InHand()
		return storyID(id)
	case approve:
		return w.Approval.Story
	}
	return 0
}
