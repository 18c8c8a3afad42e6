package plan_test

import (
	"fmt"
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

func TestCriteriaAreTheAcceptanceCriteriaOrTheBoxesOrTheTitle(t *testing.T) {
	for source, want := range map[string]string{
		"- [ ] Add fees\n": "[{Add fees false}]",
		"- [ ] 1. Add fees\n  - [ ] 1.1 Late\n  - [x] 1.2 Early\n  - [ ]* 1.3 Lost\n":       "[{Late false} {Early true} {Lost true}]",
		"### Task 1: Add fees\r\n- [ ] late\r\n- [ ] early\r\n":                             "[{late false} {early false}]",
		"### [ ] Task 1: Add fees\n":                                                        "[{Add fees false}]",
		"### Task 1: Add fees\n- [ ] write it\n\nAcceptance criteria:\n- capped\n- whole\n": "[{capped false} {whole false}]",
		"- [ ] Add fees\n  - [x] late\n":                                                    "[{late false}]",
	} {
		if got := fmt.Sprint(firstTask(t, source).Demands()); got != want {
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
