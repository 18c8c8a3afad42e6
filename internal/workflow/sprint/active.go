package sprint

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/text"
)

// maxStories bounds a sprint, whose stories must fit one prompt and one answer.
const maxStories = 50

// Create makes the active sprint from some stories, or from every unfinished one
// if none is named. It drops, and returns, those that repeat an earlier one word
// for word. With an empty title, it is named after whichever stories it has.
func Create(ctx context.Context, s *store.Store, title string, ids []int64) (_ store.Sprint, dropped []store.Story, err error) {
	chosen, err := choose(ctx, s, ids)
	if err != nil {
		return store.Sprint{}, nil, err
	}
	var stories []store.Entry
	seen, kept := map[string]bool{}, []int64{}
	for _, story := range chosen {
		if seen[wording(story)] {
			dropped = append(dropped, story)
			continue
		}
		seen[wording(story)], stories, kept = true, append(stories, store.Entry{Story: story}), append(kept, story.ID)
	}
	if len(stories) > maxStories {
		return store.Sprint{}, nil, fault.New(fault.Input, "a sprint holds at most %d stories, not %d", maxStories, len(stories)).Hint("Name the first few: pear sprint create 1 2 3")
	}
	if title != "" {
		if title, err = checkTitle(title); err != nil {
			return store.Sprint{}, nil, err
		}
	}
	id, err := s.CreateSprint(ctx, title, kept)
	if err != nil {
		return store.Sprint{}, nil, err
	}
	created, err := s.Sprint(ctx, id)
	created.Title = titleOf(created)
	return created, dropped, err
}

func choose(ctx context.Context, s *store.Store, ids []int64) (stories []store.Story, err error) {
	for _, id := range ids {
		story, err := s.Story(ctx, id)
		if err != nil {
			return nil, err
		} else if story.Status == store.Completed {
			return nil, fault.New(fault.Input, "story %d is completed", id).Hint("Leave it out, or reopen it: pear story edit %d --status pending", id)
		}
		stories = append(stories, story)
	}
	if len(ids) > 0 {
		return stories, nil
	}
	stories, err = s.Stories(ctx)
	if stories = slices.DeleteFunc(stories, func(y store.Story) bool { return y.Status == store.Completed }); err == nil && len(stories) == 0 {
		err = fault.New(fault.Input, "the backlog has no pending story").Hint("Add one with `pear story add TITLE`, or many with `pear story import PLAN`.")
	}
	return stories, err
}

// proposeTitle names a sprint after its first stories.
func proposeTitle(stories []store.Entry) string {
	const width = 72
	if all := titles(stories); len(stories) < 2 || text.Line(all, width) == all {
		return text.Line(all, width)
	}
	rest := fmt.Sprintf(", and %d more", len(stories)-1)
	return text.Line(stories[0].Title, width-len(rest)) + rest
}

// storedActive returns the active sprint, or an error that says how to make one.
func storedActive(ctx context.Context, s *store.Store) (store.Sprint, error) {
	active, err := s.ActiveSprint(ctx)
	if err != nil {
		return store.Sprint{}, err
	} else if active == nil {
		return store.Sprint{}, fault.New(fault.Input, "no sprint is active").Hint("`pear sprint create` makes one from the backlog.")
	}
	return *active, nil
}

// completed lists the stories that a sprint has completed, in plan order.
func completed(p store.Sprint) []store.Entry { return those(p.Stories, store.Entry.Done) }

// find returns a story of the backlog, with its part in the active sprint if it has one.
func find(ctx context.Context, s *store.Store, id int64) (_ store.Entry, inSprint bool, err error) {
	active, err := s.ActiveSprint(ctx)
	if err != nil {
		return store.Entry{}, false, err
	} else if active != nil {
		if entry, found := active.Entry(id); found {
			return entry, true, nil
		}
	}
	story, err := s.Story(ctx, id)
	return store.Entry{Story: story, Assertions: []store.Assertion{}}, false, err
}

func entryOf(p store.Sprint, story int64) (store.Entry, error) {
	entry, found := p.Entry(story)
	if !found {
		return entry, fault.New(fault.Input, "story %d is not in the active sprint", story).Hint("`pear sprint show` lists its stories.")
	}
	return entry, nil
}

func unfinishedEntry(p store.Sprint, story int64) (store.Entry, error) {
	entry, err := entryOf(p, story)
	if err == nil && entry.Done() {
		err = fault.New(fault.Input, "story %d is completed already", story).Hint("To reopen it: pear story edit %d --status pending", story)
	}
	return entry, err
}
