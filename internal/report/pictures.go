package report

import (
	"fmt"
	"strings"

	"pear/internal/event"
	"pear/internal/text"
)

// Picture is what the page of one of a task's browser tests looked like.
type Picture struct {
	Task string `json:"task,omitempty"`
	event.Picture
}

// Failed reports whether the test failed at the task's last attempt.
func (p Picture) Failed() bool { return p.Trace != "" }

// pictures lists the screenshots and traces. Their paths are this machine's, so a pull request has no such section.
func (r Report) pictures(most int) string {
	var list strings.Builder
	for _, p := range r.Pictures[:min(len(r.Pictures), most)] {
		list.WriteString("- " + text.Span(text.Line(p.Test, 100)))
		after := "after"
		if p.Failed() {
			list.WriteString(" failed")
			after = "screenshot"
		}
		list.WriteString("\n")
		for _, file := range [][2]string{{"before", p.Before}, {after, p.After}, {"trace", p.Trace}} {
			if file[1] != "" {
				fmt.Fprintf(&list, "  - %s: %s\n", file[0], text.Span(file[1]))
			}
		}
	}
	if more := len(r.Pictures) - most; more > 0 {
		fmt.Fprintf(&list, "- … and %d more, which `pear report %s --full` lists\n", more, r.ID)
	}
	return text.Section("In the browser", list.String())
}
