package plan_test

import (
	"strings"
	"testing"

	"pear/internal/plan"
)

func TestFrontMatterGivesATicketItsTitle(t *testing.T) {
	for front, want := range map[string]string{
		"title: Add double":                               "Add double",
		"id: 7\nassignee: @ann\ntitle: CLI: mend #12":     "CLI: mend #12",
		"Title: 'It''s late'":                             "It's late",
		`title: "Say \"hi\""`:                             `Say "hi"`,
		`title: "Save" does nothing`:                      `"Save" does nothing`,
		"title: >-\n  Two lines\n  as one\nstatus: To Do": "Two lines as one",
		"title: Two lines\n  as one\nlabels:\n  - a":      "Two lines as one",
		"title: [WIP] Add double":                         "[WIP] Add double",
		`title = "From TOML"`:                             "From TOML",
		"name: A plan\nmeta:\n  title: Not this":          "A plan",
		"id: 7":                                           "Twice the number.",
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			job := plan.Job(strings.ReplaceAll("---\n"+front+"\n---\n\n## Description\n\nTwice the number.\n", "\n", newline), true)
			demands := job.Demands()
			if job.Title != want || demands[0].Text != want || demands[len(demands)-1].Text != "Twice the number." {
				t.Errorf("%q gives the title %q and %v, want %q", front, job.Title, demands, want)
			}
		}
	}
}

const cursorPlan = `---
name: Doubling
overview: Numbers: twice
todos:
  - id: half
    content: Add half(n)
    status: completed
  - id: triple
    content: Step 3: add triple(n), as in #12
    status: "in_progress"
    dependencies:
      - double
      - gone
  - id: gone
    content: Add nothing
    status: cancelled
  - id: double
    content: >-
      Add
      double(n)
  - {id: é, content: "Add é(n)", status: pending}
  - id: empty
    content: ""
    status:
isProject: false
---

# Doubling

- [ ] Looks right on a phone
`

func TestCursorKeepsItsTasksInFrontMatter(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n"} {
		data := []byte(strings.ReplaceAll(cursorPlan, "\n", newline))
		p, err := plan.Parse("a.plan.md", data, "")
		if err != nil {
			t.Fatal(err)
		}
		var titles []string
		for _, task := range p.Tasks {
			titles = append(titles, task.Title)
			if task.Done != (task.ID == "half") {
				t.Errorf("%s is done: %t", task.ID, task.Done)
			}
			now, err := plan.Parse("a.plan.md", data, "")
			if err != nil {
				t.Fatal(err)
			}
			data, _ = now.Tick(task.ID)
		}
		if got := strings.Join(titles, "|"); got != "Add half(n)|Add double(n)|Step 3: add triple(n), as in #12|Add é(n)|empty" {
			t.Errorf("the tasks are %s", got)
		}
		if p.Title != "Doubling" || !strings.HasPrefix(p.Context, "Numbers: twice") || !strings.Contains(p.Context, "Looks right") {
			t.Errorf("the plan is %q, with %q", p.Title, p.Context)
		}
		want := strings.NewReplacer("in_progress", "completed", "pending", "completed", "status:\n", "status: completed\n", "- id: double", "- status: completed\n    id: double").Replace(cursorPlan)
		if string(data) != strings.ReplaceAll(want, "\n", newline) {
			t.Errorf("ticked, the plan is\n%s", data)
		}
	}
}

func TestTodosThatAreNotYAMLAreAnError(t *testing.T) {
	_, err := plan.Parse("a.plan.md", []byte("---\ntodos:\n  - content: \"Add one\n    status: pending\n---\n- [ ] A box\n"), "")
	if err == nil || !strings.Contains(err.Error(), "a.plan.md:2: the todos in the front matter are not YAML") {
		t.Errorf("got %v", err)
	}
}

func FuzzCursor(f *testing.F) {
	f.Add(cursorPlan)
	f.Fuzz(func(t *testing.T, source string) {
		p, err := plan.Parse("a.plan.md", []byte(source), "")
		if err != nil {
			return
		}
		for _, task := range p.Tasks {
			if _, err := p.Tick(task.ID); err != nil {
				t.Error(err)
			}
		}
	})
}
