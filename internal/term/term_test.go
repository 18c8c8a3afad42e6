package term

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/google/go-cmp/cmp"
	xterm "golang.org/x/term"

	"pear/internal/event"
	"pear/internal/toolchain"
)

const patience = time.Minute

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, screen func() string) {
	t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(screen(), what); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no %q in:\n%s", what, screen())
		}
	}
}

// person sits at a Terminal on a real pseudo-terminal.
type person struct {
	*Terminal
	t             *testing.T
	keyboard, tty *os.File

	mu     sync.Mutex
	output []byte
}

func sit(t *testing.T, o Options) *person {
	t.Setenv("TERM", "xterm")
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	o.In, o.Out = tty, tty
	p := &person{t: t, keyboard: keyboard, tty: tty, Terminal: Open(o)}
	go func() { _, _ = io.Copy(p, keyboard) }()
	t.Cleanup(func() { p.Close(); tty.Close(); keyboard.Close() })
	return p
}

func (p *person) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.output = append(p.output, data...)
	if strings.Contains(string(data), ansi.RequestPrimaryDeviceAttributes) {
		p.types("\x1b[?62c")
	}
	return len(data), nil
}

func (p *person) screen() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(p.output)
}

func (p *person) sees(what string) { p.t.Helper(); eventually(p.t, what, p.screen) }

func (p *person) types(keys string) { _, _ = p.keyboard.WriteString(keys) }

// isAsked opens a gate, and returns a function that waits for its outcome.
func (p *person) isAsked(ctx context.Context, gate event.Gate) func() (event.Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	outcome := sync.OnceValues(func() (event.Answer, error) { defer cancel(); return p.Ask(ctx, gate) })
	go func() { _, _ = outcome() }()
	p.sees(gate.Question)
	return outcome
}

func TestGates(t *testing.T) {
	const up, down, esc, live, plain = "\x1b[A", "\x1b[B", "\x1b[27u", false, true
	for _, c := range []struct {
		name         string
		plain        bool
		gate         event.Gate
		keys         string
		choice, text string // no choice: the gate is cancelled
	}{
		{"enter", live, approval(""), "\r", "approve", ""},
		{"arrows", live, approval(""), down + up + up + "\r", "quit", ""},
		{"a letter twice", live, approval(""), "aa\r", "approve-all", ""},
		{"a number", live, approval(""), "5\r", "quit", ""},
		{"a name and words", live, approval(""), "modify be\nbrief\r", "modify", "be\nbrief"},
		{"stray words", live, approval(""), "no\rmake it short\rq\r", "quit", ""},
		{"empty text", live, approval(""), "m\r\r日本\r", "modify", "日本"},
		{"paste", live, question(), "\x1b[200~" + strings.Repeat("a\r\n", 200) + "b\rc\x1b[201~\r", "answer", strings.Repeat("a\n", 200) + "b\nc"},
		{"a long paste", live, question(), "see \x1b[200~" + strings.Repeat("\ta\r", 11000) + "\x1b[201~ok\r", "answer", "see " + strings.Repeat("\ta\n", 11000) + "ok"},
		{"suggestion", live, question(), down + down + " page\r", "answer", "A checkout page"},
		{"escape", live, question(), "half" + esc + "s\r", "skip", ""},
		{"ctrl-c", live, question(), "half\x03", "", ""},
		{"ctrl-d", live, approval(""), "\x04", "", ""},
		{"a name that begins another", plain, approval(""), "Approve\n", "approve", ""},
		{"an unclear prefix", plain, approval(""), "a\n\n9\nq\n", "quit", ""},
		{"words that no choice takes", plain, approval(""), "approve nothing\n2\n", "approve-all", ""},
		{"words on the line", plain, approval(""), "mod be brief\n", "modify", "be brief"},
		{"words after", plain, approval(""), "m\nbe brief\n", "modify", "be brief"},
		{"a question", plain, question(), "\nskip lists\n", "answer", "skip lists"},
		{"a numbered suggestion", plain, question(), "2\n", "answer", "A checkout"},
		{"another choice", plain, question(), "skip\n", "skip", ""},
		{"end of input", plain, approval(""), "\x04", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := sit(t, Options{Plain: c.plain})
			outcome := p.isAsked(t.Context(), c.gate)
			p.types(c.keys)
			got, err := outcome()
			if got != (event.Answer{Choice: c.choice, Text: c.text}) || errors.Is(err, context.Canceled) != (c.choice == "") {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func inBothViews(t *testing.T, test func(*testing.T, *person)) {
	t.Run("live", func(t *testing.T) { test(t, sit(t, Options{})) })
	t.Run("plain", func(t *testing.T) { test(t, sit(t, Options{Plain: true})) })
}

func TestGateAnsweredElsewhereSwallowsNoInput(t *testing.T) {
	inBothViews(t, func(t *testing.T, p *person) {
		ctx, cancel := context.WithCancel(t.Context())
		outcome := p.isAsked(ctx, approval(""))
		cancel()
		if _, err := outcome(); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		p.Show(event.Event{Kind: event.Info, Text: "Answered on the board."})
		outcome = p.isAsked(t.Context(), event.Gate{Question: "日本語", Choices: question().Choices})
		p.types("a cart\r")
		if got, err := outcome(); got.Text != "a cart" {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestEditor(t *testing.T) {
	inBothViews(t, func(t *testing.T, p *person) {
		file := filepath.Join(t.TempDir(), "a $b.md")
		outcome := p.isAsked(t.Context(), approval(file))
		t.Setenv("VISUAL", "false")
		p.types("e\r")
		p.sees("failed")
		t.Setenv("VISUAL", `sh -c 'echo editing; head -n 1 >"$1"' editor`)
		p.types("e\r")
		p.sees("editing")
		p.types("new words\n")
		if got, err := outcome(); got.Choice != "edit" || string(must(os.ReadFile(file))) != "new words\n" {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestKeysBeforeAGateAppearsDoNothing(t *testing.T) {
	m, replies := busyModel(80, 24), make(chan event.Answer, 1)
	enter := tea.KeyPressMsg{Code: tea.KeyEnter}
	m.update(&request{gate: approval(""), replies: replies})
	m.update(enter)
	m.update(tea.KeyPressMsg{Code: 'p', Text: "p"})
	if len(replies) > 0 || m.paused || strings.Contains(m.View().Content, "Approve") {
		t.Fatal("the gate took keys, or showed, before it settled")
	}
	m.update(settled{m.request})
	if m.update(enter); len(replies) == 0 {
		t.Error("the settled gate took no answer")
	}
}

func TestKeysSteerTheRun(t *testing.T) {
	stopped, stop := context.WithTimeout(t.Context(), patience)
	defer stop()
	var controls event.Controls
	p := sit(t, Options{Controls: &controls, Stop: stop})
	p.sees("q stop")
	p.types("pgquick please\rq")
	if <-stopped.Done(); !errors.Is(stopped.Err(), context.Canceled) {
		t.Fatal("q did not stop the run")
	}
	if controls.TogglePause() {
		t.Fatal("p did not pause the run")
	}
	if got := controls.Guidance(); !slices.Equal(got, []string{"quick please"}) {
		t.Errorf("guidance is %q", got)
	}
}

func TestCloseFlushesAndRestores(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	cooked := sit(t, Options{Plain: true})
	p := sit(t, Options{})
	p.Show(event.Event{Kind: event.Text, Text: "# last **words**"})
	p.Close()
	p.Show(event.Event{Kind: event.Warning, Text: "late"})
	p.sees("warning: late")
	if !strings.Contains(p.screen(), "# last **words**\r") {
		t.Errorf("the text was not printed bare: %q", p.screen())
	}
	if *must(xterm.GetState(int(p.tty.Fd()))) != *must(xterm.GetState(int(cooked.tty.Fd()))) {
		t.Error("the terminal's modes were left changed")
	}
}

func TestPipeGetsPlainLines(t *testing.T) {
	out := must(os.Create(filepath.Join(t.TempDir(), "out")))
	defer out.Close()
	terminal := Open(Options{In: out, Out: out})
	for _, e := range scene() {
		terminal.Show(e)
	}
	terminal.Close()
	golden(t, "plain", []string{strings.TrimSuffix(string(must(os.ReadFile(out.Name()))), "\n")})
	if terminal.CanAsk() {
		t.Error("a file cannot answer gates")
	}
}

func TestScrollbackHoldsTheTranscriptAndNothingElse(t *testing.T) {
	toolchain.Need(t, "tmux")
	t.Setenv("TERM", "screen")
	socket := fmt.Sprint("pear-test-", os.Getpid())
	tmux := func(args ...string) string {
		return strings.TrimSpace(string(must(exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-L", socket}, args...)...).Output())))
	}
	pane := tmux("new-session", "-d", "-x", "60", "-y", "16", "-P", "-F", "#{pane_tty}", "sleep 300")
	defer tmux("kill-session")
	tty := must(os.OpenFile(pane, os.O_RDWR|syscall.O_NOCTTY, 0))
	defer tty.Close()

	events := append(scene(), event.Event{Kind: event.Progress, Items: tasks(1000, 400)},
		event.Event{Kind: event.Diff, Text: strings.Repeat(patch, 10)},
		event.Event{Kind: event.Progress}, event.Event{Kind: event.Info, Text: "The end."})
	terminal := Open(Options{In: tty, Out: tty})
	for _, e := range events {
		terminal.Show(e)
	}
	terminal.Close()
	fmt.Fprint(tty, "closed")
	history := func() string { return tmux("capture-pane", "-p", "-S", "-") }
	eventually(t, "closed", history)
	want := append(transcribe(look{width: 59, color: colorful(tty)}, events...), "closed")
	for i, line := range want {
		want[i] = strings.TrimRight(ansi.Strip(line), " ")
	}
	if diff := cmp.Diff(want, strings.Split(history(), "\n")); diff != "" {
		t.Error(diff)
	}
}
