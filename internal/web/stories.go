package web

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/workflow/sprint"
)

// storyCard is a story, with what can be done to it now.
type storyCard struct {
	store.Entry
	InSprint   bool
	Block, Run string        // why the sprint's run cannot go on with it, and that run
	Droppable  bool          // its assertions are
	Goals      []sprint.Goal // those that can build it now
	Eligible   bool          // for a new sprint
}

func newStoryCard(story store.Story, active *sprintCard) storyCard {
	card := storyCard{Entry: store.Entry{Story: story}, Eligible: active == nil && story.Status != store.Completed}
	if active != nil {
		if entry, found := active.Entry(story.ID); found {
			card.Entry, card.InSprint, card.Block, card.Run = entry, true, active.Blocks[story.ID], active.Run
			card.Droppable = !entry.Done() && (active.Driver == nil || !active.Driver.Live)
			card.Goals = slices.DeleteFunc([]sprint.Goal{sprint.Run, sprint.Work}, func(goal sprint.Goal) bool {
				return active.Busy() || sprint.Request{Goal: goal, Story: story.ID}.Check(active.Sprint) != nil
			})
		}
	}
	return card
}

// Tally sums up the story's assertions.
func (c storyCard) Tally() sprint.Tally { return sprint.Count(c.Entry) }

// Ticked counts the criteria that a person has ticked.
func (c storyCard) Ticked() int { return sprint.Ticked(c.Story) }

func (b *Board) boardPage(r *http.Request) (p page, err error) {
	var data struct {
		Sprint                              *sprintCard
		Gates                               []*openGate
		Backlog, ToDo, Doing, Done, Earlier []storyCard
		Eligible                            bool
	}
	if data.Sprint, err = b.activeSprint(r.Context()); err != nil {
		return p, err
	}
	if data.Gates, err = b.openGates(r.Context()); err != nil {
		return p, err
	}
	stories, err := b.store.Stories(r.Context())
	var cards []storyCard
	if data.Sprint != nil {
		for _, entry := range data.Sprint.Stories {
			cards = append(cards, newStoryCard(entry.Story, data.Sprint))
		}
	}
	for _, story := range stories {
		if card := newStoryCard(story, data.Sprint); !card.InSprint {
			cards = append(cards, card)
		}
	}
	for _, card := range cards {
		column := &data.Backlog
		switch {
		case card.Status == store.InProgress:
			column = &data.Doing
		case card.Status == store.Completed && card.InSprint:
			column = &data.Done
		case card.Status == store.Completed:
			column = &data.Earlier
		case card.InSprint:
			column = &data.ToDo
		}
		*column, data.Eligible = append(*column, card), data.Eligible || card.Eligible
	}
	return page{Template: "board", Section: "board", Title: "Board", Data: data}, err
}

func (b *Board) storyPage(r *http.Request) (p page, err error) {
	id, err := sprint.ParseID(r.PathValue("story"))
	if err != nil {
		return p, err
	}
	story, err := b.store.Story(r.Context(), id)
	if err != nil {
		return p, err
	}
	active, err := b.activeSprint(r.Context())
	return page{Template: "story", Section: "board", Title: story.Title, Data: newStoryCard(story, active)}, err
}

func draft(r *http.Request) sprint.Draft {
	return sprint.Draft{
		Title: field(r, "title"), Description: field(r, "description"), Status: field(r, "status"), Version: field(r, "version"),
		Criteria: strings.Split(field(r, "criteria"), "\n"),
	}
}

func (b *Board) addStory(r *http.Request) (string, error) {
	_, err := sprint.Add(r.Context(), b.store, draft(r))
	return "", err
}

func (b *Board) importStories(r *http.Request) (string, error) {
	file, header, err := r.FormFile("plan")
	if err != nil {
		return "", fault.New(fault.Input, "no plan was sent").Hint("Choose its file.")
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return "", err
	}
	imported, err := sprint.Import(r.Context(), b.store, header.Filename, data, field(r, "tag"))
	if err == nil && len(imported.Stories) == 0 {
		err = fault.New(fault.Input, "the backlog has every task of %s already", header.Filename)
	}
	return withNotice(b.back(r), imported.String()), err
}

// onStory makes an action of one on the story that the path names.
func onStory(act func(r *http.Request, story int64) (string, error)) action {
	return func(r *http.Request) (string, error) {
		id, err := sprint.ParseID(r.PathValue("story"))
		if err != nil {
			return "", err
		}
		return act(r, id)
	}
}

func (b *Board) editStory(r *http.Request, story int64) (string, error) {
	_, err := sprint.Edit(r.Context(), b.store, story, draft(r))
	return "", err
}

func (b *Board) removeStory(r *http.Request, story int64) (string, error) {
	_, err := sprint.Remove(r.Context(), b.store, story)
	return b.link(), err
}

func (b *Board) tickCriterion(r *http.Request, story int64) (string, error) {
	var who string
	if field(r, "undo") == "" {
		who = b.ws.Who(r.Context())
	}
	n, _ := strconv.Atoi(field(r, "criterion")) // Tick knows that there is no criterion 0.
	_, err := sprint.Tick(r.Context(), b.store, story, n, who)
	return "", err
}

func (b *Board) completeStory(r *http.Request, story int64) (string, error) {
	_, err := sprint.Complete(r.Context(), b.store, b.ws.Root, story, b.ws.Who(r.Context()))
	return "", err
}

func (b *Board) dropAssertion(r *http.Request, story int64) (string, error) {
	return "", sprint.Drop(r.Context(), b.store, story, field(r, "assertion"))
}

func (b *Board) runStory(r *http.Request, story int64) (string, error) {
	return b.pursue(r, []sprint.Goal{sprint.Run, sprint.Work}, fmt.Sprint(story))
}
