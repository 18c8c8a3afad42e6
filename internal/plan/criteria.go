package plan

import (
	"regexp"
	"slices"
	"strings"
)

// Criterion is one thing that a task must achieve.
type Criterion struct {
	Text     string `json:"text"`
	Optional bool   `json:"optional,omitempty"` // the plan does not demand it, or has it ticked already
	Firm     bool   `json:"firm,omitempty"`     // it is an acceptance criterion or a box, and so no mere background
}

// Demands returns a request's statements. For a plan's task it returns the
// acceptance criteria, or else the boxes, or else the sentences of its title and text.
func (t Task) Demands() (criteria []Criterion) {
	switch {
	case len(t.Statements) > 0:
		criteria = slices.Clone(t.Statements)
	case len(t.Criteria) > 0:
		for _, words := range t.Criteria {
			criteria = append(criteria, Criterion{Text: words, Firm: true})
		}
	case len(t.Steps) > 0:
		criteria = slices.Clone(t.Steps)
	default:
		criteria = statements(t.Title, requestLines(t.Text))
	}
	if len(criteria) == 0 {
		criteria = []Criterion{{Text: t.Title}}
	}
	if len(criteria) == 1 {
		criteria[0].Firm = true
	}
	if !slices.ContainsFunc(criteria, func(c Criterion) bool { return !c.Optional }) {
		for i := range criteria { // Something must show the task.
			criteria[i].Optional = false
		}
	}
	return criteria
}

// WithOneCriterion returns a task whose title is all that it demands, as its text only explains that.
func (t Task) WithOneCriterion() Task {
	t.Statements = []Criterion{{Text: t.Title}}
	return t
}

// Prose returns a task's Text without the lines of its Steps.
func (t Task) Prose() string {
	var kept strings.Builder
	for words := range strings.Lines(t.Text) {
		if b := (&line{kind: prose, text: strings.TrimSuffix(words, "\n")}).box(); b != nil {
			if _, title := b.number(); slices.ContainsFunc(t.Steps, func(step Criterion) bool { return step.Text == oneLine(title) }) {
				continue
			}
		}
		kept.WriteString(words)
	}
	return strings.TrimSpace(kept.String())
}

var (
	checkpointTitle = regexp.MustCompile(`(?i)^\W*(?:(?:final |last )?checkpoint(?: \d+)?\W*(?:$|[:(–—-])|` +
		`(?:ensure|verify|check|confirm|make sure)(?: that)? (?:all |the |existing |unit |project's )*(?:tests|checks|test suite|suite|build|linters?|CI)\b.*\b(?:pass|passes|passing|green|succeeds?)\b|` +
		`(?:re-?)?run (?:all |the |full |whole |entire |existing |unit |project's )*(?:tests|checks|test suite|suite|linters?)\W*(?:$|[,(` + "`" + `]|\b(?:and|to (?:verify|confirm|check|ensure))\b))`)
	asksForWork = regexp.MustCompile(`(?i)(?:\band|\bthen|[,;:–—-])\s+(?:implement|add|build|create|refactor|update|write|remove|document|publish|deploy|tag)\b`)
)

// IsCheckpoint reports whether a task asks only that the tests and checks pass.
func (t Task) IsCheckpoint() bool {
	return checkpointTitle.MatchString(t.Title) && !asksForWork.MatchString(t.Title) && !slices.ContainsFunc(t.Steps, func(step Criterion) bool {
		return !step.Optional && asksForWork.MatchString(", "+step.Text)
	})
}
