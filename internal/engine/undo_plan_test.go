package engine

import (
	"slices"
	"testing"

	"pear/internal/report"
)

func TestUntickingAnEditedPlan(t *testing.T) {
	// The run found the first "Check" done, and did the other two tasks.
	known := []report.Task{{ID: "1", Title: "Check", Status: "done"}, {ID: "2", Title: "Add tax", Status: "verified"}, {ID: "3", Title: "Check", Status: "unproven"}}
	for name, c := range map[string]struct {
		plan, want string
		missed     []string
	}{
		"equal titles": {plan: "- [x] Check\n- [x] Add tax\n- [x] Check", want: "- [x] Check\n- [ ] Add tax\n- [ ] Check"},
		"reworded":     {plan: "- [x] Check\n- [x] VAT\n- [x] Check", want: "- [x] Check\n- [ ] VAT\n- [ ] Check"},
		"shifted":      {plan: "- [x] New\n- [x] Check\n- [x] Add tax, at 20%\n- [x] Check", want: "- [x] New\n- [x] Check\n- [ ] Add tax, at 20%\n- [ ] Check"},
		"removed":      {plan: "- [ ] Other", want: "- [ ] Other"},
		"unknown":      {plan: "- [x] Other", want: "- [x] Other", missed: []string{"Add tax", "Check"}},
		"unreadable":   {plan: "No tasks", want: "No tasks", missed: []string{"Add tax", "Check"}},
	} {
		got, missed := untickTasks("PLAN.md", "", []byte(c.plan), []string{"Add tax", "Check"}, known)
		if string(got) != c.want || !slices.Equal(missed, c.missed) {
			t.Errorf("%s: got %q, and missed %q", name, got, missed)
		}
	}
}
