package term

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	xterm "golang.org/x/term"

	"pear/internal/event"
)

const (
	// batch is how many lines are printed at a time. They and the live region
	// must fit on the screen together, or the region ends up in the scrollback.
	batch = 3
	// backlog is how many messages wait, as while an editor has the terminal,
	// before Show does.
	backlog = 4096
	// widest keeps prose readable in a very wide terminal.
	widest = 120
)

// live is the view that prints the transcript above a region that it redraws.
type live struct {
	out     *os.File
	queue   chan tea.Msg
	ended   chan struct{} // the program has let go of the terminal
	drained chan struct{}

	mu         sync.Mutex
	transcript *transcript
	items      []event.Item
	closed     bool
}

// printed is the message for lines that go above the region.
type printed []string

func newLive(o Options) *live {
	v := &live{out: o.Out, queue: make(chan tea.Msg, backlog), ended: make(chan struct{}), drained: make(chan struct{})}
	v.transcript = newTranscript(look{color: colorful(o.Out)})
	v.measure()
	var in io.Reader
	if isTerminal(o.In) {
		in = o.In
	}
	program := tea.NewProgram(newModel(v.transcript.look, o), tea.WithInput(in), tea.WithOutput(o.Out),
		tea.WithColorProfile(colorprofile.ANSI), tea.WithFPS(30), tea.WithoutSignalHandler())
	go func() {
		defer close(v.ended)
		_, _ = program.Run() // it fails when the terminal goes away, and the run goes on without it
	}()
	go v.pump(program)
	return v
}

// pump hands the program its messages in order.
func (v *live) pump(program *tea.Program) {
	defer close(v.drained)
	for msg := range v.queue {
		lines, ok := msg.(printed)
		if !ok {
			program.Send(msg)
			continue
		}
		select {
		case <-v.ended:
			writeLines(v.out, lines)
		default:
			for some := range slices.Chunk(lines, batch) {
				program.Println(cmp.Or(strings.Join(some, "\n"), " ")) // it would drop an empty line
			}
			program.Send(lines)
		}
	}
	program.Send(closing{})
	<-v.ended
}

// measure takes the terminal's width for what is printed next.
func (v *live) measure() {
	width, _, _ := xterm.GetSize(int(v.out.Fd()))
	v.transcript.width = usable(cmp.Or(width, 80))
}

// usable leaves out the last column, where terminals differ on wrapping.
func usable(width int) int { return min(max(width-1, 2), widest) }

func (v *live) Show(e event.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.measure()
	lines := v.transcript.add(e)
	if e.Kind == event.Progress {
		e.Items = slices.Clone(e.Items)
		v.items = e.Items
	}
	v.send(shown{e, v.transcript.pending(e.Lane)})
	v.print(lines)
}

func (v *live) send(msg tea.Msg) {
	if !v.closed {
		v.queue <- msg
	}
}

func (v *live) print(lines []string) {
	if len(lines) == 0 {
		return
	}
	lines = v.transcript.chop(strings.Join(lines, "\n"))
	if v.closed {
		writeLines(v.out, lines)
	}
	v.send(printed(lines))
}

func (v *live) Ask(ctx context.Context, gate event.Gate) (event.Answer, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	replies := make(chan event.Answer, 1)

	v.mu.Lock()
	v.measure()
	question := v.transcript.question(gate)
	v.print(v.transcript.endStream(""))
	if len(question) > questionRows { // too long for the region
		v.print(v.transcript.place("", apart(question)))
		question = nil
	}
	v.send(&request{gate: gate, replies: replies, cancel: cancel, over: ctx.Done()})
	v.mu.Unlock()

	select {
	case answer := <-replies:
		v.mu.Lock()
		defer v.mu.Unlock()
		v.print(v.transcript.place("", apart(append(question, v.transcript.answer(gate, answer)...))))
		return answer, nil
	case <-ctx.Done():
		return event.Answer{}, ctx.Err()
	case <-v.ended:
		return event.Answer{}, context.Canceled
	}
}

// finalRows is how much of the progress list is left on the screen at the end.
const finalRows = 20

func (v *live) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closed {
		return
	}
	v.print(v.transcript.flush())
	if len(v.items) > 0 {
		v.print(v.transcript.place("", apart(v.transcript.progress(v.items, finalRows))))
	}
	v.closed = true
	close(v.queue)
	<-v.drained
}
