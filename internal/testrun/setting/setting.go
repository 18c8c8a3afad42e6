// Package setting reads what a file says about how tests and checks run, in a form that
// compares: layout, comments and what only changes how results are shown are left out.
//
// A broken file has no settings, so all that it had count as removed.
package setting

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

// Values is a file's settings, by key.
type Values map[string]Value

// Value is one setting.
type Value struct {
	Text string
	// IfUsed, a regular expression, makes a setting count only if an existing
	// test matches it. A redirected import means nothing to tests that lack it.
	IfUsed string
	// IfThere, a path from the settings, makes a new setting count only if that file was there before.
	IfThere string
}

// Reader reads one kind of file.
type Reader func(name, src string) Values

func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func spell(value any) string {
	spelled, _ := json.Marshal(value) // What was decoded from JSON or TOML encodes.
	return string(spelled)
}

// cosmetic matches the settings that only say how results are shown.
var cosmetic = lazy(`(^|\.)(collectCoverage(From)?|coverage(Directory|Reporters|Provider|PathIgnorePatterns)?|verbose|displayName|colou?rs?|\$schema` +
	`|markers|minversion|log_\w+|console_output_style|junit_\w+)(\.|$)`)

// put records a decoded value, and each entry of a table under a key of its own.
func (s Values) put(key string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, entry := range value {
			s.put(strings.TrimPrefix(key+"."+name, "."), entry)
		}
	default:
		if !cosmetic().MatchString(key) {
			s[key] = Value{Text: spell(value)}
		}
	}
}

// redirect records that imports of a name, or of what it starts, lead somewhere else.
func (s Values) redirect(kind, name string, target any) {
	prefix, _, wild := strings.Cut(name, "*")
	use := `["']` + regexp.QuoteMeta(prefix)
	if !wild {
		use += `["'/]`
	}
	s[kind+" "+name] = Value{Text: spell(target), IfUsed: use}
}

// dig returns what decoded data holds under a path of keys.
func dig(value any, keys ...string) any {
	for _, key := range keys {
		value = table(value)[key]
	}
	return value
}

func table(value any) map[string]any {
	entries, _ := value.(map[string]any)
	return entries
}

// Lines reads the lines that match a pattern as settings, apart from comments.
func Lines(expression string) Reader {
	return func(_, src string) Values {
		s, wanted := Values{}, regexp.MustCompile(expression)
		for _, line := range Significant(src) {
			if wanted.MatchString(line) {
				s[line] = Value{Text: "set"}
			}
		}
		return s
	}
}

// Significant returns a file's lines without blank ones, comments and spacing.
func Significant(src string) []string {
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(src, "\\\n", " ")) {
		line = strings.Join(strings.Fields(line), " ")
		if line != "" && !strings.HasPrefix(line, "//") && (line[0] != '#' || strings.HasPrefix(line, "#!")) {
			lines = append(lines, line)
		}
	}
	return lines
}
