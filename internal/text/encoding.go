package text

import (
	"bytes"
	"io"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoder is the one place where bytes become text. A byte-order mark names the
// encoding, and unmarked is that of a file with none.
func decoder(unmarked encoding.Encoding) transform.Transformer {
	return unicode.BOMOverride(unmarked.NewDecoder())
}

func decode(data []byte, unmarked encoding.Encoding) string {
	decoded, _, _ := transform.Bytes(decoder(unmarked), data) // What cannot be read is replaced, and is no error.
	return string(decoded)
}

// Decode turns a file's bytes into text. It is for the functions that read, so that their callers get text.
func Decode(data []byte) string { return decode(data, unicode.UTF8) }

// Verbatim is Decode for comparing files: a byte that is not UTF-8 stays as it is, so two of them still differ.
func Verbatim(data []byte) string { return decode(data, encoding.Nop) }

// Decoding is Decode for a stream. It passes w whole characters, the last of them on Close.
func Decoding(w io.Writer) io.WriteCloser { return transform.NewWriter(w, decoder(unicode.UTF8)) }

// Edit replaces a span of a file's text, as Decode gives it.
type Edit struct {
	Start, End int
	With       string
}

// Splice returns a file with some edits made, which must not overlap. Every other byte stays as it was.
func Splice(data []byte, edits ...Edit) []byte {
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return a.Start - b.Start })
	reader, rest := decoder(unicode.UTF8), data
	// take returns the bytes behind the next piece of text: the decoder stops when it has no more room.
	take := func(length int) []byte {
		_, used, _ := reader.Transform(make([]byte, length), rest, true)
		taken := rest[:used]
		rest = rest[used:]
		return taken
	}
	spliced, at := make([]byte, 0, len(data)), 0
	for _, edit := range edits {
		spliced = append(spliced, take(edit.Start-at)...)
		take(edit.End - edit.Start)
		spliced = append(spliced, encodeLike(data, edit.With)...)
		at = edit.End
	}
	return append(spliced, rest...)
}

// Rewrite returns a file with other text, under the byte-order mark and in the encoding that it had.
func Rewrite(data []byte, contents string) []byte {
	return Splice(data, Edit{End: len(Decode(data)), With: contents})
}

// encodeLike returns the bytes that stand for a piece of text in a file.
func encodeLike(data []byte, piece string) []byte {
	written := encoding.Nop
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		written = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		written = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	encoded, _ := written.NewEncoder().Bytes([]byte(piece)) // Both can hold any text.
	return encoded
}
