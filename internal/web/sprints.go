package web

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/workflow/sprint"
)

// sprintCard is a sprint with its run.
type sprintCard struct {
	store.Sprint
	Driver *runCard     // nil until a command has been run on it
	Step   *runningStep // nil unless that is at work
}

// Next is the goal that the sprint is ready for.
func (c sprintCard) Next() sprint.Goal { return sprint.Next(c.Sprint) }

// Tally sums up the sprint's assertions.
func (c sprintCard) Tally() sprint.Tally { return sprint.Count(c.Stories...) }

// Completed counts the stories that are.
func (c sprintCard) Completed() int { return len(sprint.Delivered(c.Sprint)) }

// Busy reports whether the sprint's run is at work, or waits for an answer.
func (c sprintCard) Busy() bool { return c.Driver != nil && (c.Driver.Live || c.Driver.Asking) }

// Doubted counts the completed stories that are not verified, by their outcomes.
func (c sprintCard) Doubted() (counts []string) {
	byOutcome := map[string]int{}
	for _, e := range c.Stories {
		if e.Done() && e.Outcome != string(referee.Verified) {
			byOutcome[e.Outcome]++
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(byOutcome)) {
		counts = append(counts, fmt.Sprint(byOutcome[outcome], " ", outcome))
	}
	return counts
}

// CanRun reports whether some of its stories are approved and unfinished.
func (c sprintCard) CanRun() bool {
	return len(c.Unfinished()) > 0 && sprint.Request{Goal: sprint.Run}.Check(c.Sprint) == nil
}

// milestone is a goal, and how far a sprint has come with it.
type milestone struct{ Goal, Status string }

// Milestones lists the goals from the first to the last.
func (c sprintCard) Milestones() (all []milestone) {
	status := "done"
	for _, goal := range []sprint.Goal{sprint.Plan, sprint.Approve, sprint.Run, sprint.Close} {
		if goal == c.Next() {
			all, status = append(all, milestone{string(goal), "in progress"}), "pending"
		} else {
			all = append(all, milestone{string(goal), status})
		}
	}
	return all
}

func (b *Board) sprintCard(ctx context.Context, s store.Sprint) (*sprintCard, error) {
	if s.Run == "" {
		return &sprintCard{Sprint: s}, nil
	}
	run, err := b.store.Run(ctx, s.Run)
	if err != nil {
		return nil, err
	}
	driver, err := b.runCard(ctx, run)
	if err != nil {
		return nil, err
	}
	step, err := b.runningStep(driver)
	return &sprintCard{s, &driver, step}, err
}

func (b *Board) sprintPage(r *http.Request) (p page, err error) {
	var data struct {
		*sprintCard
		Gate *openGate
	}
	id, err := sprint.ParseID(r.PathValue("sprint"))
	if err != nil {
		return p, err
	}
	found, err := b.records.Sprint(r.Context(), id)
	if err != nil {
		return p, err
	}
	if data.sprintCard, err = b.sprintCard(r.Context(), found); err == nil && data.Driver != nil {
		data.Gate, err = b.openGate(r.Context(), data.Driver.Run)
	}
	section := "board"
	if found.Stage == store.Closed {
		section = "history"
	}
	return page{Template: "sprint", Section: section, Title: found.Title, Data: data}, err
}

func (b *Board) historyPage(r *http.Request) (page, error) {
	past, err := b.records.Past(r.Context())
	cards := make([]sprintCard, len(past))
	for i, s := range past {
		cards[i].Sprint = s
	}
	return page{Template: "history", Section: "history", Title: "History", Data: cards}, err
}

func (b *Board) createSprint(r *http.Request) (string, error) {
	var ids []int64
	for _, word := range r.PostForm["story"] {
		id, err := sprint.ParseID(word)
		if err != nil {
			return "", err
		}
		ids = append(ids, id)
	}
	_, _, err := sprint.Create(r.Context(), b.store, field(r, "title"), ids)
	return "", err
}

func (b *Board) advanceSprint(r *http.Request) (string, error) {
	return b.pursue(r, []sprint.Goal{sprint.Plan, sprint.Approve, sprint.Run, sprint.Close})
}

// pursue starts the sprint command that a form names, and goes to the board to watch it.
func (b *Board) pursue(r *http.Request, allowed []sprint.Goal, words ...string) (string, error) {
	goal := sprint.Goal(field(r, "goal"))
	if !slices.Contains(allowed, goal) {
		return "", fault.New(fault.Input, "%q is not one of %s", goal, allowed)
	}
	_, err := b.launcher.start(r.Context(), []string{"sprint", string(goal)}, words...)
	return b.link(), err
}
