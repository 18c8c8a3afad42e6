package term

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"pear/internal/text"
)

const (
	inputRows = 8 // how far an input grows before it scrolls
	// longestPaste is the most that is pasted into the field itself, which is
	// laid out afresh on every key. A label stands in for anything longer.
	longestPaste = 2000
)

// input is a field for text of several lines. Enter is left to its owner.
type input struct {
	area   textarea.Model
	pastes []string // pairs of a label and the text that it stands for
}

func newInput() *input {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers = "", false
	area.DynamicHeight, area.MaxHeight, area.MaxContentHeight = true, inputRows, mostBytes
	area.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	area.SetStyles(textarea.Styles{Cursor: textarea.CursorStyle{Blink: true}})
	area.SetVirtualCursor(false)
	area.Focus()
	return &input{area: area}
}

func (in *input) value() string {
	return strings.TrimSpace(strings.NewReplacer(in.pastes...).Replace(text.Clean(in.area.Value())))
}

func (in *input) update(msg tea.Msg) {
	if paste, ok := msg.(tea.PasteMsg); ok {
		// Terminals paste a line break as a carriage return.
		words := text.Clean(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(paste.Content))
		if len(words) > longestPaste {
			label := fmt.Sprintf("[paste %d: %s]", len(in.pastes)/2+1, text.Count(len(strings.Fields(words)), "word"))
			in.pastes, words = append(in.pastes, label, words), label
		}
		msg = tea.PasteMsg{Content: words}
	}
	in.area, _ = in.area.Update(msg) // its commands serve a drawn cursor and the clipboard
}

// view draws the field in at most so many rows, and its cursor as if the field began at row top.
func (in *input) view(l look, top, rows int) ([]string, *tea.Cursor) {
	if width, height := l.inset(2).width, min(max(rows, 1), inputRows); in.area.Width() != width || in.area.MaxHeight != height {
		in.area.MaxHeight = height
		in.area.SetWidth(width)
	}
	lines := strings.Split(ansi.Strip(in.area.View()), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	cursor := in.area.Cursor()
	cursor.X, cursor.Y = cursor.X+2, cursor.Y+top
	return hang(l.paint(bold.and(cyan), "❯")+" ", "  ", lines), cursor
}
