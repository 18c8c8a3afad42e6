package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/workflow/sprint"
)

// The places to which a card can be moved.
const (
	backlogPlace = "backlog"
	sprintPlace  = "sprint"
)

// storyCard is a story, with what can be done to it now.
type storyCard struct {
	store.Entry
	InSprint   bool
	Run        string        // the active sprint's
	Droppable  bool          // its assertions are
	Goals      []sprint.Goal // those that can build it now
	Eligible   bool          // for a new sprint
	Step       *runningStep  // if the run is at work on it
	Asking     bool          // the run's gate is about it
	Unapproved bool          // though others of the sprint are approved
	Moves      []move
}

// runningStep is what a run is doing to a story at the moment.
type runningStep struct {
	What    string
	Elapsed time.Duration
}

// move is a button that moves a card. To is a place, and the story that the card goes before.
type move struct{ Direction, Label, To string }

func newStoryCard(story store.Entry, active *sprintCard) storyCard {
	card := storyCard{Entry: story, Eligible: active == nil && story.Status != store.Completed}
	if active == nil || story.Sprint != active.ID {
		return card
	}
	card.InSprint, card.Run = true, active.Run
	card.Droppable = !story.Done() && (active.Driver == nil || !active.Driver.Live)
	card.Goals = slices.DeleteFunc([]sprint.Goal{sprint.Run, sprint.Work}, func(goal sprint.Goal) bool {
		return active.Busy() || sprint.Request{Goal: goal, Story: story.ID}.Check(active.Sprint) != nil
	})
	if !story.Done() && !story.Approved && !story.Lapsed {
		card.Unapproved = slices.ContainsFunc(active.Stories, func(e store.Entry) bool { return e.Approved })
	}
	if story.InHand && story.Blocked == "" {
		card.Step, card.Asking = active.Step, active.Driver.Asking
	}
	return card
}

// Tally sums up the story's assertions.
func (c storyCard) Tally() sprint.Tally { return sprint.Count(c.Entry) }

// Ticked counts the criteria that a person has ticked.
func (c storyCard) Ticked() int { return sprint.Ticked(c.Story) }

// Excerpt is as much of the description as a card could show.
func (c storyCard) Excerpt() string {
	const most = 600
	runes := []rune(c.Description)
	return string(runes[:min(len(runes), most)])
}

// runningStep returns what a run is doing, or nil if it is not at work.
func (b *Board) runningStep(run runCard) (*runningStep, error) {
	if !run.Live || run.Status != store.Running {
		return nil, nil
	}
	entries, err := b.transcript(run.ID)
	for _, e := range slices.Backward(entries) {
		switch {
		case e.Kind == event.Heading:
			return &runningStep{"Starting", time.Since(e.Time).Round(time.Second)}, err
		case e.Kind != event.Step:
		case e.Working:
			return &runningStep{label(e.Role), time.Since(e.Time).Round(time.Second)}, err
		default:
			return &runningStep{"Referee", time.Since(e.Time.Add(e.Elapsed)).Round(time.Second)}, err
		}
	}
	return nil, err
}

// columns holds the board's cards.
type columns struct {
	Backlog, ToDo, Doing, Done, Earlier []storyCard
	Eligible                            bool
}

func newColumns(stories []store.Entry, active *sprintCard) (c columns) {
	if active != nil { // Its stories have an order of their own.
		others := slices.DeleteFunc(stories, func(e store.Entry) bool { return e.Sprint == active.ID })
		stories = slices.Concat(active.Stories, others)
	}
	for _, story := range stories {
		card := newStoryCard(story, active)
		column := c.of(card)
		*column = append(*column, card)
		c.Eligible = c.Eligible || card.Eligible
	}
	addMoves(c.Backlog, backlogPlace, move{"right", "Move into the sprint", sprintPlace})
	addMoves(c.ToDo, sprintPlace, move{"left", "Move back to the backlog", backlogPlace})
	return c
}

func (c *columns) of(card storyCard) *[]storyCard {
	switch {
	case card.Status == store.Completed && !card.InSprint:
		return &c.Earlier
	case !card.InSprint:
		return &c.Backlog
	case card.Status == store.Completed:
		return &c.Done
	case card.Status == store.InProgress:
		return &c.Doing
	}
	return &c.ToDo
}

// addMoves lets a column's cards go up, down, and across to another column.
func addMoves(cards []storyCard, place string, across move) {
	before := func(i int) string {
		if i >= len(cards) {
			return place
		}
		return fmt.Sprint(place, ":", cards[i].ID)
	}
	for i := range cards {
		var moves []move
		if i > 0 {
			moves = append(moves, move{"up", "Move up", before(i - 1)})
		}
		if i < len(cards)-1 {
			moves = append(moves, move{"down", "Move down", before(i + 2)})
		}
		moves = append(moves, across)
		cards[i].Moves = moves
	}
}

func (b *Board) boardPage(r *http.Request) (p page, err error) {
	var data struct {
		Sprint *sprintCard
		Gates  []*openGate
		columns
	}
	var stories []store.Entry
	if data.Sprint, stories, err = b.backlog(r.Context()); err != nil {
		return p, err
	}
	data.columns = newColumns(stories, data.Sprint)
	data.Gates, err = b.openGates(r.Context())
	return page{Template: "board", Section: "board", Title: "Board", Data: data}, err
}

// moveStory acts on a move's To. The first card that is moved into a sprint makes it.
func (b *Board) moveStory(r *http.Request, story int64) (string, error) {
	ctx := r.Context()
	place, next, _ := strings.Cut(field(r, "to"), ":")
	before, _ := sprint.ParseID(next) // Without one, the card goes last.
	if place == backlogPlace {
		return "", sprint.ToBacklog(ctx, b.store, story, before)
	} else if place != sprintPlace {
		return "", fault.New(fault.Input, "a card cannot be moved to %q", place)
	}
	active, err := b.store.ActiveSprint(ctx)
	if err != nil {
		return "", err
	} else if active != nil {
		return "", sprint.ToSprint(ctx, b.store, story, before)
	}
	_, _, err = sprint.Create(ctx, b.store, "", []int64{story})
	return "", err
}
