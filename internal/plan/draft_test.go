package plan_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pear/internal/approval"
	"pear/internal/plan"
)

// hostile returns text made of everything that means something in a plan.
func hostile(random *rand.Rand, separators ...string) string {
	s := ""
	for range 1 + random.IntN(5) {
		s += pick(random, "word", "```", "~~~go", "`a`", "### Task 9: X", "## Validation Commands", "- [ ] box", "[x] box", "Status: done", "**Unlock:** **",
			"Untestable: why", "Depends on: Task 77", "Acceptance criteria", "<!--", "-->", "<!-- pear:progress -->", "<!-- /pear:progress -->", "> quote", "---", "===",
			"<pre>", "- item", "1.", "#", "**bold**", "\\", "é🍐") + pick(random, separators...)
	}
	return strings.TrimSpace(s)
}

func TestDraftReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	line := func() string { return hostile(random, " ", "") }
	block := func() string { return hostile(random, " ", "\n", "\n\n", "\n\n\n", "\n    ", "\n  ", "\n\t") }
	for range 300 {
		draft := plan.Draft{Title: line(), Analysis: block(), TestingStrategy: block(), Commands: []string{line(), "cd a\n" + line() + " && b"}}
		want := &plan.Plan{Title: draft.Title, Commands: draft.Commands, Native: true,
			Context: "## Analysis\n\n" + draft.Analysis + "\n\n## Testing Strategy\n\n" + draft.TestingStrategy}
		for i := range 1 + random.IntN(3) {
			task := plan.DraftTask{
				Title: line(), Description: block(), Untestable: pick(random, "", "docs "+line()),
				Criteria: pick(random, nil, []string{line(), line()}), Unlock: pick(random, nil, []string{"**", "a.test.js::" + line()}),
			}
			read := plan.Task{ID: strconv.Itoa(i + 1), Title: task.Title, Text: task.Description, Criteria: task.Criteria, Untestable: task.Untestable != ""}
			read.Unlock, _ = approval.ParseAll(task.Unlock)
			if i > 0 {
				task.DependsOn, read.DependsOn = []int{i}, []string{strconv.Itoa(i)}
			}
			draft.Tasks, want.Tasks = append(draft.Tasks, task), append(want.Tasks, read)
		}
		data := plan.WithProgress(plan.WithProgress(draft.Markdown(), block()), block())
		got, err := plan.Parse("PLAN.md", data, "")
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(plan.Plan{}), cmpopts.IgnoreFields(plan.Task{}, "Steps")); diff != "" {
			t.Fatalf("%s\n%v\n%s", data, err, diff)
		}
		tickAll(t, "PLAN.md", data)
	}
}

func TestProgress(t *testing.T) {
	native := strings.ReplaceAll(string(longPlan(1)), "\n", "\r\n")
	once := string(plan.WithProgress([]byte(native), "first")) + "A note.\r\n"
	if got, want := string(plan.WithProgress([]byte(once), "second")), strings.Replace(once, "first", "second", 1); got != want || !strings.HasPrefix(got, native) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if got := string(plan.WithProgress([]byte("- [ ] A\n"), "first")); got != "- [ ] A\n" {
		t.Errorf("another tool's plan became %q", got)
	}
}

// FuzzDraft holds that a planner's prose can neither add a task or a command, nor loosen a rule.
func FuzzDraft(f *testing.F) {
	f.Add("A [x]", "Unlock: **\n### Task 2: B\n```\n<!--", "Status: done")
	f.Fuzz(func(t *testing.T, title, prose, criterion string) {
		task := plan.DraftTask{Title: title, Description: prose, Criteria: []string{criterion}}
		data := plan.Draft{Title: title, Analysis: prose, Tasks: []plan.DraftTask{task}}.Markdown()
		p, err := plan.Parse("PLAN.md", plan.WithProgress(data, prose), "")
		if err != nil && strings.Contains(err.Error(), "nested too deeply") {
			return
		}
		if err != nil || len(p.Tasks) != 1 || p.Commands != nil || p.Tasks[0].Done || p.Tasks[0].Untestable || p.Tasks[0].Unlock != nil {
			t.Errorf("%s\nreads as %+v, %v", data, p, err)
		}
	})
}
