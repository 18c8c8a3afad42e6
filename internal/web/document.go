package web

import (
	"bytes"
	"strings"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/text"
)

// document is a gate's file as a page shows it.
type document struct {
	Path, Contents, Version string
	Editable                bool // a text area can hold it, and give back the same bytes
}

func (b *Board) readDocument(path string) *document {
	data, err := text.ReadBytes(path) // One that is unreadable shows as empty.
	return &document{b.ws.Display(path), text.Clip(asShown(data), maxDocument), event.FileVersion(data), err == nil && editable(data)}
}

// asShown returns a file's text as a text area holds it.
func asShown(data []byte) string {
	return text.Newlines(text.Decode(data))
}

func editable(data []byte) bool {
	return len(data) <= maxDocument && !bytes.ContainsRune(data, 0) && bytes.Equal(data, encodeLike(data, asShown(data)))
}

// encodeLike gives text the byte-order mark and the line ends of a file in UTF-8.
func encodeLike(old []byte, contents string) []byte {
	if bytes.Contains(old, []byte("\r\n")) {
		contents = strings.ReplaceAll(contents, "\n", "\r\n")
	}
	return text.Rewrite(old, contents)
}

// saveEdit replaces a file, unless it has changed since the page showed it.
func (b *Board) saveEdit(path, shown, contents string) error {
	old, err := text.ReadBytes(path)
	switch {
	case err != nil:
		return err
	case event.FileVersion(old) != shown:
		return fault.New(fault.Input, "%s has changed since you began to edit it here", b.ws.Display(path)).Hint("Nothing was saved. Copy your text, and reload the page.")
	case !editable(old):
		return fault.New(fault.Input, "%s is too large, is not UTF-8, or mixes line ends, so saving it here would damage it", b.ws.Display(path)).Hint("Nothing was saved. Change it in your editor, then answer.")
	}
	return b.ws.ReplaceFile(path, encodeLike(old, contents))
}
