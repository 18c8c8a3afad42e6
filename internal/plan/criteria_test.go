package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"pear/internal/plan"
)

func firstTask(t *testing.T, source string) plan.Task {
	t.Helper()
	p, err := plan.Parse("PLAN.md", []byte(source), "")
	if err != nil {
		t.Fatal(err)
	}
	return p.Tasks[0]
}

// spell marks a firm criterion with !, and an optional one with ?.
func spell(criteria []plan.Criterion) string {
	var all []string
	for _, c := range criteria {
		switch {
		case c.Optional:
			all = append(all, "?"+c.Text)
		case c.Firm:
			all = append(all, "!"+c.Text)
		default:
			all = append(all, c.Text)
		}
	}
	return strings.Join(all, " | ")
}

func TestEveryStatementOfARequestIsNumbered(t *testing.T) {
	for request, want := range map[string]string{
		"Add fees": "!Add fees",
		"People pay late.\n\nAdd fees. Cap them.":                                          "People pay late. | Add fees. | Cap them.",
		"Add `flush`. `spawn` waits approx. one tick, etc. and stops. rrule gains a hash.": "Add `flush`. | `spawn` waits approx. one tick, etc. and stops. | rrule gains a hash.",
		"Add fees that are\ncapped at 10.5%, e.g. `a. B` or x!=y. Round up!":               "Add fees that are capped at 10.5%, e.g. `a. B` or x!=y. | Round up!",
		"滞納料を追加する。上限は10。":                                                                  "滞納料を追加する。 | 上限は10。",
		"# Fees\n\n## Why\nIt is late.\n- one. Two\n  more\n- [ ] open\n- [x] done":        "Fees | It is late. | one. Two more | !open",

		"Fees\nAcceptance criteria:\n- capped\n\nAlso log it.\n- to a file":                        "!capped | Also log it. | to a file",
		"Fees\n\nWhy not.\n\n## Acceptance criteria\r\n<!-- One each -->\r\n1. capped\r\n2) whole": "!capped | !whole | Why not.",
		"Fees\n## Acceptance criteria\n- a\n\n**Errors**\n- b\n### More\n- [x] c\n## Notes\n- d":   "!a | !b | ?c | d",
		"Fees\n## Acceptance criteria\nGiven a bill, it grows. It stops at 10.":                    "Given a bill, it grows. | It stops at 10.",
		"Fees\n\n| Days | Fee |\n| --- | --- |\n| 1 | 5 |\n| 2 | 9 |":                              "Fees | | 1 | 5 | | | 2 | 9 |",

		"Fees\n\nIt crashes like this:\n```\nfee(1). No\n- x\n```\n> said Ann. Twice\n\nMend it.": "Fees | It crashes like this: fee(1). No - x > said Ann. Twice | Mend it.",
		"Fees\n```\nfee(1)\n\nCap them.":                                       "Fees | fee(1) | Cap them.",
		"---\nlabels: bug\n---\nFees\n<!-- Say why.\nBe brief. -->\nCap them.": "Fees | Cap them.",
		"Fees\n\nNotes:\n\nRefuse these:\n- zero":                              "Fees | Refuse these: | zero",
		"Fees\nUnlock: a_test.go\nUntestable: no":                              "!Fees",
	} {
		if got := spell(plan.Job(request, true).Demands()); got != want {
			t.Errorf("%q gives\n%s, want\n%s", request, got, want)
		}
	}
}

func TestALogIsNoTitle(t *testing.T) {
	job := plan.Job("Traceback (most recent call last):\n  File \"a.py\", line 1\n    fee()\nKeyError: 'x'\n\nMend the fee. It must be 0.", true)
	if job.Title != "Mend the fee." || len(job.Demands()) != 3 || !strings.Contains(job.Text, "Traceback") {
		t.Errorf("got %q, with %s", job.Title, spell(job.Demands()))
	}
}

func TestParagraphsStandInForManySentences(t *testing.T) {
	var request strings.Builder
	for n := range 31 {
		fmt.Fprintf(&request, "Rule %d holds. So does its twin %d.\n\n", n, n)
	}
	if got := plan.Job(request.String(), true).Demands(); len(got) != 31 || got[30].Text != "Rule 30 holds. So does its twin 30." {
		t.Errorf("got %s", spell(got))
	}
}

func FuzzJob(f *testing.F) {
	f.Add("# Fees\n\n## Acceptance criteria\n- [ ] a\n```\nb\n```\n> c\n| d |\n| - | - |")
	f.Fuzz(func(t *testing.T, request string) {
		if len(plan.Job(request, true).Demands()) == 0 {
			t.Error("nothing is demanded")
		}
	})
}

func TestATasksCriteriaAreItsAcceptanceCriteriaOrItsBoxesOrItsSentences(t *testing.T) {
	for source, want := range map[string]string{
		"- [ ] Add fees\n": "!Add fees",
		"- [ ] 1. Add fees\n  - [ ] 1.1 Late\n  - [x] 1.2 Early\n  - [ ]* 1.3 Lost\n":                           "!Late | ?Early | ?Lost",
		"### Task 1: Add fees\r\n- [ ] late\r\n- [ ] early\r\n":                                                 "!late | !early",
		"### [ ] Task 1: Add fees\nCap them. Round up.\n":                                                       "Add fees | Cap them. | Round up.",
		"### Task 1: Add fees\n- [ ] write it\n\nAcceptance criteria:\n- capped\n- whole\n":                     "!capped | !whole",
		"### Task 1: Add fees\n#### Acceptance criteria\n<!-- x -->\n- [ ] capped\n\n**Errors**\n- [ ] whole\n": "!capped | !whole",
		"- [ ] Add fees\n  - [x] late\n":                                                                        "!late",
	} {
		if got := spell(firstTask(t, source).Demands()); got != want {
			t.Errorf("%q gives %s, want %s", source, got, want)
		}
	}
}

func TestCheckpointsAskForNothingButAGoodRun(t *testing.T) {
	for title, want := range map[string]bool{
		"Checkpoint - Ensure all tests pass":        true,
		"Final checkpoint":                          true,
		"Make sure that the test suite is green":    true,
		"Run the full test suite":                   true,
		"Verify the build succeeds":                 true,
		"Run the tests and update the changelog":    false,
		"Checkpoint\n  - [ ] Add a migration":       false,
		"Add checkpoints to the trainer":            false,
		"Checkpoint the model after each epoch":     false,
		"Run tests in parallel":                     false,
		"Ensure that passwords are hashed":          false,
		"Verify the signature before the tests run": false,
	} {
		if got := firstTask(t, "- [ ] "+title+"\n").IsCheckpoint(); got != want {
			t.Errorf("%q: got %v", title, got)
		}
	}
}
