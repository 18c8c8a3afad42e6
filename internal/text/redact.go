package text

import (
	"os"
	"regexp"
	"strings"
)

var (
	secretName = regexp.MustCompile(`(?i)(API_?KEY|_KEY$|TOKEN$|SECRET|PASSWORD)`)
	keyShape   = regexp.MustCompile(`\bsk-(ant|proj)-[A-Za-z0-9_-]{16,}`)
)

// shortestSecret keeps values such as "true" from being blanked out of every log.
const shortestSecret = 12

// Redactor blanks out keys. The zero value knows them only by their shape.
type Redactor struct{ known *strings.Replacer }

// NewRedactor learns the secrets in an environment, given as by os.Environ.
func NewRedactor(environ []string) Redactor {
	var pairs []string
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortestSecret && secretName.MatchString(name) {
			pairs = append(pairs, value, "[redacted]")
		}
	}
	return Redactor{strings.NewReplacer(pairs...)}
}

// Redact returns s without the known secrets or anything shaped like a model key.
func (r Redactor) Redact(s string) string {
	if r.known != nil {
		s = r.known.Replace(s)
	}
	if strings.Contains(s, "sk-") {
		s = keyShape.ReplaceAllString(s, "[redacted]")
	}
	return s
}

// Safe takes control sequences and keys out of what an agent or a program said.
// It comes before any shortening, which could leave part of a key unrecognised.
func (r Redactor) Safe(s string) string { return r.Redact(Clean(s)) }

// Safe is Redactor.Safe with the secrets of Pear's own environment.
func Safe(s string) string { return NewRedactor(os.Environ()).Safe(s) }
