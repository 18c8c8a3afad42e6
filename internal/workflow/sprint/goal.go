package sprint

import (
	"slices"

	"pear/internal/approval"
	"pear/internal/fault"
	"pear/internal/store"
)

// Goal is what a command asks of the sprint's run. It is the command's name.
type Goal string

// The goals.
const (
	Plan    Goal = "plan"
	Approve Goal = "approve"
	Run     Goal = "run"
	Work    Goal = "work"
	Close   Goal = "close"
)

// Next returns the goal that a sprint is ready for, or nothing once it is closed.
func Next(p store.Sprint) Goal {
	switch {
	case p.Stage == store.Closed:
		return ""
	case len(p.Unfinished()) == 0:
		return Close
	case p.Stage == store.Created:
		return Plan
	case p.PlanOutdated && !slices.ContainsFunc(p.Stories, wasSpecified):
		return Plan
	case p.Stage == store.Planned:
		return Approve
	}
	return Run
}

func wasSpecified(e store.Entry) bool { return e.Spec != "" || e.Lapsed }

// Request is a goal with its command's arguments.
type Request struct {
	Goal Goal `json:"goal"`

	Story  int64        `json:"story,omitempty"` // the one to run or work on; 0 is all
	NoRed  bool         `json:"no_red,omitempty"`
	Unlock approval.Set `json:"unlock,omitempty"`

	AllowFailing bool `json:"allow_failing,omitempty"`
	Abandon      bool `json:"abandon,omitempty"` // close without judging or asking
}

// Check says why a sprint is not ready for the request, or returns nil.
func (q Request) Check(p store.Sprint) error {
	left := p.Unfinished()
	switch {
	case len(left) == 0 && (q.Goal == Plan || q.Goal == Approve):
		return fault.New(fault.Input, "the sprint has no story left to %s", q.Goal).Hint("`pear sprint close` archives it.")
	case len(left) > 0 && p.Plan == nil && (q.Goal == Approve || q.Goal == Run):
		return fault.New(fault.Input, "the sprint has no plan yet").Hint("`pear sprint plan` makes one. `pear sprint work STORY` works without a plan.")
	case len(left) > 0 && q.Goal == Run && !slices.ContainsFunc(left, func(e store.Entry) bool { return e.Approved }):
		return errUnapproved()
	case q.Story == 0:
		return nil
	}
	return q.checkStory(p)
}

func (q Request) checkStory(p store.Sprint) error {
	entry, err := unfinishedEntry(p, q.Story)
	switch {
	case err != nil:
		return err
	case entry.Lapsed:
		return errLapsed(entry)
	case q.Goal == Run && !entry.Approved:
		return errUnapproved()
	}
	for _, id := range entry.Needs {
		switch needed, _ := p.Entry(id); {
		case !needed.Done():
			return fault.New(fault.Input, "story %d depends on story %d, which is not completed", q.Story, id).Hint("Complete that story first: pear sprint %s %d", q.Goal, id)
		case !delivered(needed):
			return fault.New(fault.Input, "story %d depends on story %d, which was reverted", q.Story, id).Hint("Reopen that story, and complete it first: pear story edit %d --status pending", id)
		}
	}
	return nil
}

func errUnapproved() error {
	return fault.New(fault.Input, "the sprint is not approved as it stands").Hint("`pear sprint approve` gives each story its specification and assertions.")
}

func errLapsed(e store.Entry) error {
	return fault.New(fault.Input, "story %d or its plan has changed since it was specified", e.ID).Hint("`pear sprint approve` gives it a new specification and assertions.")
}

// builds reports whether the request is to build a story.
func (q Request) builds(story int64) bool {
	return (q.Goal == Run || q.Goal == Work) && (q.Story == 0 || q.Story == story)
}
