package report

import (
	"fmt"
	"strings"

	"pear/internal/referee"
	"pear/internal/text"
)

// Remark is something that a reader may want to know of a task, and need not act on.
type Remark struct {
	Task string `json:"task,omitempty"`
	Text string `json:"text"`
}

// background lists the statements that, by their test author's word, ask for nothing.
func (r Report) background() (remarks []Remark) {
	for _, task := range r.Tasks {
		for _, c := range task.Criteria {
			if c.Status == referee.CriterionBackground {
				remarks = append(remarks, Remark{Task: task.Title, Text: c.Text})
			}
		}
	}
	return remarks
}

func (r Report) remarks(remarks []Remark, most int) string {
	var list strings.Builder
	for _, remark := range remarks[:min(len(remarks), most)] {
		list.WriteString("- " + text.Prose(text.Line(remark.Text, 400)))
		if len(r.Tasks) != 1 && remark.Task != "" {
			list.WriteString(" (" + text.Prose(text.Line(remark.Task, 50)) + ")")
		}
		list.WriteString("\n")
	}
	if more := len(remarks) - most; more > 0 {
		fmt.Fprintf(&list, "- … and %d more, which `pear report %s --json` lists\n", more, r.ID)
	}
	return list.String()
}
