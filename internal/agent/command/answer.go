package command

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"pear/internal/agent"
	"pear/internal/text"
)

const (
	maxAnswer = 2 << 20   // bytes kept, from the end, where a verdict such as DISPUTE: stands
	maxShown  = 256 << 10 // bytes streamed to the person
	maxScrap  = 4 << 10   // bytes kept of a last line that is itself past maxAnswer
)

// answer streams a program's output and keeps its end, in bounded memory.
type answer struct {
	observe func(agent.Activity)
	kept    []byte
	total   int
	shown   int
}

func (a *answer) Write(p []byte) (int, error) {
	a.total += len(p)
	a.kept = append(a.kept, p...)
	a.show()
	if len(a.kept) > 2*maxAnswer {
		a.kept = append(a.kept[:0], a.kept[len(a.kept)-maxAnswer:]...)
	}
	return len(p), nil
}

// show passes on the whole characters that have not been shown yet.
func (a *answer) show() {
	if a.shown >= maxShown {
		return
	}
	start := a.shown
	for a.shown < len(a.kept) && utf8.FullRune(a.kept[a.shown:]) {
		_, size := utf8.DecodeRune(a.kept[a.shown:])
		a.shown += size
	}
	if a.shown > start {
		a.observe(agent.Activity{Text: text.Decode(a.kept[start:a.shown])})
	}
	if a.shown >= maxShown {
		a.observe(agent.Activity{Notice: "the rest of this long answer is not shown"})
	}
}

func (a *answer) String() string {
	if a.total <= maxAnswer {
		return strings.TrimSpace(text.Decode(a.kept))
	}
	end := bytes.TrimSpace(a.kept[len(a.kept)-maxAnswer:])
	if _, lines, found := bytes.Cut(end, []byte("\n")); found {
		end = lines
	} else {
		end = end[max(0, len(end)-maxScrap):]
	}
	return fmt.Sprintf("[… %d bytes left out …]\n%s", a.total-len(end), text.Decode(end))
}
