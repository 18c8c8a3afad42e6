package sprint

import (
	"context"
	"slices"

	"pear/internal/fault"
	"pear/internal/store"
)

// Tick records that a person holds a story's nth criterion, counted from 1, to
// be met. An empty name takes the tick back. No tick completes a story.
func Tick(ctx context.Context, s *store.Store, story int64, n int, who string) error {
	active, err := storedActive(ctx, s)
	if err != nil {
		return err
	}
	entry, err := entryOf(active, story)
	if err != nil {
		return err
	} else if n < 1 || n > len(entry.Criteria) {
		return fault.New(fault.Input, "story %d has no criterion %d", story, n).Hint("`pear story show %d` numbers its criteria.", story)
	}
	return s.TickCriterion(ctx, story, n, who)
}

// Ticked counts the criteria that a person has ticked.
func Ticked(story store.Story) int {
	return len(slices.DeleteFunc(slices.Clone(story.Criteria), func(c store.Criterion) bool { return c.TickedBy == "" }))
}

// Complete records that a person completed a story by hand, with the results of
// its assertions on the project in root. It does so whatever those are.
func Complete(ctx context.Context, s *store.Store, root string, story int64, who string) (store.Entry, error) {
	active, err := storedActive(ctx, s)
	if err != nil {
		return store.Entry{}, err
	}
	entry, err := unfinishedEntry(active, story)
	if err != nil {
		return entry, err
	}
	if entry.Assertions, err = evaluate(ctx, root, entry.Assertions); err != nil {
		return entry, err
	}
	entry.Status, entry.Outcome, entry.CompletedBy = store.Completed, store.ByHand, who
	return entry, s.CompleteStory(ctx, active.ID, entry)
}

// Drop takes an assertion from an unfinished story. It is the person's own decision, so the sprint stays approved.
func Drop(ctx context.Context, s *store.Store, story int64, assertion string) error {
	active, err := storedActive(ctx, s)
	if err != nil {
		return err
	}
	entry, err := unfinishedEntry(active, story)
	if err != nil {
		return err
	} else if !dropAssertion(&entry, assertion) {
		return fault.New(fault.Input, "story %d has no assertion %q", story, assertion).Hint("`pear story show %d` lists its assertions.", story)
	}
	if run, err := s.Run(ctx, active.Run); err == nil && s.Live(run) {
		return fault.New(fault.Input, "the sprint's run is at work, and may be holding the story to that assertion").Hint("Stop it first.")
	}
	return s.SaveAssertions(ctx, active.ID, entry)
}
