package approval

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// ErrProse says that a line holds words besides the names of files and tests.
var ErrProse = errors.New("it is not a list of files and tests")

// Hint says how to write an approval.
const Hint = "Give a path or a glob from the repository's root, such as tests/cart/**, or one test, such as cart_test.go::TestTotal."

// ParseAll reads approvals that are given one by one. With an error, it still returns those that it could read.
func ParseAll(written []string) (Set, error) {
	var set Set
	var first error
	for _, one := range written {
		a, err := Parse(one)
		if err == nil {
			set = append(set, a)
		} else if first == nil {
			first = fmt.Errorf("%q: %w", one, err)
		}
	}
	return set, first
}

// ParseLine reads what follows "Unlock:" in a plan or a message. A line with any
// prose in it approves nothing, since the words may well say what must not change.
func ParseLine(line string) (Set, error) {
	if saysNone(line) {
		return nil, nil
	}
	var written []string
	for _, part := range partsOf(line) {
		names, err := namesIn(part)
		if err != nil {
			return nil, err
		}
		written = append(written, names...)
	}
	set, err := ParseAll(written)
	if err != nil {
		return nil, err
	}
	return set, nil
}

var remark = regexp.MustCompile(`(^|\s)\([^)]*\)`)

func saysNone(line string) bool {
	line = strings.Trim(remark.ReplaceAllString(line, ""), " \t\r.-–—")
	return slices.Contains([]string{"", "no", "none", "nothing", "false", "n/a"}, strings.ToLower(line))
}

// word is what stands between spaces, in quotes or in round brackets.
type word struct {
	text, written  string
	quoted, remark bool
}

// partsOf splits a line at its commas and semicolons, and each part into words.
func partsOf(line string) [][]word {
	parts := [][]word{nil}
	for {
		line = strings.TrimSpace(line)
		if line == "" {
			return parts
		}
		if line[0] == ',' || line[0] == ';' {
			parts = append(parts, nil)
			line = line[1:]
			continue
		}
		next, rest := cutWord(line)
		next.written, line = strings.TrimSuffix(line, rest), rest
		last := len(parts) - 1
		parts[last] = append(parts[last], next)
	}
}

var (
	backticks = regexp.MustCompile("`+")
	inQuotes  = regexp.MustCompile(`^(?:"([^"]*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’)`)
	inRound   = regexp.MustCompile(`^(\([^)]*\))(?:[\s,;.]|$)`)
)

func cutWord(line string) (_ word, rest string) {
	if span, rest, found := cutCodeSpan(line); found {
		return word{text: span, quoted: true}, rest
	}
	if match := inQuotes.FindStringSubmatch(line); match != nil {
		return word{text: strings.Join(match[1:], ""), quoted: true}, line[len(match[0]):]
	}
	if match := inRound.FindStringSubmatch(line); match != nil {
		return word{text: match[1], remark: true}, line[len(match[1]):]
	}
	braces := 0 // A glob may have commas in them.
	for i, r := range line {
		switch {
		case r == '{':
			braces++
		case r == '}':
			braces--
		case braces > 0:
		case r == ',', r == ';', unicode.IsSpace(r):
			return word{text: line[:i]}, line[i:]
		}
	}
	return word{text: line}, ""
}

func cutCodeSpan(line string) (span, rest string, found bool) {
	if line[0] != '`' {
		return "", "", false
	}
	runs := backticks.FindAllStringIndex(line, -1)
	opening := runs[0][1]
	for _, run := range runs[1:] {
		if run[1]-run[0] == opening {
			return line[opening:run[0]], line[run[1]:], true
		}
	}
	return "", "", false
}

var (
	pathLike = regexp.MustCompile(`::|[/*]|\.\w`)
	// limiting are the words by which a remark or a lone word takes back what the rest of the line gives.
	limiting = regexp.MustCompile(`(?i)\b(no|not|none|nothing|never|except|excluding|but|only|without|unless|keep)\b|n['’]t\b`)
	// identifierTest is a test in a language whose tests have names, not titles with spaces.
	identifierTest = regexp.MustCompile(`\.(go|py|rs|java)::`)
)

// namesIn returns the files and tests that one part of a line lists.
func namesIn(words []word) ([]string, error) {
	var names []string
	for len(words) > 0 {
		first := words[0]
		words = words[1:]
		switch {
		case first.quoted:
			names = append(names, first.text)
		case first.text == "and", first.text == ".":
		case first.remark:
			if limiting.MatchString(first.text) {
				return nil, ErrProse
			}
		case strings.Contains(first.text, "::") && !identifierTest.MatchString(first.text):
			var name string
			name, words = cutTitle(first.text, words)
			names = append(names, name)
		case pathLike.MatchString(first.text), isLoneFolder(first, names, words):
			names = append(names, withoutFullStop(first.text))
		default:
			return nil, ErrProse
		}
	}
	return names, nil
}

// isLoneFolder reports a plain word that is all of its part, and so may be a folder's name.
func isLoneFolder(w word, before []string, after []word) bool {
	if len(before) > 0 || limiting.MatchString(w.text) {
		return false
	}
	return !slices.ContainsFunc(after, func(other word) bool { return !other.remark })
}

func withoutFullStop(name string) string {
	if strings.HasSuffix(name, "..") {
		return name
	}
	return strings.TrimSuffix(name, ".")
}

// cutTitle adds to FILE::WORD the rest of the test's title, which ends before "and FILE" or another FILE::TEST.
func cutTitle(name string, words []word) (_ string, rest []word) {
	for i, w := range words {
		if w.text == "and" && i+1 < len(words) && pathLike.MatchString(words[i+1].text) {
			return name, words[i:]
		}
		if i == 0 && strings.Contains(w.text, "::") {
			return name, words
		}
		name += " " + w.written
	}
	return name, nil
}
