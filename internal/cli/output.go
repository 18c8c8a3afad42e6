package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"pear/internal/text"
)

// human returns where text for people goes: with --json, standard output is
// reserved for the document.
func (a *app) human() *os.File {
	if a.json {
		return a.stderr
	}
	return a.stdout
}

// printJSON writes the command's one document.
func (a *app) printJSON(document any) error {
	a.printed = true
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	// JSON lets these stand, but a terminal would obey them.
	controls := regexp.MustCompile(`[\x7f-\x9f\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
	_, err := a.stdout.WriteString(controls.ReplaceAllStringFunc(encoded.String(), func(control string) string {
		return fmt.Sprintf(`\u%04x`, []rune(control)[0])
	}))
	return err
}

// say prints a line that may hold text from anywhere.
func say(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, safe(fmt.Sprintf(format, args...)))
}

// safe makes words fit to show: without keys or control sequences.
func safe(words string) string { return text.NewRedactor(os.Environ()).Redact(text.Clean(words)) }
