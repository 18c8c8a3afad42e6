package term

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"

	"github.com/charmbracelet/x/ansi"

	"pear/internal/event"
	"pear/internal/text"
)

// isQuestion reports whether a gate wants words rather than a decision.
func isQuestion(gate event.Gate) bool { return len(gate.Choices) > 0 && gate.Choices[0].Asks != "" }

func (l look) question(gate event.Gate) []string {
	return l.note(l.paint(bold.and(yellow), "? "), bold, gate.Question)
}

// answer draws the record of how a gate was answered.
func (l look) answer(gate event.Gate, a event.Answer) []string {
	words := a.Choice
	if a.Text != "" && a.Choice == gate.Choices[0].Name {
		words = a.Text
	} else if a.Text != "" {
		words += ": " + a.Text
	}
	return l.note(l.paint(cyan, "❯ "), cyan, text.Clip(words, longestPaste))
}

func longestName(gate event.Gate) int {
	longest := 0
	for _, name := range gate.Names() {
		longest = max(longest, ansi.StringWidth(name))
	}
	return longest
}

// editor is the person's editor on a file. As in git, the setting is a piece
// of shell and so may have arguments. No context ends it: it may hold unsaved work.
func editor(file string) *exec.Cmd {
	return exec.Command("sh", "-c", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")+` "$@"`, "sh", file)
}

func editorError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the editor failed (%w); check $VISUAL and $EDITOR, or choose again", err)
}
