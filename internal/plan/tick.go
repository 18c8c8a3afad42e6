package plan

import (
	"strings"

	"pear/internal/fault"
	"pear/internal/text"
)

// edit replaces a span of a file's text.
type edit struct {
	start, end int
	with       string
}

// Tick returns the file with one task and its required steps marked as done,
// and every other byte as it was. A section with neither box nor status gains
// a status line, as there is nothing else to mark.
func (p *Plan) Tick(id string) ([]byte, error) {
	return p.mark(id, p.ticks)
}

// Untick returns the file with one task and its required steps marked as open.
func (p *Plan) Untick(id string) ([]byte, error) {
	return p.mark(id, p.unticks)
}

func (p *Plan) mark(id string, marks map[string][]edit) ([]byte, error) {
	edits, known := marks[id]
	if !known {
		return nil, fault.New(fault.Input, "%s has no task %s", p.file.name, id).Hint("`pear build --dry-run` lists its tasks.")
	}
	return apply(p.data, edits...), nil
}

func apply(data []byte, edits ...edit) []byte {
	spans := make([]text.Edit, len(edits))
	for i, e := range edits {
		spans[i] = text.Edit{Start: e.start, End: e.end, With: e.with}
	}
	return text.Splice(data, spans...)
}

// newlineOf returns the line ending that a file uses.
func newlineOf(source string) string {
	if strings.Contains(source, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
