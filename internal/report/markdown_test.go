package report

import (
	"fmt"
	"strings"
	"testing"

	"pear/internal/referee"
	"pear/internal/store"
)

func TestNothingIsCutForGood(t *testing.T) {
	task := Task{Title: "Add", Done: true, Status: "verified"}
	var lookAt []Item
	for i := range 125 {
		words := fmt.Sprintf("%s the end of %d.", strings.Repeat("word ", 30), i)
		task.Criteria = append(task.Criteria, referee.Criterion{Text: words, Status: referee.CriterionProven, Tests: []string{"TestIt"}})
		lookAt = append(lookAt, Item{Kind: "suppression", Path: "a.go", Line: i + 1})
	}
	task.Criteria[100].Status = referee.CriterionUnproven
	r := Report{Outcome: Outcome{Tasks: []Task{task}, Notices: Notices{LookAt: lookAt}}}
	r.ID, r.Status = "k3f9", store.Done
	r.Complete(nil, nil)

	screen := r.Body(Screen)
	for _, want := range []string{"criteria proven: 124 of 125", "the end of 100: unproven", "the end of 0: proven", "`a.go:3`; and 122 more", "`pear report k3f9 --full`"} {
		if !strings.Contains(screen, want) || strings.Count(screen, "\n") > 30 {
			t.Errorf("the screen is long, or lacks %q:\n%s", want, screen)
		}
	}
	for _, limits := range []Limits{Page, Pull} {
		body := r.Body(limits)
		if strings.Count(body, "the end of") != 125 || !strings.Contains(body, "a.go:125") || strings.Contains(body, "Decide") {
			t.Errorf("the whole report is\n%s", body)
		}
	}
}

func TestARemarkIsMadeOnce(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{"Prices are in cents.", "prices are in `cents`", "Prices are in cents."},
		{"I assumed that prices are in cents", "The prices are in cents, as in cart.js", "The prices are in cents, as in cart.js"},
		{"it returns 1", "it returns -1", "it returns 1 | it returns -1"},
		{"it rounds", "it rounds down", "it rounds | it rounds down"},
		{"zero is valid", "zero is not valid", "zero is valid | zero is not valid"},
	} {
		var said []string
		for _, item := range Distinct([]Item{{Task: "One", Text: c.first}, {Task: "Two", Text: c.second}}) {
			said = append(said, item.Text)
		}
		if got := strings.Join(said, " | "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
