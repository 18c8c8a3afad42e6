package text

import (
	"cmp"
	"encoding/json"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	blank = "[redacted]"
	// shortestPart is the least of a secret that is blanked where shortening has cut the rest off.
	shortestPart = 6
)

var (
	modelKey   = regexp.MustCompile(`\bsk-(ant|proj)-[A-Za-z0-9_-]{16,}`)
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+[A-Za-z0-9+/]+((\s|\\n)+[A-Za-z0-9+/]{16,})*`)
)

// Redactor blanks out secrets. The zero value knows only keys of a telling shape.
type Redactor struct {
	secrets  []string // the values that are blanked wherever they stand
	replacer *strings.Replacer
}

// NewRedactor learns the secrets of some variables, given as by os.Environ.
func NewRedactor(variables []string) Redactor {
	var r Redactor
	blanked := map[string]string{}
	for _, variable := range variables {
		for _, s := range secretsOf(variable) {
			if s.isWord() { // Only its place shows that it is a password.
				blanked[s.before+s.value+s.after] = s.before + blank + s.after
				continue
			}
			r.secrets = append(r.secrets, s.value)
			for _, spelling := range spellings(s.value) {
				blanked[spelling] = blank
			}
		}
	}
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	for _, old := range slices.SortedFunc(maps.Keys(blanked), longestFirst) {
		pairs = append(pairs, old, blanked[old])
	}
	r.replacer = strings.NewReplacer(pairs...)
	return r
}

// spellings returns a value as it is, and as JSON, pages and addresses write it.
func spellings(value string) []string {
	quoted, _ := json.Marshal(value) // A string always has a JSON form.
	inJSON := string(quoted[1 : len(quoted)-1])
	withMarkup := strings.NewReplacer(`\u0026`, "&", `\u003c`, "<", `\u003e`, ">").Replace(inJSON)
	inPage := strings.ReplaceAll(html.EscapeString(value), "+", "&#43;")
	return []string{value, inJSON, withMarkup, inPage, url.QueryEscape(value)}
}

// Redact returns s without its secrets. JSON stays JSON.
func (r Redactor) Redact(s string) string {
	if r.replacer != nil {
		s = r.replacer.Replace(s)
	}
	if strings.Contains(s, "…") {
		s = r.redactParts(s)
	}
	for _, key := range shapedLikeKeys(s) {
		s = strings.ReplaceAll(s, key, blank)
	}
	return s
}

// redactParts blanks what is left of the secrets that Line, Shorten or Clip have cut.
// Each of those leaves an ellipsis at the cut.
func (r Redactor) redactParts(s string) string {
	pieces := strings.Split(s, "…")
	for i := range len(pieces) - 1 {
		before, clipped := strings.CutSuffix(pieces[i], "\n[")
		if n := r.partAt(before, strings.HasSuffix, func(secret string, n int) string { return secret[:n] }); n > 0 {
			pieces[i] = before[:len(before)-n] + blank + pieces[i][len(before):]
		}
		if !clipped || i+2 >= len(pieces) {
			continue
		}
		after := strings.TrimPrefix(pieces[i+2], "]\n")
		if n := r.partAt(after, strings.HasPrefix, func(secret string, n int) string { return secret[len(secret)-n:] }); n > 0 {
			pieces[i+2] = "]\n" + blank + after[n:]
		}
	}
	return strings.Join(pieces, "…")
}

// partAt returns the length of the longest part of a secret that s has at one of its ends, or 0.
func (r Redactor) partAt(s string, has func(s, part string) bool, part func(secret string, n int) string) (longest int) {
	for _, secret := range r.secrets {
		for n := shortestPart; n < len(secret); n++ {
			if has(s, part(secret, n)) {
				longest = max(longest, n)
			}
		}
	}
	return longest
}

// Safe takes control sequences and secrets out of what an agent or a program said.
func (r Redactor) Safe(s string) string { return r.Redact(Clean(s)) }

// Find lists the secrets in a text that no file should hold. It passes over passwords that are ordinary words.
func (r Redactor) Find(s string) []string {
	found := shapedLikeKeys(s)
	for _, secret := range r.secrets {
		if strings.Contains(s, secret) {
			found = append(found, secret)
		}
	}
	return found
}

func shapedLikeKeys(s string) (keys []string) {
	if strings.Contains(s, "sk-") {
		keys = modelKey.FindAllString(s, -1)
	}
	if strings.Contains(s, "PRIVATE KEY") {
		keys = append(keys, privateKey.FindAllString(s, -1)...)
	}
	return keys
}
