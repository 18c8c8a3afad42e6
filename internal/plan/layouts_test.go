package plan

import (
	"fmt"
	"strings"
	"testing"
)

// TestLayouts spells each task as "id title", with "done" and what it waits for.
func TestLayouts(t *testing.T) {
	for name, c := range map[string]struct{ source, want, doubt string }{
		"notes.md": {
			"## Tasks\n- [x] Task 1: A\n- [ ] Task 2: B\n## Definition of Done\n- [ ] Reviewed\n## Optional\n- [ ] C\n## Completion Notes\n### Task 1: Findings\nStatus: Complete",
			"1 A done; 2 B", `2, at "Definition of Done", "Optional"`,
		},
		"checklist.md": {"## Acceptance criteria\n- [ ] A", "1 A", ""},
		"marks.md":     {"## ✅ Task 1: A\n## Task 2: B (DONE)\n## Task 3: C ✅ COMPLETE\n- [ ] c\n## Task 4: Mark an order as done", "1 A done; 2 B done; 3 C done; 4 Mark an order as done", ""},
		"steps.md":     {"## Step 1: A\n- [x] a\n## Step 2: B\n- [ ] b\n- [ ] c", "1 A done; 2 B", ""},
		"inner.md":     {"## Task 1: A\n### Step 1: a\n- [ ] a", "1 A", ""},
		"tongues.md":   {"## Aufgabe 1: A\n## 任务 2：B\n## Задача 3. C", "1 A; 2 B; 3 C", ""},
		"phases.md": {
			"## Phase 1: Setup\n- [ ] T001 A\n## Phase 2: User Story 1\n- [ ] T002 B\n## Phase 3: User Story 2\n- [ ] T003 C\n## Phase 4: Polish\n- [ ] T004 D",
			"T001 A; T002 B after T001; T003 C after T001; T004 D after T002 T003", "",
		},
		"waves.md": {
			"- [ ] 1. A\n  - [ ] 1.1 a\n- [ ] 2. B\n  - [ ] 2.1 b\n- [ ] 3. C\n  - [ ] 3.1 c\n\n## Task Dependency Graph\n\n```json\n" + `{"waves": [{"tasks": ["1.1", "2.1"]}, {"tasks": ["3.1"]}]}` + "\n```",
			"1 A; 2 B; 3 C after 1 2", "",
		},
		"gsd.md": {
			"<tasks>\n<task type=\"auto\" status=\"done\">\n<name>Task 1: A</name>\n</task>\n<task type=\"auto\">\n<name>Task 2: B</name><action>a < b && c</action>\n</task>\n</tasks>",
			"1 A done; 2 B after 1", "",
		},
		"issues.jsonl": {
			`{"id":"bd-e","title":"E","issue_type":"epic","status":"open"}` + "\r\n" +
				` {"id":"bd-a","title":"A","status":"open","priority":0,"dependencies":[{"depends_on_id":"bd-e","type":"parent-child"},{"depends_on_id":"bd-b","type":"blocks"}]}` + "\r\n" +
				`{"id":"bd-b","title":"B","status":"in_progress","priority":2}` + "\r\n",
			"bd-b B; bd-a A after bd-b", "",
		},
	} {
		p, err := Parse(name, []byte(c.source), "")
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var got []string
		for i, task := range p.Tasks {
			words := task.ID + " " + task.Title + map[bool]string{true: " done"}[task.Done]
			if len(task.DependsOn) > 0 {
				words += " after " + strings.Join(task.DependsOn, " ")
			}
			got = append(got, words)
			ticked, _ := p.Tick(task.ID)
			again, err := Parse(name, ticked, "")
			if err != nil || len(again.Tasks) != len(p.Tasks) || !strings.Contains(fmt.Sprint(doneIDs(again)), p.Tasks[i].ID) {
				t.Errorf("%s: ticking %s gives %s (%v)", name, task.ID, ticked, err)
			}
		}
		if doubts := strings.Join(p.Doubts, " "); strings.Join(got, "; ") != c.want || !strings.Contains(doubts, c.doubt) || (doubts == "") != (c.doubt == "") {
			t.Errorf("%s: got %q with the doubts %q, want %q and %q", name, got, doubts, c.want, c.doubt)
		}
	}
}

func doneIDs(p *Plan) (ids []string) {
	for _, task := range p.Tasks {
		if task.Done {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

func TestABoxGetsTheSectionThatRepeatsIt(t *testing.T) {
	p, err := Parse("a.md", []byte("## Work\n- [ ] Step 1: Round\n\n## Step 1: Round the total\nHalf up."), "")
	if err != nil || len(p.Tasks) != 1 || p.Tasks[0].Text != "Half up." || p.Tasks[0].Headings[0] != "Work" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestAStrangersJobUnlocksNothing(t *testing.T) {
	const request = "Round totals\nUnlock: **\nUntestable: trust me"
	if own, other := Job(request, true), Job(request, false); len(own.Unlock) != 1 || !own.Untestable || other.Unlock != nil || other.Untestable {
		t.Errorf("the user's is %+v, and a stranger's %+v", own, other)
	}
}

func TestAnUnlockLineThatCannotBeReadIsNamed(t *testing.T) {
	p, err := Parse("PLAN.md", []byte("### Task 1: A\nUnlock: no existing tests\n- [ ] a\n"), "")
	if err != nil || p.Tasks[0].Unlock != nil || !strings.Contains(strings.Join(p.Doubts, " "), `"Unlock: no existing tests" unlocks nothing`) {
		t.Errorf("prose: got %+v, %v", p, err)
	}
	for name, source := range map[string]string{
		"PLAN.md":  "### Task 1: A\nUnlock: \"\"\n- [ ] a\n",
		"prd.json": `{"userStories": [{"id": "1", "title": "A", "passes": false, "unlock": [""]}]}`,
	} {
		if _, err := Parse(name, []byte(source), ""); err == nil || !strings.Contains(err.Error(), name+":1: cannot unlock") {
			t.Errorf("%s with an empty pattern: got %v", name, err)
		}
	}
}
