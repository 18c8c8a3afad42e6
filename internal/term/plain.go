package term

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/cancelreader"
	xterm "golang.org/x/term"

	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/text"
)

// plain is the view that only ever adds lines, and asks with line prompts.
type plain struct {
	look
	in, out *os.File

	mu         sync.Mutex
	transcript *transcript
}

func newPlain(o Options) *plain {
	l := look{color: !o.Plain && colorful(o.Out)}
	return &plain{look: l, in: o.In, out: o.Out, transcript: newTranscript(l)}
}

func (p *plain) Show(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	writeLines(p.out, p.transcript.add(e))
}

func (p *plain) Close() { p.say(nil) }

// say prints lines of the view's own, after any text that was held back.
func (p *plain) say(lines []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	writeLines(p.out, append(p.transcript.flush(), p.transcript.place("", lines)...))
}

func writeLines(out io.Writer, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintln(out, strings.Join(lines, "\n"))
	}
}

func (p *plain) Ask(ctx context.Context, gate event.Gate) (event.Answer, error) {
	width, _, _ := xterm.GetSize(int(p.out.Fd())) // A pipe has none, and its lines stay whole.
	p.say(strings.Split(ansi.Wrap(strings.Join(p.menu(gate), "\n"), width, ""), "\n"))
	for {
		line, err := p.prompt(ctx)
		if err != nil {
			return event.Answer{}, err
		}
		choice, words, err := parseAnswer(gate, line)
		if err == nil && choice.Asks != "" && words == "" && !isQuestion(gate) {
			p.say(append(p.wrap(bold, choice.Asks), p.suggestions(choice)...))
			if words, err = p.prompt(ctx); err != nil {
				return event.Answer{}, err
			}
			words = suggested(choice, words)
		}
		answer := event.Answer{Choice: choice.Name, Text: words}
		if err == nil {
			err = gate.Check(answer)
		}
		if err == nil && choice.Edit {
			err = p.edit(gate.File)
		}
		if ctx.Err() != nil {
			return event.Answer{}, ctx.Err()
		} else if err == nil {
			return answer, nil
		}
		p.say(p.wrap(yellow, strings.TrimSpace(err.Error()+"\n"+fault.HintOf(err))))
	}
}

func (p *plain) edit(file string) error {
	cmd := editor(file)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = p.in, p.out, p.out
	return editorError(cmd.Run())
}

// prompt reads a line. A terminal hands over one line at a time, so nothing
// that is meant for a later gate is read here.
func (p *plain) prompt(ctx context.Context) (string, error) {
	reader, err := cancelreader.NewReader(p.in)
	if err != nil {
		return "", fault.New(fault.Environment, "cannot read from the terminal: %w", err).Hint("Answer with `pear answer`.")
	}
	defer reader.Close()
	defer context.AfterFunc(ctx, func() { reader.Cancel() })()
	fmt.Fprint(p.out, "> ")
	line, err := bufio.NewReader(reader).ReadString('\n')
	if err != nil {
		fmt.Fprintln(p.out)
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		return "", context.Canceled
	}
	return strings.TrimSpace(text.Clean(line)), nil
}
