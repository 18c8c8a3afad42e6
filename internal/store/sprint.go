package store

import (
	"slices"
	"time"
)

// Stage is how far a sprint has come. It follows from the sprint's other fields.
type Stage string

// The stages of a sprint.
const (
	Created  Stage = "created"
	Planned  Stage = "planned"
	Approved Stage = "approved"
	Closed   Stage = "closed"
)

// Sprint is some stories that are planned, built and archived together.
type Sprint struct {
	ID           int64     `json:"id"`
	Title        string    `json:"title"` // empty while it is named after its stories
	Description  string    `json:"description"`
	Stage        Stage     `json:"stage"`
	Run          string    `json:"run,omitempty"` // the run that all its commands go on with
	Stories      []Entry   `json:"stories"`       // in plan order
	Conversation []Turn    `json:"conversation"`
	Plan         *Plan     `json:"plan,omitempty"`
	Closing      *Closing  `json:"closing,omitempty"`
	Created      time.Time `json:"created"`
	Approved     time.Time `json:"approved,omitzero"`
	Closed       time.Time `json:"closed,omitzero"`
	Revised      time.Time `json:"-"` // when a person last changed one of its stories
	// PlanOutdated says that a story has joined, left or been reworded since the plan was made.
	PlanOutdated bool `json:"plan_outdated,omitempty"`

	planned []int64 // the stories that the plan was made for
}

// Entry returns one of the sprint's stories, and whether it has that story.
func (p Sprint) Entry(story int64) (Entry, bool) {
	if i := slices.IndexFunc(p.Stories, func(e Entry) bool { return e.ID == story }); i >= 0 {
		return p.Stories[i], true
	}
	return Entry{}, false
}

// Unfinished lists the stories that the sprint has not completed, in plan order.
func (p Sprint) Unfinished() []Entry { return slices.DeleteFunc(slices.Clone(p.Stories), Entry.Done) }

// settle works out the fields that follow from the others.
func (p *Sprint) settle() {
	if !p.Closed.IsZero() {
		p.Stage = Closed
		return
	}
	p.dropStrangers()
	if slices.ContainsFunc(p.Unfinished(), func(e Entry) bool { return !e.Approved }) {
		p.Approved = time.Time{}
	}
	switch {
	case !p.Approved.IsZero():
		p.Stage = Approved
	case p.Plan != nil:
		p.Stage = Planned
	default:
		p.Stage = Created
	}
}

// Item is a story's part of the plan. The tags also describe it to the planner.
type Item struct {
	Title      string   `json:"title" jsonschema:"the work, in one imperative line"`
	Approach   string   `json:"approach"`
	Creates    []string `json:"creates" jsonschema:"new files, by their paths from the project's root"`
	Modifies   []string `json:"modifies" jsonschema:"existing files that change"`
	DependsOn  []int64  `json:"depends_on" jsonschema:"the ids of earlier stories that this one needs"`
	Complexity string   `json:"complexity" jsonschema:"low, medium or high"`
	Notes      string   `json:"notes,omitempty"`
	Unlock     []string `json:"unlock,omitempty" jsonschema:"existing test files that must change, since behaviour or names do"`
}

// Plan is the part of a sprint's plan that belongs to no one story.
type Plan struct {
	Components []string `json:"shared_components" jsonschema:"what several stories use: its name, file and purpose"`
	Risks      []string `json:"risks" jsonschema:"what could go wrong, and what to do about it"`
	Changes    []string `json:"changes,omitempty" jsonschema:"in a revision, each difference from the plan so far"`
}

// Question is an ambiguity that the planner found.
type Question struct {
	Story       int64    `json:"story" jsonschema:"the story's id, or 0 if it is about the whole sprint"`
	Question    string   `json:"question"`
	Reason      string   `json:"reason" jsonschema:"what depends on the answer"`
	Suggestions []string `json:"suggestions" jsonschema:"likely answers, the best first"`
	Priority    string   `json:"priority" jsonschema:"low, medium or high"`
}

// Turn is one exchange of a sprint's planning: a question with the person's
// answer, or, with no question, their feedback on the plan.
type Turn struct {
	Asked   *Question `json:"asked,omitempty"`
	Reply   string    `json:"reply,omitempty"`
	Skipped bool      `json:"skipped,omitempty"`
	Heeded  bool      `json:"heeded,omitempty"` // the plan was written after the reply
}

// Open reports whether the turn waits for the person.
func (t Turn) Open() bool { return t.Reply == "" && !t.Skipped }

// Assertion is a fact that a story promises, with its latest result.
type Assertion struct {
	ID        string         `json:"id"`
	Criterion int            `json:"criterion,omitempty"` // counted from 1; 0 is the story as a whole
	Type      string         `json:"type"`
	Target    string         `json:"target"`
	Message   string         `json:"message"`
	Fields    map[string]any `json:"assertion"`
	Vacuous   bool           `json:"vacuous,omitempty"` // it held before the work, so it proves nothing
	Status    string         `json:"status,omitempty"`  // passed, failed or error; empty if not evaluated
	Detail    string         `json:"detail,omitempty"`
}

// Closing is what was found and done when a sprint was closed.
type Closing struct {
	Verdict        string   `json:"verdict"` // the referee's, on all of the work
	Recommendation string   `json:"recommendation"`
	Reviewed       bool     `json:"reviewed,omitempty"`
	Findings       []string `json:"findings,omitempty"` // the reviewer's
	Commit         string   `json:"commit,omitempty"`   // the closing commit, if one was made
}
