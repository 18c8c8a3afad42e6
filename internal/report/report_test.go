package report

import (
	"strings"
	"testing"

	"pear/internal/referee"
	"pear/internal/store"
)

func TestKeptBehaviourNeedsNoPerson(t *testing.T) {
	untestable := []referee.Criterion{{Text: "it is tidy", Status: referee.CriterionUnproven, Reason: "a refactoring"}}
	kept := Task{Title: "Tidy", Done: true, Status: "unproven", Criteria: untestable, BehaviourKept: true}
	unproven := Task{Title: "Document", Done: true, Status: "unproven"}
	verified := Task{Title: "Add", Done: true, Status: "verified"}
	for name, c := range map[string]struct {
		tasks              []Task
		lacking            []string
		standing, concerns string
	}{
		"alone":                  {[]Task{kept}, nil, "done, unproven, behaviour kept", ""},
		"beside a feature":       {[]Task{kept, verified}, nil, "done, unproven", ""},
		"beside unproven work":   {[]Task{kept, unproven}, nil, "done, unproven", Unproven},
		"in a commit that fails": {[]Task{kept}, []string{"rate.go"}, "done, unproven", Uncommitted},
	} {
		r := Report{Outcome: Outcome{Verdict: referee.Unproven, Tasks: c.tasks}, Lacking: c.lacking}
		r.Status = store.Done
		r.Complete(nil, nil)
		var kinds []string
		for _, concern := range r.Concerns {
			kinds = append(kinds, concern.Kind)
		}
		if r.Standing() != c.standing || strings.Join(kinds, ", ") != c.concerns {
			t.Errorf("%s: it is %q, and needs a person for %q", name, r.Standing(), kinds)
		}
		if body := r.Body(Page); !strings.Contains(body, "Tidy: **unproven, behaviour kept**") {
			t.Errorf("%s: the report is\n%s", name, body)
		}
	}
}
