package plan

import (
	"regexp"
	"slices"
	"strings"
)

// Criterion is one thing that a task must achieve.
type Criterion struct {
	Text     string
	Optional bool // the plan does not demand it, or has it ticked already
}

// Demands returns a task's acceptance criteria, or else its boxes, or else its title.
func (t Task) Demands() (criteria []Criterion) {
	for _, words := range t.Criteria {
		criteria = append(criteria, Criterion{Text: words})
	}
	if criteria != nil {
		return criteria
	}
	criteria = slices.Clone(t.Steps)
	if criteria == nil {
		return []Criterion{{Text: t.Title}}
	} else if !slices.ContainsFunc(criteria, func(c Criterion) bool { return !c.Optional }) {
		for i := range criteria { // Something must show the task.
			criteria[i].Optional = false
		}
	}
	return criteria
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
