package report

import (
	"cmp"
	"fmt"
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
	Said     string              `json:"said,omitempty"`  // how its last agent summed up the work
	Proof    []string            `json:"proof,omitempty"` // the tests that turned green, where no criterion names any
}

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
	Counts    referee.Counts  `json:"tests,omitzero"`
	Unreached []string        `json:"unreached,omitempty"`
	NotRun    []string        `json:"not_run,omitempty"` // test files
	Tasks     []Task          `json:"tasks"`
	Review
}

// Concern is something that needs a person.
type Concern struct {
	Kind string `json:"kind"`
	Task string `json:"task,omitempty"`
	Text string `json:"text"`
}

// The kinds of concern, the most pressing first.
const (
	Stopped         = "stopped"
	Uncommitted     = "uncommitted files"
	Open            = "open criterion"
	OpenFinding     = "open finding"
	Blocked         = "blocked"
	DisputedFinding = "disputed finding"
	Question        = "skipped question"
	Note            = "note"
	ChangedTest     = "changed test"
	Unproven        = "unproven"
	Unreached       = "untested code"
)

// Report is a run for someone who comes back to it.
type Report struct {
	Summary
	Outcome
	Concerns []Concern `json:"needs_person"`
	// Assumptions need nobody, but a reviewer may want to know them.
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
	// WantsPull says that the run was started with --pr.
	WantsPull bool `json:"-"`
}

// Complete derives the concerns and the next command from the rest of the report, and adds those of the steps.
func (r *Report) Complete(fromSteps []Concern) {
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
	for _, place := range r.Unreached {
		add(Unreached, "", place)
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
		add(Unproven, "", "no test shows all of this work")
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
	case r.Commit != r.Start && r.Workflow != "plan":
		r.Next = "pear pr " + r.ID
	}
	order := []string{Stopped, Uncommitted, Open, OpenFinding, Blocked, DisputedFinding, Question, Note, ChangedTest, Unproven, Unreached}
	slices.SortStableFunc(r.Concerns, func(a, b Concern) int { return cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind)) })
}

// countTasks sorts the run's own tasks into those that keep behaviour, those that a test shows, and the others.
func (r Report) countTasks() (kept, proven, others int) {
	for _, task := range r.Tasks {
		switch {
		case task.Status == "done": // before this run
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

// Limits bounds the lines of a report's parts.
type Limits struct {
	ofOneKind, ofTasks int
	said               bool // each task comes with its agent's words
}

// The sizes of a report.
var (
	Screen = Limits{3, 16, false}
	Page   = Limits{15, 120, true}
)

// Markdown writes the report with its heading and the next command.
func (r Report) Markdown(limits Limits) string {
	markdown := fmt.Sprintf("# %s: %s\n", text.Prose(r.Title), r.Standing()) + r.Body(limits) + r.pictures(limits.ofOneKind)
	if r.Next != "" {
		markdown += "\nNext: " + text.Span(r.Next) + "\n"
	}
	return markdown
}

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

// Body is the report's sections.
func (r Report) Body(limits Limits) string {
	facts := fmt.Sprintf("Run %s on %s: %s.", text.Span(r.ID), text.Prose(cmp.Or(r.Branch, "a detached HEAD")), Spending(r.Totals))
	if r.Verdict != "" {
		facts = fmt.Sprintf("Pear ran the tests: %d passed, %d failed, %d skipped. %s", r.Counts.Passed, r.Counts.Failed, r.Counts.Skipped, facts)
	}
	return text.Section("Needs a person", cmp.Or(r.concerns(limits.ofOneKind), "Nothing.")) +
		text.Section("Tasks", r.tasks(limits)) +
		r.ReviewSection(limits.ofOneKind+2) +
		text.Section("Assumed", r.remarks(r.Assumptions, limits.ofOneKind)) +
		text.Section("Set aside as background", r.remarks(r.background(), limits.ofOneKind)) +
		"\n" + facts + "\n"
}

func (r Report) concerns(most int) (list string) {
	shown := map[string]int{}
	for i, c := range r.Concerns {
		if shown[c.Kind]++; shown[c.Kind] <= most {
			about := ""
			if c.Task != "" && len(r.Tasks) != 1 {
				about = " (" + text.Prose(text.Line(c.Task, 50)) + ")"
			}
			list += fmt.Sprintf("- **%s%s**%s: %s\n", strings.ToUpper(c.Kind[:1]), c.Kind[1:], about, text.Prose(text.Line(c.Text, 700)))
		} else if i+1 == len(r.Concerns) || r.Concerns[i+1].Kind != c.Kind {
			list += fmt.Sprintf("- … and %d more of these, which `pear report %s --json` lists\n", shown[c.Kind]-most, r.ID)
		}
	}
	return list
}

// tasks lists the run's tasks with their criteria, or without if those do not fit.
func (r Report) tasks(limits Limits) string {
	most := limits.ofTasks
	var brief, full []string
	for _, task := range r.Tasks {
		if task.Status == "done" {
			continue // before this run
		}
		line := "- " + text.Prose(text.Line(task.Title, 100)) + ": **" + task.standing() + "**"
		brief, full = append(brief, line), append(full, line)
		if len(task.Proof) > 0 {
			full[len(full)-1] += ", by " + testNames(task.Proof)
		}
		for _, c := range task.Criteria {
			switch {
			case c.Status == referee.CriterionBackground:
			case len(c.Tests) > 0 && c.Text == task.Title:
				full[len(full)-1] += ", by " + testNames(c.Tests)
			case len(c.Tests) > 0:
				full = append(full, fmt.Sprintf("  - %s: %s, by %s", text.Prose(text.Line(c.Text, 100)), c.Status, testNames(c.Tests)))
			case c.Text != task.Title && task.Done:
				full = append(full, fmt.Sprintf("  - %s: %s", text.Prose(text.Line(c.Text, 100)), text.Prose(text.Line(cmp.Or(c.Reason, string(c.Status)), 100))))
			}
		}
		if limits.said && task.Said != "" {
			full = append(full, "  - The agent says: "+text.Prose(task.Said))
		}
	}
	if len(full) <= most {
		brief = full
	} else if len(brief) > most {
		brief = append(brief[:most], "- … and "+text.Count(len(brief)-most, "more task"))
	}
	return strings.Join(brief, "\n")
}

func testNames(tests []string) string {
	const few = 3
	var names []string
	for _, test := range tests {
		parts := strings.Split(test, "::")
		if name := text.Span(text.Line(parts[len(parts)-1], 80)); len(names) < few && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(tests) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(tests)-len(names))
	}
	return strings.Join(names, ", ")
}
