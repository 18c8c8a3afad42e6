package term

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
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

// menu draws a gate for a line prompt.
func (l look) menu(gate event.Gate) []string {
	lines := append([]string{""}, l.question(gate)...)
	if isQuestion(gate) {
		lines = append(lines, l.suggestions(gate.Choices[0])...)
		hint := "Type your answer"
		if others := gate.Names()[1:]; len(others) > 0 {
			hint += ", or one of: " + strings.Join(others, ", ")
		}
		return append(lines, l.note("  ", faint, hint+".")...)
	}
	for i, choice := range gate.Choices {
		line := fmt.Sprintf("  %d. %s  %s", i+1, pad(oneLine(choice.Name), longestName(gate)), l.paint(faint, oneLine(choice.Help)))
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

func (l look) suggestions(choice event.Choice) []string {
	var lines []string
	for i, suggestion := range choice.Suggestions {
		lines = append(lines, l.note(fmt.Sprintf("  %d. ", i+1), normal, suggestion)...)
	}
	return lines
}

// parseAnswer reads a choice, given by name, unique prefix or number, and the
// words after it. At a question, all but the name of another choice is words.
func parseAnswer(gate event.Gate, line string) (event.Choice, string, error) {
	names := gate.Names()
	if isQuestion(gate) && !slices.Contains(names[1:], strings.ToLower(line)) {
		name, _, _ := strings.Cut(strings.ToLower(line), " ")
		if i := slices.Index(names, name); i < 1 || gate.Choices[i].Asks == "" {
			return gate.Choices[0], suggested(gate.Choices[0], line), nil
		}
	}
	name, words, _ := strings.Cut(line, " ")
	name, words = strings.ToLower(name), strings.TrimSpace(words)
	var fits []event.Choice
	for i, choice := range gate.Choices {
		if name == choice.Name || name == strconv.Itoa(i+1) {
			fits = []event.Choice{choice}
			break
		}
		if name != "" && strings.HasPrefix(choice.Name, name) {
			fits = append(fits, choice)
		}
	}
	switch {
	case len(fits) != 1:
		return event.Choice{}, "", fault.New(fault.Input, "Choose one of: %s.", strings.Join(names, ", "))
	case fits[0].Asks == "" && words != "":
		// "a bit shorter, please" must not pass for "approve".
		return event.Choice{}, "", fault.New(fault.Input, "%q takes no text. Type it alone, or choose again.", fits[0].Name)
	}
	return fits[0], words, nil
}

// suggested returns the suggestion that words give the number of, or else words.
func suggested(choice event.Choice, words string) string {
	if n, err := strconv.Atoi(words); err == nil && n >= 1 && n <= len(choice.Suggestions) {
		return choice.Suggestions[n-1]
	}
	return words
}
