package plan

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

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
	return p.mark(id, func(p *Plan) []edit { return p.ticks[id] })
}

// Untick returns the file with one task and its required steps marked as open.
func (p *Plan) Untick(id string) ([]byte, error) {
	return p.mark(id, func(p *Plan) []edit { return p.unticks[id] })
}

func (p *Plan) mark(id string, edits func(*Plan) []edit) ([]byte, error) {
	source, save, lossless := editable(p.data)
	if !lossless {
		return nil, fault.New(fault.Input, "%s is not valid UTF-16", p.file.name).Hint("Save the plan as UTF-8.")
	}
	if source != p.file.text { // Decoding replaced some bytes, and so moved the marks.
		var err error
		if p, err = read(file{p.file.name, source, p.file.tag}); err != nil {
			return nil, err
		}
	}
	if _, known := p.ticks[id]; !known {
		return nil, fault.New(fault.Input, "%s has no task %s", p.file.name, id).Hint("`pear build --dry-run` lists its tasks.")
	}
	return save(apply(source, edits(p))), nil
}

// editable returns a file's text, and the way back to its bytes. Unlike
// text.Decode it keeps bytes that are not UTF-8, so that they survive.
func editable(data []byte) (source string, save func(string) []byte, lossless bool) {
	if !bytes.HasPrefix(data, []byte("\xff\xfe")) && !bytes.HasPrefix(data, []byte("\xfe\xff")) {
		source = strings.TrimPrefix(string(data), "\ufeff")
		mark := data[:len(data)-len(source)]
		return source, func(edited string) []byte { return append(slices.Clone(mark), edited...) }, true
	}
	// Decoding replaces what is not UTF-16, which the round trip shows.
	source = text.Decode(data)
	order := unicode.BigEndian
	if data[0] == 0xff {
		order = unicode.LittleEndian
	}
	save = func(edited string) []byte {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(edited))
		return encoded
	}
	return source, save, bytes.Equal(save(source), data)
}

func apply(source string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out strings.Builder
	out.Grow(len(source))
	from := 0
	for _, e := range edits {
		out.WriteString(source[from:e.start])
		out.WriteString(e.with)
		from = e.end
	}
	out.WriteString(source[from:])
	return out.String()
}

// newlineOf returns the line ending that a file uses.
func newlineOf(source string) string {
	if strings.Contains(source, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
