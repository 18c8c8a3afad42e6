package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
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
	var shown strings.Builder
	for _, r := range a.secrets().Redact(encoded.String()) {
		if text.IsControl(r) { // JSON lets some of these stand.
			fmt.Fprintf(&shown, `\u%04x`, r)
		} else {
			shown.WriteRune(r)
		}
	}
	_, err := a.stdout.WriteString(shown.String())
	return err
}

// say prints a line that may hold text from anywhere.
func (a *app) say(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, a.secrets().Safe(fmt.Sprintf(format, args...)))
}
