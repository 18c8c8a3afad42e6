package text

import (
	"bytes"
	"strings"
	"testing"
)

func TestSpliceKeepsOtherBytes(t *testing.T) {
	for before, want := range map[string]string{
		"?":                                  "é",
		"\xef\xbb\xbf?\r\n?":                 "\xef\xbb\xbfé\r\né",
		"Gr\xf6\xdfe ? 🍐\xe2?\xff":           "Gr\xf6\xdfe é 🍐\xe2é\xff",
		"\xff\xfe?\x00\x3c\xd8\x50\xdf?\x00": "\xff\xfe\xe9\x00\x3c\xd8\x50\xdf\xe9\x00",
		"\xfe\xff\xdc\x00\x00?\x00":          "\xfe\xff\xdc\x00\x00\xe9\x00", // half a pair, and half a unit
	} {
		var edits []Edit
		for at, r := range Decode([]byte(before)) {
			if r == '?' {
				edits = append([]Edit{{at, at + 1, "é"}}, edits...)
			}
		}
		if got := Splice([]byte(before), edits...); string(got) != want {
			t.Errorf("Splice(%q) = %q, want %q", before, got, want)
		}
	}
}

// FuzzSplice holds that an insertion adds its own bytes, at the place that the text names, and moves no other.
func FuzzSplice(f *testing.F) {
	for _, seed := range []string{"", "a\nb", "\xef\xbb\xbf\xe9\n", "\xe9\xe2\x82\n\xff", "\xff\xfe\xe9\x00\n\x00", "\xfe\xff\xd8\x00\x00\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		source := Decode(data)
		at := strings.IndexByte(source, '\n') + 1
		spliced := Splice(data, Edit{at, at, "x"})
		if got, want := Decode(spliced), source[:at]+"x"+source[at:]; got != want {
			t.Fatalf("%q reads as %q, want %q", spliced, got, want)
		}
		if undone := Splice(spliced, Edit{Start: at, End: at + 1}); !bytes.Equal(undone, data) {
			t.Fatalf("%q became %q", data, undone)
		}
	})
}
