package step

import (
	"cmp"
	"strings"

	"pear/internal/agent"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/text"
)

const maxShown = 256 << 10 // of one call's streamed text

// relay turns an agent's activity into events. It passes text on in whole
// words, so that a key or a control sequence is never cut in two and missed.
type relay struct {
	run        *engine.Run
	quiet      bool // the text is JSON, which the workflow will present
	pending    string
	shown      int
	calledTool bool
}

func (s *relay) observe(a agent.Activity) {
	switch {
	case a.Tool != "":
		s.calledTool = true
		s.flush()
		s.run.Show(event.Event{Kind: event.Tool, Text: text.Clip(a.Tool, 1000)})
	case a.Notice != "":
		s.flush()
		s.run.WarnInPassing("%s", text.Clip(a.Notice, 1000))
	case s.shown < maxShown:
		if s.shown+len(s.pending) == 0 && s.quiet && strings.HasPrefix(strings.TrimLeft(a.Text, " \n`json"), "{") {
			s.shown = maxShown
			return
		}
		s.pending += a.Text[:min(len(a.Text), maxShown)]
		if end := strings.LastIndexAny(s.pending, " \n") + 1; end > 0 || len(s.pending) > maxShown {
			s.show(cmp.Or(end, len(s.pending)))
		}
	}
}

func (s *relay) flush() { s.show(len(s.pending)) }

func (s *relay) show(end int) {
	if end > 0 {
		s.run.Show(event.Event{Kind: event.Text, Text: s.pending[:end]})
		s.pending, s.shown = s.pending[end:], s.shown+end
	}
}
