package term

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"pear/internal/event"
	"pear/internal/text"
)

// settling is how long a gate stays hidden while keys are dropped, so that
// none that was typed before it appeared can answer it.
const settling = 120 * time.Millisecond

// The messages of the live region.
type (
	shown struct {
		event.Event
		pending string // the end of the lane's text that is not printed yet
	}
	request struct {
		gate    event.Gate
		replies chan<- event.Answer // has room for one
		cancel  context.CancelFunc
		over    <-chan struct{}
	}
	settled   struct{ *request }
	withdrawn struct{ *request }
	edited    struct {
		*request
		answer event.Answer
		err    error
	}
	ticked  time.Time
	closing struct{}
)

// model is the state of the live region.
type model struct {
	look
	height   int
	controls *event.Controls
	stop     func()
	hasKeys  bool

	start, now time.Time
	ticking    bool
	spaced     bool // the line above the region is blank
	lanes      lanes
	items      []event.Item
	total      event.Usage

	request                  *request // the open gate
	dialog                   *dialog  // its chooser, once it has settled
	guidance                 *input
	paused, stopping, closed bool
}

func newModel(l look, o Options) *model {
	now := time.Now()
	return &model{look: l, height: 24, controls: o.Controls, stop: o.Stop, hasKeys: isTerminal(o.In), start: now, now: now, lanes: lanes{}}
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.now = time.Now()
	cmd := m.update(msg)
	return m, tea.Batch(cmd, m.tick())
}

func (m *model) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = usable(msg.Width), msg.Height
	case tea.KeyPressMsg, tea.PasteMsg:
		return m.typed(msg)
	case shown:
		m.record(msg)
	case printed:
		m.spaced = msg[len(msg)-1] == ""
	case *request:
		m.request, m.dialog = msg, nil
		delete(m.lanes, "")
		return tea.Batch(
			tea.Tick(settling, func(time.Time) tea.Msg { return settled{msg} }),
			func() tea.Msg { <-msg.over; return withdrawn{msg} })
	case settled:
		if msg.request == m.request {
			m.dialog = newDialog(m.request.gate)
		}
	case withdrawn:
		if msg.request == m.request {
			m.request, m.dialog = nil, nil
		}
	case edited:
		if msg.request == m.request && msg.err != nil {
			m.dialog.notice = msg.err.Error()
		} else if msg.request == m.request {
			m.reply(msg.answer)
		}
	case ticked:
		m.ticking = false
	case closing:
		m.closed = true
		return tea.Quit
	}
	return nil
}

func (m *model) record(e shown) {
	m.lanes.record(e, m.now)
	if e.Kind == event.Progress {
		m.items = e.Items
	}
	if e.Total != (event.Usage{}) {
		m.total = e.Total
	}
}

// tick keeps the clocks and the spinner going. At a gate, nothing wakes up.
func (m *model) tick() tea.Cmd {
	if m.ticking || m.request != nil && len(m.lanes) == 0 {
		return nil
	}
	m.ticking = true
	interval := time.Second
	if m.lanes.working(m.now) {
		interval = spinnerStep
	}
	return tea.Every(interval, func(t time.Time) tea.Msg { return ticked(t) })
}

// typed hands a key or a paste to whatever has the keyboard.
func (m *model) typed(msg tea.Msg) tea.Cmd {
	switch key := keyOf(msg); {
	case key == "ctrl+c":
		return m.halt()
	case key == "ctrl+z":
		return tea.Suspend
	case m.guidance != nil:
		return m.guide(msg)
	case m.dialog != nil:
		return m.answer(msg)
	case m.request != nil:
	case key == "q" && m.stop != nil:
		return m.halt()
	case key == "p" && m.controls != nil:
		m.paused = m.controls.TogglePause()
	case key == "g" && m.controls != nil:
		m.guidance = newInput()
	}
	return nil
}

// keyOf names the key of a message, if it is one.
func keyOf(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}

func (m *model) halt() tea.Cmd {
	m.guidance, m.stopping = nil, m.stop != nil
	stop, open := m.stop, m.request
	return func() tea.Msg { // outside the event loop, since stop may draw or close
		if stop != nil {
			stop()
		}
		if open != nil {
			open.cancel()
		}
		return nil
	}
}

func (m *model) guide(msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "esc":
		m.guidance = nil
	case "enter":
		words := m.guidance.value()
		if m.guidance = nil; words != "" {
			m.controls.Guide(words)
			m.spaced = false
			return tea.Println(m.paint(cyan, "❯ ") + text.Line("Guidance for the next step: "+words, m.inset(2).width))
		}
	default:
		m.guidance.update(msg)
	}
	return nil
}

func (m *model) answer(msg tea.Msg) tea.Cmd {
	if keyOf(msg) == "ctrl+d" && m.dialog.input.value() == "" {
		m.request.cancel()
		return nil
	}
	answer, done := m.dialog.update(msg)
	if !done {
		return nil
	}
	if r := m.request; m.dialog.choice().Edit {
		return tea.ExecProcess(editor(r.gate.File), func(err error) tea.Msg { return edited{r, answer, editorError(err)} })
	}
	m.reply(answer)
	return nil
}

func (m *model) reply(answer event.Answer) {
	m.request.replies <- answer
	m.request, m.dialog = nil, nil
}
