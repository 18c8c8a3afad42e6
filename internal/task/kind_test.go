package task

import (
	"encoding/json"
	"testing"
)

func TestStoredTasksGetAKind(t *testing.T) {
	for flags, want := range map[string]Kind{
		`"phase": "red"`:                                           Feature,
		`"tests_only": true, "may_pass": true`:                     Coverage,
		`"untestable": true`:                                       Refactoring,
		`"untestable": true, "may_pass": true`:                     Refactoring,
		`"no_red": true, "may_pass": true`:                         Direct,
		`"no_red": true, "untestable": true`:                       DirectRefactoring,
		`"supervised": true, "tests_only": true`:                   TestsFirst,
		`"supervised": true, "tests_only": true, "may_pass": true`: Revision,
		`"supervised": true, "no_red": true`:                       Unit,
		`"kind": "coverage"`:                                       Coverage,
	} {
		var task Task
		if err := json.Unmarshal([]byte(`{"title": "Add One", "attempts": {"spent": 2}, `+flags+`}`), &task); err != nil {
			t.Fatal(err)
		}
		if task.Kind != want || task.Title != "Add One" || task.Attempts.Spent != 2 {
			t.Errorf("%s: got %+v, want the kind %s", flags, task, want)
		}
	}
}
