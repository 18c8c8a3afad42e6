package plan

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"pear/internal/fault"
)

// edit replaces a span of a file's text.
type edit struct {
	start, end int
	with       string
}

// Tick returns the plan with one task and its required steps marked as done,
// and every other byte as it was. A section with neither box nor status gains
// a status line, as there is nothing else to mark.
func Tick(name string, data []byte, tag, id string) ([]byte, error) {
	source, save, lossless := editable(data)
	if !lossless {
		return nil, fault.New(fault.Input, "%s is not valid UTF-16", name).Hint("Save the plan as UTF-8.")
	}
	found, err := read(file{name, source, tag})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(found.entries, func(e *entry) bool { return e.ID == id })
	if at < 0 {
		return nil, fault.New(fault.Input, "%s has no task %s", name, id).Hint("`pear build --dry-run` lists its tasks.")
	}
	if found.entries[at].Done {
		return data, nil
	}
	return save(apply(source, found.entries[at].tick)), nil
}

// Tick is the function of that name on the bytes that p was parsed from. It
// spares a long plan a second reading, unless decoding has moved its marks.
func (p *Plan) Tick(id string) ([]byte, error) {
	source, save, lossless := editable(p.data)
	if edits, open := p.ticks[id]; open && lossless && source == p.file.text {
		return save(apply(source, edits)), nil
	}
	return Tick(p.file.name, p.data, p.file.tag, id)
}

// editable returns a file's text, and the way back to its bytes. Unlike
// text.Decode it keeps bytes that are not UTF-8, so that they survive.
func editable(data []byte) (source string, save func(string) []byte, lossless bool) {
	mark, codec := "", encoding.Nop
	for prefix, marked := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": encoding.Nop,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if bytes.HasPrefix(data, []byte(prefix)) {
			mark, codec = prefix, marked
		}
	}
	// These codecs replace what they cannot convert, which the round trip shows.
	source, _ = codec.NewDecoder().String(string(data[len(mark):]))
	save = func(edited string) []byte {
		encoded, _ := codec.NewEncoder().String(edited)
		return []byte(mark + encoded)
	}
	return source, save, bytes.Equal(save(source), data)
}

func apply(source string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out strings.Builder
	from := 0
	for _, e := range edits {
		out.WriteString(source[from:e.start])
		out.WriteString(e.with)
		from = e.end
	}
	return out.String() + source[from:]
}

// newlineOf returns the line ending that a file uses.
func newlineOf(source string) string {
	if strings.Contains(source, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
