package locked

import (
	"cmp"
	"slices"
	"strings"

	"pear/internal/syntax/shape"
	"pear/internal/text"
)

// quoteWidth is how much code a message shows at a time.
const quoteWidth = 60

// describe words a difference, after the name of what it lies in.
func (d difference) describe() string {
	if subject := owner(cmp.Or(d.old, d.within)); subject != nil && (subject != d.old || d.now != nil) {
		return label(subject) + " was changed: " + d.String()
	}
	return d.String()
}

// describeFor words a difference for a message that has named a test.
func (d difference) describeFor(u *unit) string {
	if slices.ContainsFunc(u.needs(), func(item *shape.Node) bool { return encloses(item, cmp.Or(d.old, d.within)) }) {
		return d.describe()
	}
	return d.String()
}

func (d difference) String() string {
	switch {
	case d.old == nil && d.now.Is(shape.Function, shape.Class, shape.Import) && title(d.now) != "":
		return "the new " + strings.TrimPrefix(label(d.now), "the ") + " " + d.why
	case d.old == nil:
		return "the new " + excerpt(d.now.Source) + " " + d.why
	case d.now == nil:
		return label(d.old) + " was removed"
	case d.old.Parent.Is(shape.Import):
		return became(d.old.Text, d.now.Text)
	}
	old, now := d.old, d.now
	for isShort(old.Parent) && isShort(now.Parent) { // show it in its setting
		old, now = old.Parent, now.Parent
	}
	return became(old.Source, now.Source)
}

func isShort(n *shape.Node) bool {
	return n != nil && !n.Is(shape.Block) && len(n.Source) <= quoteWidth && !strings.Contains(n.Source, "\n")
}

// became quotes two texts from a little before where they part.
func became(old, now string) string {
	was, is := strings.Fields(old), strings.Fields(now)
	same := 0
	for same < min(len(was), len(is)) && was[same] == is[same] {
		same++
	}
	if same > 2 && max(len(old), len(now)) > quoteWidth {
		old, now = "… "+strings.Join(was[same-2:], " "), "… "+strings.Join(is[same-2:], " ")
	}
	return excerpt(old) + " became " + excerpt(now)
}

// label is how a message speaks of a piece of code.
func label(n *shape.Node) string {
	switch name := title(n); {
	case name == "":
		return excerpt(n.Source)
	case n.Is(shape.Import):
		return "the import of " + name
	case n.Is(shape.Call) || strings.Contains(name, " "):
		return `"` + name + `"`
	default:
		return name
	}
}

func excerpt(source string) string { return "`" + text.Line(source, quoteWidth) + "`" }
