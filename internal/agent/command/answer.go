package command

import (
	"bytes"
	"fmt"
	"strings"

	"pear/internal/agent"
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
}

// Write takes whole characters.
func (a *answer) Write(p []byte) (int, error) {
	showing := a.total < maxShown && len(p) > 0
	if showing {
		a.observe(agent.Activity{Text: string(p)})
	}
	if a.total += len(p); showing && a.total >= maxShown {
		a.observe(agent.Activity{Notice: "the rest of this long answer is not shown"})
	}
	if a.kept = append(a.kept, p...); len(a.kept) > 2*maxAnswer {
		a.kept = append(a.kept[:0], a.kept[len(a.kept)-maxAnswer:]...)
	}
	return len(p), nil
}

func (a *answer) String() string {
	if a.total <= maxAnswer {
		return strings.TrimSpace(string(a.kept))
	}
	end := bytes.TrimSpace(a.kept[len(a.kept)-maxAnswer:])
	if _, lines, found := bytes.Cut(end, []byte("\n")); found {
		end = lines
	} else {
		end = end[max(0, len(end)-maxScrap):]
	}
	return fmt.Sprintf("[… %d bytes left out …]\n%s", a.total-len(end), bytes.ToValidUTF8(end, nil))
}
