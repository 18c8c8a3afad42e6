package sprint

import (
	"context"
	"slices"

	"pear/internal/fault"
	"pear/internal/store"
)

// ToSprint puts a story in the active sprint, before another of its stories, or last if it has no such story.
func ToSprint(ctx context.Context, s *store.Store, id, before int64) error {
	active, err := storedActive(ctx, s)
	if err != nil {
		return err
	}
	if _, member := active.Entry(id); !member {
		if err := checkJoining(ctx, s, active, id); err != nil {
			return err
		}
	}
	var order []int64
	for _, e := range active.Stories {
		order = append(order, e.ID)
	}
	order = placed(order, id, before)
	if err := checkOrder(active, order); err != nil {
		return err
	}
	return s.OrderSprint(ctx, active.ID, order)
}

func checkJoining(ctx context.Context, s *store.Store, active store.Sprint, id int64) error {
	chosen, err := choose(ctx, s, []int64{id})
	if err != nil {
		return err
	}
	if len(active.Stories) >= maxStories {
		return fault.New(fault.Input, "a sprint holds at most %d stories", maxStories).Hint("Take another out first, or leave this one for the next sprint.")
	}
	for _, e := range active.Unfinished() {
		if wording(e.Story) == wording(chosen[0]) {
			return fault.New(fault.Input, "story %d repeats story %d of the sprint word for word", id, e.ID).Hint("Reword or remove one of them.")
		}
	}
	return nil
}

// checkOrder refuses an order in which a story comes before an unfinished one that it needs.
func checkOrder(p store.Sprint, order []int64) error {
	for _, e := range p.Unfinished() {
		for _, id := range e.Needs {
			needed, _ := p.Entry(id)
			if !needed.Done() && slices.Index(order, id) > slices.Index(order, e.ID) {
				return fault.New(fault.Input, "story %d depends on story %d, so it cannot come before it", e.ID, id).Hint("To change that, revise the plan.")
			}
		}
	}
	return nil
}

// ToBacklog puts a story in the backlog, before another or last. It leaves the active sprint, if no work on it has begun.
func ToBacklog(ctx context.Context, s *store.Store, id, before int64) error {
	entry, inSprint, err := find(ctx, s, id)
	if err != nil {
		return err
	}
	if inSprint {
		if err := checkLeaving(entry); err != nil {
			return err
		}
		if err := s.LeaveSprint(ctx, id); err != nil {
			return err
		}
	}
	stories, err := s.Stories(ctx)
	if err != nil {
		return err
	}
	var order []int64
	for _, story := range stories {
		order = append(order, story.ID)
	}
	return s.OrderBacklog(ctx, placed(order, id, before))
}

func checkLeaving(e store.Entry) error {
	if e.Status == store.Pending {
		return nil
	}
	return fault.New(fault.Input, "story %d is %s in the active sprint", e.ID, e.Status).Hint("Close the sprint first, with `pear sprint close`.")
}

// placed returns an order with a story before another, or last if the order has no such story.
func placed(order []int64, id, before int64) []int64 {
	if id == before && slices.Contains(order, id) {
		return order
	}
	order = slices.DeleteFunc(order, func(other int64) bool { return other == id })
	if at := slices.Index(order, before); at >= 0 {
		return slices.Insert(order, at, id)
	}
	return append(order, id)
}
