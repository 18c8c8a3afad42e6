package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pear/internal/approval"
	"pear/internal/fault"
	"pear/internal/plan"
)

// brief writes each task as "id title <dependencies", with a leading + if it is done.
func brief(p *plan.Plan) string {
	var tasks []string
	for _, task := range p.Tasks {
		line := task.ID + " " + task.Title
		if task.Done {
			line = "+" + line
		}
		if len(task.DependsOn) > 0 {
			line += " <" + strings.Join(task.DependsOn, ",")
		}
		tasks = append(tasks, line)
	}
	return strings.Join(tasks, " | ")
}

func TestReadings(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"loose boxes":             {"-[ ] A\n[x] B\n• [ x ] C\n*\u00a0[\u00a0]\u00a0D", "1 A | +2 B | +3 C | 4 D"},
		"not boxes":               {"- [ ] A\n\n## Notes\n- [P] tasks = other files\n- [Story] a label\n- [x](link)\n- [1] Knuth\n\n[x]: /url", "1 A"},
		"tabs and old Macs":       {"- [x] A\r\t- [ ] step\r - [x] B\r", "1 A | +2 B"},
		"under a plain item":      {"- Server\n  - [ ] A\n  - [x] B\n- Client\n    - [ ] C", "1 A | +2 B | 3 C"},
		"optional steps":          {"- [x] 1. A\n  - [ ]\\* 1.1 Extra\n    - [ ] part\n- [x] 2. B\n- [ ] 2.1 Step\n- [x] 21. C", "+1 A | 2 B | +21 C"},
		"numbers in titles":       {"- [ ] 3 retries\n- [ ] UTF-8 names\n- [ ] 1.5 second limit", "1 3 retries | 2 UTF-8 names | 1.5 1.5 second limit"},
		"bold ids":                {"- [ ] **T001** [P] A\n- [ ] **Task 2: B**\n- [ ] **AB-3:** C", "T001 A | 2 B | AB-3 C"},
		"repeated ids":            {"### Task 1: A\n### Task 1: B\n### Task 2: C\nDepends on: 1", "1 A | 1-2 B | 2 C <1-2"},
		"comments":                {"- [ ] A <!-- later:\n- [ ] B\n-->\n- [ ] Lex `<!--`\n<!-- - [ ] C -->\n- [ ] Lex -->", "1 A | 2 Lex `<!--` | 3 Lex -->"},
		"front matter":            {"---\ntodo:\n- [ ] A\n---\n- [ ] B", "1 B"},
		"rules":                   {"---\n# Plan\n- [ ] A\n---\n- [ ] B", "1 A | 2 B"},
		"code":                    {"Text\n\n    - [ ] A\n\n- [ ] B\n  ```\n  - [ ] C\n  ```\n> - [ ] D", "1 B"},
		"details":                 {"<details>\n- [ ] A\n</details>", "1 A"},
		"heading styles":          {"## **Task 1:** A\n## **Task 2: B**\n## ✅ TASK #3 – C ##\n##Task 4. D\n## [x] Task 5: E\n\nTask 6: F\n---", "1 A | 2 B | +3 C | 4 D | +5 E | 6 F"},
		"headings as groups":      {"## Iteration 1\n### Task 1: A\n#### Steps\n- [x] a\n### Task 2: B\n### Notes\n- [x] n", "+1 A | 2 B"},
		"status":                  {"# Task 1: A\n**Status**: ✅ Complete\n- [ ] a\n# Task 2: B\nStatus: Not done\n- [x] b\n# Task 3: C\n- Status: 404 if missing\n- [x] c", "+1 A | 2 B | +3 C"},
		"order":                   {"### Task 1: A\n**Depends on:** Tasks 3-4\n### Task 2: B\nDependencies: None (beside Task 1)\n### Task 3: C\n### Task 4: D\nBlocked by:\n- C", "2 B | 3 C | 4 D <3 | 1 A <3,4"},
		"packages":                {"### Task 1: A\nDependencies: lodash 4.17, S3, UTF-8", "1 A"},
		"inline dependencies":     {"- [ ] T1 A (depends on T3)\n- [ ] T2 B\n- [x] T3 C", "T1 A (depends on T3) <T3 | T2 B | +T3 C"},
		"dependency on a step":    {"- [ ] 1. A\n  - [ ] 1.1 a\n  - [ ] 1.2 b\n    Depends on: 1.1\n- [ ] 2. B\n  - Depends on: 1.2", "1 A | 2 B <1"},
		"Ralph's priorities":      {`{"userStories": [{"id": "A", "title": "a"}, {"id": "B", "title": "b", "priority": 10, "dependsOn": ["C"]}, {"id": "C", "title": "c", "priority": "9", "passes": true}]}`, "+C c | B b <C | A a"},
		"Task Master's leftovers": {`{"tasks": [{"id": 1, "status": "deferred"}, {"id": "2", "title": "b", "status": "done", "dependencies": [1], "subtasks": [{"id": 1}]}, {"id": 3, "title": "c", "dependencies": ["2.1"]}]}`, "2 b | 3 c <2"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := brief(parse(t, "plan", c.source)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			tickAll(t, "plan", []byte(c.source))
		})
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	for source, want := range map[string]string{
		"- [ ] A\n<!--\n- [ ] B":                       "plan:2: this comment never closes",
		"- [ ] A\n  ~~~\n- [ ] B":                      "plan:2: this code fence never closes",
		"### Task 1: A\n\nDepends on: Task 7":          "plan:3: task 1 has an unknown dependency: 7",
		"### Task 1: A\nDepends on: 1":                 "plan:1: the dependencies form a cycle: 1 → 1",
		"-\x00 \x00":                                   "plan:1: this is not text",
		strings.Repeat(">", 1e5):                       "plan:1: this line is nested too deeply",
		"{\n\"tasks\": [\n{\"id\": 1},\n]}":            "plan:4: invalid character",
		"{\"tasks\": [\n\"Write it\"]}":                `plan:2: "tasks" must be a list of objects`,
		`{"holds": {"tasks": []}}`:                     `plan has no tag "master"`,
		`{"name": "shop"}`:                             "plan has no tasks",
		`{"tasks": [{"id": 1, "dependencies": [40]}]}`: "unknown dependency: 40",
	} {
		_, err := plan.Parse("plan", []byte(source), "")
		if fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), want) || fault.HintOf(err) == "" {
			t.Errorf("%.40q: got %v, want %q and a hint", source, err, want)
		}
	}
}

func TestRangesAreBounded(t *testing.T) {
	source := strings.Repeat("- [ ] A\n  Depends on: Tasks 1-1100\n", 1100)
	if _, err := plan.Parse("plan", []byte(source), ""); fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), "more than 1000000 dependencies") {
		t.Errorf("got %v", err)
	}
}

func TestEverythingAPlanSays(t *testing.T) {
	got := parse(t, "PLAN.md", strings.ReplaceAll(`# Plan: Fees

Charge for late books.

## Validation Commands
- 'go vet ./...' finds slips
- make lint
'''sh
# types
$ tsc \
--noEmit
'''

## Tasks

### Task 1: Cap the fee
Stop at the price.

- **Unlock:** **/fee_test.go, src/*.{ts,js} (renamed)
- **Acceptance criteria:**
  - [ ] A fee never passes
    the price

---

### Task 2: Describe it
**Untestable: only prose**

## Progress log
Monday: began.
`, "'", "`"))
	want := &plan.Plan{
		Title: "Fees", Context: "Charge for late books.", Commands: []string{"go vet ./...", "make lint", "tsc --noEmit"},
		Tasks: []plan.Task{
			{
				ID: "1", Title: "Cap the fee", Text: "Stop at the price.\n\n- **Unlock:** **/fee_test.go, src/*.{ts,js} (renamed)", DependsOn: []string{},
				Unlock: approval.Set{{Files: "**/fee_test.go"}, {Files: "src/*.{ts,js}"}}, Criteria: []string{"A fee never passes the price"},
			},
			{ID: "2", Title: "Describe it", Text: "**Untestable: only prose**", DependsOn: []string{}, Untestable: true},
		},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(plan.Plan{}), cmpopts.IgnoreFields(plan.Task{}, "Steps")); diff != "" {
		t.Error(diff)
	}
}

func TestTag(t *testing.T) {
	p, err := plan.Parse("tasks.json", sample(t, "taskmaster-tasks.json"), "holds")
	if want := "1 Reserve a book | 2 Expire a reservation <1"; err != nil || brief(p) != want {
		t.Errorf("got %v, %v; want %s", p, err, want)
	}
}

func TestTestsOnly(t *testing.T) {
	for source, want := range map[string]bool{
		"- [ ] T004 [P] [US1] Test borrowing in loan/borrow_test.go":   true,
		"- [ ] T010 [P] Contract test for POST /loans":                 true,
		"- [ ] Write failing unit tests for the cap":                   true,
		"### Tests for User Story 1\n- [ ] Late fees in tests/fee.py":  true,
		"- [ ] Add the cap and tests for it":                           false,
		"- [ ] Write tests for the cap, then implement it":             false,
		"- [ ] Add tests and docs":                                     false,
		"- [ ] Add test command":                                       false,
		"- [ ] Unit test framework":                                    false,
		"- [ ] Test mode for payments":                                 false,
		"- [ ] Write tests for the cap\n  - [ ] Implement the cap":     false,
		"### Tests for User Story 1\n- [ ] Create the model in app.py": false,
	} {
		if got := parse(t, "tasks.md", source).Tasks[0].TestsOnly; got != want {
			t.Errorf("%q: got %v", source, got)
		}
	}
}

func longPlan(tasks int) []byte {
	draft := plan.Draft{Title: "Long", Analysis: "Much to do."}
	for i := range tasks {
		draft.Tasks = append(draft.Tasks, plan.DraftTask{Title: fmt.Sprint("Step ", i), Description: "Do it.", Criteria: []string{"It works"}})
	}
	return draft.Markdown()
}

func TestContextDoesNotGrow(t *testing.T) {
	if short, long := parse(t, "a.md", string(longPlan(1))), parse(t, "a.md", string(longPlan(200))); short.Context != long.Context {
		t.Errorf("%q grew to %q", short.Context, long.Context)
	}
}
