package report

import (
	"fmt"
	"strings"

	"pear/internal/text"
)

// ForCommit writes parts as plain text, for the body of a commit's message.
func ForCommit(parts ...Part) string {
	const ofOneKind = 8
	var body strings.Builder
	for _, part := range withItems(parts...) {
		body.WriteString("\n\n" + part.Title + ":")
		for _, group := range byKind(part.Items) {
			for _, item := range group[:min(len(group), ofOneKind)] {
				body.WriteString("\n- " + text.Line(item.String(), 500))
			}
			if more := len(group) - ofOneKind; more > 0 {
				fmt.Fprintf(&body, "\n- and %d more of these", more)
			}
		}
	}
	return text.Unlinked(body.String())
}

// String puts an item on one line of plain text.
func (i Item) String() string {
	about := i.Place()
	if i.Command != "" && !i.Local {
		about = "`" + i.Command + "`"
	}
	return Label(i.Kind) + ": " + strings.TrimSpace(about+" "+i.Text)
}
