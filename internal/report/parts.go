package report

import (
	"fmt"
	"slices"

	"pear/internal/referee"
	"pear/internal/text"
)

// The titles of a report's parts, in their order.
const (
	Decide  = "Decide"
	Do      = "Do"
	LookAt  = "Look at"
	Assumed = "Assumed"
	Proof   = "Proof"
)

// Part is one part of a report. Every view draws the same parts.
type Part struct {
	Title string
	Items []Item
}

// Item is one thing that a part says.
type Item struct {
	// Kind sorts the items of a part, and is their label. Under Look at, it is the name of the rule.
	Kind string `json:"kind"`
	Task string `json:"task,omitempty"`
	Path string `json:"path,omitempty"` // from the root
	Line int    `json:"line,omitempty"`
	// InBase says that the line is gone, and is counted in the file as it was before the change.
	InBase bool `json:"in_base,omitempty"`
	// Text is plain, but for code between backticks.
	Text    string `json:"text"`
	Command string `json:"command,omitempty"` // to run at the root
	// Local says that the command names a place on this machine, and so is not published.
	Local bool `json:"local,omitempty"`

	// Under Proof.
	Status string   `json:"status,omitempty"` // of a task, a criterion or a reviewer's finding
	Tests  []string `json:"tests,omitempty"`
	Items  []Item   `json:"items,omitempty"` // of a task, its criteria and attempts; of the review, its findings
}

// The kinds of item under Do.
const (
	Install  = "install"
	Migrate  = "migrate"
	Variable = "set"
	Copy     = "copy"
)

// Warning is the kind of what a run warned of and no rule names.
const Warning = "warning"

// The kinds of item under Assumed.
const (
	Note       = "note"
	Assumption = "assumption"
	Background = "background"
)

// The kinds of item under Proof.
const (
	OfTask      = "task"
	OfCriterion = "criterion"
	OfSummary   = "the agent says"
	OfRejection = "rejected attempt"
	OfReview    = "review"
	OfFinding   = "finding"
	OfPassing   = "earlier warning"
)

// Place is where an item is, as path:line, or "".
func (i Item) Place() string {
	if i.Line == 0 {
		return i.Path
	}
	return fmt.Sprintf("%s:%d", i.Path, i.Line)
}

// Same reports whether two items say the same of the same file.
func (i Item) Same(other Item) bool {
	return i.Kind == other.Kind && i.Path == other.Path && i.Text == other.Text
}

// Notices is what a change asks of a person beside its verdict.
type Notices struct {
	Do     []Item `json:"do,omitempty"`
	LookAt []Item `json:"look_at,omitempty"`
}

// Add takes in those of some notices that are new.
func (n *Notices) Add(more Notices) {
	n.Do, n.LookAt = withNew(n.Do, more.Do), withNew(n.LookAt, more.LookAt)
}

func withNew(items, more []Item) []Item {
	isKnown := func(item Item) bool { return slices.ContainsFunc(items, item.Same) }
	return slices.Concat(items, slices.DeleteFunc(slices.Clone(more), isKnown))
}

// Parts returns Do and Look at, without one that is empty.
func (n Notices) Parts() []Part { return withItems(Part{Do, n.Do}, Part{LookAt, n.LookAt}) }

// Parts returns the report's parts, without those that are empty. Nothing in them is cut.
func (r Report) Parts() []Part {
	return withItems(
		Part{Decide, r.decisions()},
		Part{Do, r.Do},
		Part{LookAt, r.LookAt},
		Part{Assumed, r.Assumed},
		Part{Proof, r.proof()},
	)
}

func withItems(parts ...Part) []Part {
	return slices.DeleteFunc(parts, func(p Part) bool { return len(p.Items) == 0 })
}

func (r Report) decisions() (items []Item) {
	for _, c := range r.Concerns {
		items = append(items, Item{Kind: c.Kind, Task: c.Task, Text: c.Text})
	}
	return items
}

func (r Report) proof() (items []Item) {
	for _, task := range r.Tasks {
		if task.Status != doneBefore {
			items = append(items, task.item())
		}
	}
	if r.State != "" {
		items = append(items, r.reviewItem())
	}
	if len(r.Passing) > 0 {
		items = append(items, Item{Kind: OfPassing, Text: text.Count(len(r.Passing), "warning") + " on the way", Items: r.Passing})
	}
	return items
}

func (t Task) item() Item {
	item := Item{Kind: OfTask, Text: t.Title, Status: t.standing(), Tests: t.Proof}
	for _, c := range t.Criteria {
		switch {
		case c.Status == referee.CriterionBackground:
		case c.Text == t.Title:
			item.Tests = slices.Concat(item.Tests, c.Tests)
		default:
			item.Items = append(item.Items, Item{Kind: OfCriterion, Text: c.Text, Status: standingOf(c), Tests: c.Tests})
		}
	}
	for _, why := range t.Rejected {
		item.Items = append(item.Items, Item{Kind: OfRejection, Text: why})
	}
	if t.Said != "" {
		item.Items = append(item.Items, Item{Kind: OfSummary, Text: t.Said})
	}
	return item
}

func standingOf(c referee.Criterion) string {
	if c.Reason == "" {
		return string(c.Status)
	}
	return string(c.Status) + " (" + c.Reason + ")"
}
