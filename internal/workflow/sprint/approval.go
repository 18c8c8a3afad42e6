package sprint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/store"
	"pear/internal/text"
)

// approving is how far the person has come through the stories.
type approving struct {
	Accepted []int64 `json:"accepted,omitempty"`
	All      bool    `json:"all,omitempty"`   // the rest are accepted unseen
	Story    int64   `json:"story,omitempty"` // the one to specify or approve
	Feedback string  `json:"feedback,omitempty"`
}

// beginApproving passes over the stories that are approved. If all are, the person wants to see them again.
func (w *Workflow) beginApproving() {
	if w.sprint.Stage == store.Approved {
		return
	}
	for _, e := range w.sprint.Unfinished() {
		if e.Approved {
			w.Approval.Accepted = append(w.Approval.Accepted, e.ID)
		}
	}
}

// approve shows the next story's specification, once it has one.
func (w *Workflow) approve(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	a := &w.Approval
	left := those(w.sprint.Unfinished(), func(e store.Entry) bool { return !e.Approved || !slices.Contains(a.Accepted, e.ID) })
	if len(left) == 0 {
		return w.end(ctx, r)
	}
	entry := left[0]
	moved := a.Story != entry.ID
	a.Story, a.Feedback = entry.ID, ""
	if entry.Spec == "" {
		return specify, nil
	}
	if moved { // The checkpoint must say which story the gate is about.
		return approve, nil
	}
	r.Preface(ctx, StoryMarkdown(entry))
	if a.All {
		return approve, w.accept(ctx, r, entry)
	}
	answer, err := r.Ask(ctx, approvalGate(entry, len(left)), engine.Approve.Name)
	switch {
	case err != nil:
		return "", err
	case answer.Choice == engine.Modify.Name:
		a.Feedback = answer.Text
		return specify, nil
	case answer.Choice == "drop":
		return approve, w.drop(ctx, r, entry, answer.Text)
	}
	a.All = answer.Choice == "approve-all"
	return approve, w.accept(ctx, r, entry)
}

func (w *Workflow) accept(ctx context.Context, r *engine.Run, entry store.Entry) error {
	w.Approval.Accepted = append(w.Approval.Accepted, entry.ID)
	return r.Store.ApproveStory(ctx, w.ID, entry.ID)
}

func approvalGate(entry store.Entry, left int) event.Gate {
	choices := []event.Choice{engine.Approve, engine.Modify}
	if len(entry.Assertions) > 0 {
		drop := event.Choice{Name: "drop", Help: "remove some of the assertions", Asks: "Their ids"}
		for _, a := range entry.Assertions {
			drop.Suggestions = append(drop.Suggestions, a.ID)
		}
		choices = append(choices, drop)
	}
	if left > 1 {
		choices = append(choices, event.Choice{Name: "approve-all", Help: "approve this story and all remaining stories"})
	}
	return event.Gate{
		Question: fmt.Sprintf("Approve the specification of story %d, with %s?", entry.ID, text.Count(len(entry.Assertions), "assertion")),
		Choices:  append(choices, engine.Quit),
	}
}

func (w *Workflow) drop(ctx context.Context, r *engine.Run, entry store.Entry, ids string) error {
	for id := range strings.FieldsSeq(strings.ReplaceAll(ids, ",", " ")) {
		if !dropAssertion(&entry, id) {
			r.WarnInPassing("Story %d has no assertion %q.", entry.ID, id)
		}
	}
	return r.Store.SaveSpec(ctx, w.ID, entry)
}
