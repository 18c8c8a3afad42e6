package task

import (
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/text"
)

// message says what the task changed, and what proves it.
func (t *Task) message() string {
	var met, proof string
	for _, c := range t.Criteria {
		if c.Text != t.Title && c.Status != referee.CriterionOpen {
			met += "- " + text.Line(c.Text, 200) + "\n"
		}
	}
	switch {
	case t.Kind.testsOnly() && len(t.Targets) > 0:
		proof = "These tests fail until the code is written:" + testList(t.Targets)
	case len(t.Turned) > 0:
		proof = "These tests failed before and pass now:" + testList(t.Turned)
	case t.Kept:
		proof = "Behaviour kept: the existing tests run all of the changed code, and pass as before."
	case len(t.Passing) > 0:
		proof = "These new tests pass on the code as it was:" + testList(t.Passing)
	}
	parts := []string{text.Line(t.Title, 200), strings.TrimSpace(met), proof, "Verdict: " + string(t.Verdict)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

func testList(ids []string) (list string) {
	const most = 8
	for _, id := range ids[:min(len(ids), most)] {
		list += "\n- " + text.Line(id, 200)
	}
	if len(ids) > most {
		list += "\n- and " + text.Count(len(ids)-most, "more test")
	}
	return list
}
