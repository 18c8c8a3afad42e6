package text

import (
	"regexp"
	"strings"
)

var (
	secretName = regexp.MustCompile(`(?i)(API_?KEY|_KEY$|TOKEN$|SECRET|PASSWORD)`)
	keyShape   = regexp.MustCompile(`\bsk-(ant|proj)-[A-Za-z0-9_-]{16,}`)
)

// shortestSecret keeps values such as "true" from being blanked out of every log.
const shortestSecret = 12

// Redactor blanks out keys.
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
	s = r.known.Replace(s)
	if strings.Contains(s, "sk-") {
		s = keyShape.ReplaceAllString(s, "[redacted]")
	}
	return s
}
