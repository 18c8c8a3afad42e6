package report

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/text"
)

// Task is where one task stands.
type Task struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Done      bool     `json:"done"`
	Status    string   `json:"status"`
	DependsOn []string `json:"depends_on"`
	Reason    string   `json:"reason,omitempty"` // why it is blocked
	// BehaviourKept says of an unproven task that it should alter no behaviour, and that the old tests run all of its changed code.
	BehaviourKept bool `json:"behaviour_kept,omitempty"`

	Criteria []referee.Criterion `json:"criteria"`
	Said     string              `json:"said,omitempty"`     // how its agents summed up the work, in the attempts that were kept
	Doubt    string              `json:"doubt,omitempty"`    // why it is unproven
	Rejected []string            `json:"rejected,omitempty"` // why, for each attempt that was
	Proof    []string            `json:"proof,omitempty"`    // the tests that turned green, where no criterion names any
}

// doneBefore is the status of a task that was done before the run.
const doneBefore = "done"

// behaviourKept follows the verdict of work that needs no person, although it is unproven.
const behaviourKept = ", behaviour kept"

func (t Task) keptBehaviour() bool { return t.BehaviourKept && t.Status == string(referee.Unproven) }

func (t Task) standing() string {
	if t.keptBehaviour() {
		return t.Status + behaviourKept
	}
	return t.Status
}

// Outcome is what a run keeps for its report, as the plan and the tree may change afterwards.
type Outcome struct {
	Verdict   referee.Verdict `json:"verdict,omitempty"` // of the whole run, if it came to that
	Why       string          `json:"why,omitempty"`     // it is unproven or rejected
	Counts    referee.Counts  `json:"tests,omitzero"`
	Unreached []string        `json:"unreached,omitempty"`
	NotRun    []string        `json:"not_run,omitempty"` // test files
	// ToMerge says that the work is on a branch that Pear made, in a repository with no remote to propose it to.
	ToMerge bool   `json:"to_merge,omitempty"`
	Tasks   []Task `json:"tasks"`
	Review
	Notices
}

// Concern is something that a person must decide before the work is merged.
type Concern struct {
	Kind string `json:"kind"`
	Task string `json:"task,omitempty"`
	Text string `json:"text"`
}

// The kinds of concern, the most pressing first.
const (
	Stopped         = "stopped"
	Uncommitted     = "uncommitted files"
	NotDone         = "not done"
	Open            = "open criterion"
	OpenFinding     = "open finding"
	Blocked         = "blocked"
	DisputedFinding = "disputed finding"
	Question        = "skipped question"
	ChangedTest     = "changed test"
	Unproven        = "unproven"
)

// Report is a run for someone who comes back to it.
type Report struct {
	Summary
	Outcome
	// Concerns are the part Decide. Only they make a pull request a draft.
	Concerns []Concern `json:"needs_person"`
	Assumed  []Item    `json:"assumed,omitempty"`
	// Passing are the warnings about the run's way, such as a step that was tried again, and not about its result.
	Passing []Item `json:"earlier_warnings,omitempty"`
	// Assumptions are those of Assumed that an agent gave with ASSUMED.
	Assumptions []Remark `json:"assumptions,omitempty"`
	Branch      string   `json:"branch"` // empty for a detached HEAD
	Start       string   `json:"start"`
	Commit      string   `json:"commit"`
	Issue       string   `json:"issue,omitempty"`
	Next        string   `json:"next"`
	// Lacking lists the uncommitted files without which the commit does not hold.
	Lacking []string `json:"uncommitted,omitempty"`
	// BehaviourKept says that of every task of the run.
	BehaviourKept bool `json:"behaviour_kept,omitempty"`
	// Pictures are the screenshots and traces of its browser tests.
	Pictures []Picture `json:"screenshots,omitempty"`
	// OfDiff is Do and Look at without the warnings.
	OfDiff Notices `json:"-"`
	// WantsPull says that the run was started with --pr.
	WantsPull bool `json:"-"`
}

// Complete derives the concerns and the next command from the rest of the report, and adds the steps' concerns and remarks.
func (r *Report) Complete(fromSteps []Concern, remarks []Item) {
	r.assume(remarks)
	r.Concerns = append(append([]Concern{}, fromSteps...), r.standing()...)
	add := func(kind, task, words string) { r.Concerns = append(r.Concerns, Concern{kind, task, words}) }
	for _, task := range r.Tasks {
		if task.Reason != "" {
			add(Blocked, task.Title, task.Reason)
		}
		for _, c := range task.Criteria {
			switch {
			case task.keptBehaviour():
			case c.Optional || c.Text == task.Title && c.Status == referee.CriterionOpen:
			case c.Status == referee.CriterionOpen && task.Reason != "":
				add(Open, task.Title, c.Text)
			case c.Status == referee.CriterionUnproven && task.Status == string(referee.Unproven):
				add(Unproven, task.Title, strings.TrimPrefix(c.Text+": "+c.Reason, task.Title+": "))
			}
		}
	}
	if len(r.Lacking) > 0 {
		add(Uncommitted, "", DescribeLacking(r.Lacking)+". Commit them before you push")
	}
	has := func(kind string) bool {
		return slices.ContainsFunc(r.Concerns, func(c Concern) bool { return c.Kind == kind })
	}
	kept, proven, others := r.countTasks()
	explained := kept > 0 && others == 0 && !has(Uncommitted)
	r.BehaviourKept = r.Verdict == referee.Unproven && explained && proven == 0
	if r.Verdict == referee.Unproven && !explained && !has(Unproven) && !has(Uncommitted) && !has(DisputedFinding) {
		r.Concerns = append(r.Concerns, r.doubts()...)
	}
	if r.Verdict == referee.Rejected && r.Status == store.Done && !has(OpenFinding) {
		add(Stopped, "", strings.TrimSuffix("the work as a whole is rejected: "+r.Why, ": "))
	}
	switch {
	case r.Undone:
		add(Stopped, "", "the run was undone")
	case r.Gate != nil:
		add(Stopped, "", "it waits at a gate: "+r.Gate.Question)
		r.Next = "pear answer " + r.ID + " " + r.Gate.Choices[0]
	case r.Status != store.Done:
		add(Stopped, "", Gist([]string{cmp.Or(r.Error, "it is "+string(r.Status))}))
		r.Next = "pear resume " + r.ID
	case r.Commit != r.Start && r.ToMerge:
		r.Next = "git merge " + text.ShellWords(r.Branch)
	case r.Commit != r.Start && r.Workflow != "plan":
		r.Next = "pear pr " + r.ID
	}
	order := []string{Stopped, Uncommitted, NotDone, Open, OpenFinding, Blocked, DisputedFinding, Question, ChangedTest, Unproven}
	slices.SortStableFunc(r.Concerns, func(a, b Concern) int { return cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind)) })
}

// doubts says why a run is unproven where no criterion does.
func (r Report) doubts() (concerns []Concern) {
	for _, task := range r.Tasks {
		if task.Doubt != "" && !task.keptBehaviour() {
			concerns = append(concerns, Concern{Unproven, task.Title, task.Doubt})
		}
	}
	if len(concerns) == 0 {
		return []Concern{{Kind: Unproven, Text: cmp.Or(r.Why, "no test shows all of this work")}}
	}
	return concerns
}

// countTasks sorts the run's own tasks into those that keep behaviour, those that a test shows, and the others.
func (r Report) countTasks() (kept, proven, others int) {
	for _, task := range r.Tasks {
		switch {
		case task.Status == doneBefore:
		case task.keptBehaviour():
			kept++
		case task.Status == string(referee.Verified), task.Status == string(referee.Red):
			proven++
		default:
			others++
		}
	}
	return kept, proven, others
}

// HasWork reports whether the run came far enough for its report to say more than its last line.
func (r Report) HasWork() bool { return len(r.Tasks) > 0 || r.Verdict != "" || len(r.Do) > 0 }

// Standing is the run's status, with its verdict once it is done.
func (r Report) Standing() string {
	switch {
	case r.Status != store.Done, r.Verdict == "":
		return string(r.Status)
	case r.BehaviourKept:
		return "done, " + string(r.Verdict) + behaviourKept
	}
	return "done, " + string(r.Verdict)
}
