package task

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/text"
)

// message says what the task changed, and what proves it.
func (t *Task) message(b Brief) string {
	subject := cmp.Or(t.Subject, t.Title)
	var proof string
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
	parts := []string{text.Line(subject, 200), t.criteriaList(subject), proof, b.Review.mendedList(), "Verdict: " + string(t.Verdict)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

// criteriaList leaves out the background, and a criterion that the subject and the verdict tell all about.
func (t *Task) criteriaList(subject string) string {
	var lines []string
	for _, c := range t.Criteria {
		switch {
		case c.Text == subject && (len(t.Criteria) == 1 || c.Status == referee.CriterionProven):
		case c.Status == referee.CriterionProven:
			lines = append(lines, "- "+text.Line(c.Text, 200))
		case c.Status == referee.CriterionUnproven:
			lines = append(lines, "- Unproven: "+text.Line(c.Text, 200))
		}
	}
	return strings.Join(lines, "\n")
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
