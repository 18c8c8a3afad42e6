package store

import (
	"cmp"
	"slices"
	"time"
)

// The outcomes of a story that are not the referee's.
const (
	ByHand   = "by hand"  // a person completed it
	Reworded = "changed"  // the referee's verdict was on other words
	Reverted = "reverted" // its work is no longer in the tree
	Failing  = "failing"  // one of its tests or assertions fails
)

// Entry is a story with its part in one sprint. Status is the story's today;
// what became of it in this sprint is Outcome. A closed sprint keeps the words that it had.
//
// The store knows the words, but not the tree: show an entry only as sprint.Records gives it.
type Entry struct {
	Story
	Item        *Item       `json:"item,omitempty"`
	Spec        string      `json:"spec,omitempty"` // Markdown
	Assertions  []Assertion `json:"assertions"`
	Approved    bool        `json:"approved,omitempty"`     // it may be run as it is specified
	Outcome     string      `json:"outcome,omitempty"`      // the referee's verdict, or one of the outcomes above; empty while unfinished
	CompletedBy string      `json:"completed_by,omitempty"` // the person, if ByHand
	Proof       *Proof      `json:"proof,omitempty"`
	// Lapsed says that the story has lost its specification to new words or a new plan, and must be specified again.
	Lapsed bool `json:"lapsed,omitempty"`

	Sprint  int64     `json:"sprint,omitempty"`
	Ended   string    `json:"-"` // the outcome that it was completed with
	Needs   []int64   `json:"-"` // the stories of the sprint that it depends on
	Revised time.Time `json:"-"` // when a person last changed it

	// These follow from the tree and the sprint's run.
	Why     string `json:"why,omitempty"`     // it has lost its verdict
	Edited  bool   `json:"edited,omitempty"`  // its files have changed since its tests last ran
	Blocked string `json:"blocked,omitempty"` // why the run cannot go on with it without a person
	Skipped bool   `json:"skipped,omitempty"`
	InHand  bool   `json:"-"` // its work is in the run's tree
}

// Done reports whether the story was completed in this sprint.
func (e Entry) Done() bool { return e.Outcome != "" }

// Proof is what a story's verdict rests on.
type Proof struct {
	Run    string      `json:"run"`
	Commit string      `json:"commit,omitempty"`
	Before string      `json:"before,omitempty"` // the trees without its work, and with it
	After  string      `json:"after,omitempty"`
	Files  []ProofFile `json:"files,omitempty"` // in which those differ
	Tests  []ProofTest `json:"tests,omitempty"` // that failed before, and passed after
}

// ProofFile is a file that a story changed. Its versions are git blobs, and empty for no file.
type ProofFile struct {
	Path string `json:"path"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
	Seen string `json:"seen,omitempty"` // when the story's tests last ran
}

// ProofTest is one of a story's own tests, with its latest result.
type ProofTest struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	File    string `json:"file,omitempty"`
	Family  string `json:"family,omitempty"`
	Pattern string `json:"pattern,omitempty"` // finds its declaration, if its name is written in its file
	Status  string `json:"status"`            // passed, failed, skipped or missing
	Seen    string `json:"seen,omitempty"`    // the blob of its file at that result
}

// ending is how a story stood when its sprint closed.
type ending struct {
	Words   Words  `json:"words"`
	Outcome string `json:"outcome,omitempty"`
	Why     string `json:"why,omitempty"`
}

// entryRow is an entry with the words that its plan, its specification and its outcome were made for.
type entryRow struct {
	Entry
	plannedAs, specifiedAs, endedAs *Words
	atClose                         *ending
}

const entryFields = storyFields + ", sprint, item, spec, assertions, accepted, outcome, completed_by, proof, revised, planned_as, specified_as, ended_as, at_close"

func (r *entryRow) fields() []any {
	return append(r.columns(),
		&r.Sprint, document{&r.Item}, &r.Spec, document{&r.Assertions}, &r.Approved, &r.Ended, &r.CompletedBy, document{&r.Proof}, instant{&r.Revised},
		document{&r.plannedAs}, document{&r.specifiedAs}, document{&r.endedAs}, document{&r.atClose})
}

// resolve takes from an entry whatever was made for other words than those that it shows.
func (r entryRow) resolve() Entry {
	e := r.Entry
	e.Outcome = e.Ended
	if e.Item != nil {
		e.Needs = e.Item.DependsOn
	}
	if e.Done() {
		e.Changed = r.endedAs.outdated(e.Story)
		if e.Changed && e.Outcome != ByHand {
			e.Outcome = Reworded
		}
		return e
	}
	e.Proof = nil
	if r.plannedAs.outdated(e.Story) {
		e.Item = nil
	}
	if r.specifiedAs != nil && (e.Spec == "" || r.specifiedAs.outdated(e.Story)) {
		e.Lapsed, e.Approved, e.Spec, e.Assertions = true, false, "", []Assertion{}
	}
	return e
}

// resolveClosed is resolve as of the sprint's close.
func (r entryRow) resolveClosed() Entry {
	var then ending
	switch {
	case r.atClose != nil:
		then = *r.atClose
	case r.endedAs != nil:
		then.Words = *r.endedAs
	default:
		then.Words = r.Words()
	}
	r.Title, r.Description, r.Criteria = then.Words.Title, then.Words.Description, then.Words.Criteria
	e := r.resolve()
	e.Outcome, e.Why = cmp.Or(then.Outcome, e.Outcome), then.Why
	return e
}

// dropStrangers takes out of a sprint what its plan says of stories that have left it.
func (p *Sprint) dropStrangers() {
	hasLeft := func(story int64) bool {
		_, found := p.Entry(story)
		return !found
	}
	for i := range p.Stories {
		e := &p.Stories[i]
		e.Needs = slices.DeleteFunc(e.Needs, hasLeft)
		if e.Item != nil {
			e.Item.DependsOn = e.Needs
		}
	}
	p.Conversation = slices.DeleteFunc(p.Conversation, func(t Turn) bool {
		if t.Asked == nil || !slices.Contains(p.planned, t.Asked.Story) {
			return false
		}
		return hasLeft(t.Asked.Story)
	})
	unplanned := slices.ContainsFunc(p.Unfinished(), func(e Entry) bool { return e.Item == nil })
	p.PlanOutdated = p.Plan != nil && (unplanned || slices.ContainsFunc(p.planned, hasLeft))
}
