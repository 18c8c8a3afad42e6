package command

import (
	"slices"
	"strings"
	"testing"

	"pear/internal/agent"
	"pear/internal/text"
)

// FuzzAnswer holds that how a program's output is cut into writes changes nothing.
func FuzzAnswer(f *testing.F) {
	f.Add([]byte("\ufeffné\xff 🍐\nDISPUTE: why\xe2"), uint8(0))
	f.Add([]byte("\xff\xfen\x00\xe9\x00"), uint8(2))
	f.Fuzz(func(t *testing.T, printed []byte, size uint8) {
		var shown strings.Builder
		output := &answer{observe: func(a agent.Activity) { shown.WriteString(a.Text) }}
		stdout := text.Decoding(output)
		for piece := range slices.Chunk(printed, 1+int(size)) {
			_, _ = stdout.Write(piece)
		}
		stdout.Close()
		want := text.Decode(printed)
		if len(want) < maxShown && (shown.String() != want || output.String() != strings.TrimSpace(want)) {
			t.Errorf("showed %q and kept %q of %q", &shown, output, want)
		}
	})
}
