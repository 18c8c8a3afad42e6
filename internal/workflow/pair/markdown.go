package pair

import (
	"fmt"
	"slices"
	"strings"

	"pear/internal/text"
)

// testList writes the test cases as Markdown, the person's own first.
func (o *Outline) testList() string {
	var described, suggested strings.Builder
	for _, c := range o.Tests {
		line := fmt.Sprintf("- **%s** (%s): %s", text.Inline(c.Name), text.Inline(c.Unit), text.Inline(c.Behaviour))
		if c.Reason == "" {
			described.WriteString(line + "\n")
		} else {
			suggested.WriteString(line + " *(Why: " + text.Inline(c.Reason) + ")*\n")
		}
	}
	return text.Section("Tests of what you described", described.String()) +
		text.Section("Tests that the agent suggests", suggested.String()) +
		text.Section("To check by hand at the end", text.Bullets(o.Manual))
}

// order writes the dependency graph and the order of work as Markdown.
func (o *Outline) order() string {
	var graph, list strings.Builder
	drawn := map[string]bool{}
	for _, u := range slices.Backward(o.Units) {
		if !drawn[u.Name] {
			o.draw(&graph, u, "", "", drawn)
		}
	}
	for i, u := range o.Units {
		fmt.Fprintf(&list, "%d. **%s**: %s\n", i+1, text.Inline(u.Name), text.Inline(u.Description))
	}
	return "## Units, each above those that it uses\n\n" + text.Fence("", graph.String()) + "\n\n## Order\n\n" + list.String()
}

func (o *Outline) draw(b *strings.Builder, u UnitSpec, branch, trunk string, drawn map[string]bool) {
	b.WriteString(branch + text.Line(u.Name, 60))
	if drawn[u.Name] && len(u.DependsOn) > 0 {
		b.WriteString(" (see above)\n")
		return
	}
	b.WriteString("\n")
	drawn[u.Name] = true
	for i, name := range u.DependsOn {
		if used := o.Units[o.unit(name)]; i < len(u.DependsOn)-1 {
			o.draw(b, used, trunk+"├─▶ ", trunk+"│   ", drawn)
		} else {
			o.draw(b, used, trunk+"└─▶ ", trunk+"    ", drawn)
		}
	}
}
