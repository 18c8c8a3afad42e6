package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Front matter is read one entry at a time. People write much there that is not
// YAML, such as `assignee: @ann`, and a fault in one entry must not hide another.

// frontKey matches the start of an entry, or a comment.
var frontKey = regexp.MustCompile(`^(#.*|["']?[\w-]+["']?\s*[:=].*)$`)

// frontMatter returns the lines of a text's front matter, with its delimiters.
func frontMatter(lines []*line) []*line {
	filled := slices.DeleteFunc(slices.Clone(lines), (*line).blank)
	if len(filled) < 3 || !frontKey.MatchString(filled[1].text) {
		return nil
	}
	delimiter := strings.TrimSpace(filled[0].text)
	end := slices.IndexFunc(filled[1:], func(l *line) bool { return strings.TrimRight(l.text, " \t") == delimiter }) + 1
	if delimiter != "---" && delimiter != "+++" || end == 0 {
		return nil
	}
	// Between two rules, a heading and its list look much like a comment and a list in YAML.
	if !slices.ContainsFunc(filled[1:end], (*line).opensEntry) {
		return nil
	}
	return lines[:filled[end].number]
}

func (l *line) opensEntry() bool {
	return !strings.HasPrefix(l.text, "#") && frontKey.MatchString(l.text)
}

// frontEntry returns the lines of one key of the front matter, and what follows the key on its line.
func frontEntry(lines []*line, key string) (entry []*line, rest string) {
	front := frontMatter(lines)
	for at, l := range front {
		if !l.opensEntry() {
			continue
		}
		separator := strings.IndexAny(l.text, ":=")
		if !strings.EqualFold(strings.Trim(l.text[:separator], `"' `), key) {
			continue
		}
		end := at + 1
		for end < len(front)-1 && !front[end].opensEntry() {
			end++
		}
		return front[at:end], strings.TrimSpace(l.text[separator+1:])
	}
	return nil, ""
}

// frontText returns the value of a key of the front matter, on one line.
func frontText(lines []*line, key string) string {
	entry, value := frontEntry(lines, key)
	if entry == nil {
		return ""
	}
	for _, l := range entry[1:] {
		if l.indent > 0 {
			value += "\n" + l.text
		}
	}
	var read map[string]string
	if isMarked(value) && yaml.Unmarshal([]byte("value: "+value), &read) == nil {
		return oneLine(read["value"])
	}
	return oneLine(value) // YAML would refuse "CLI: add a flag", and cut "Fix #12" short.
}

// isMarked reports whether a value of YAML is quoted, or a block of lines.
func isMarked(value string) bool { return strings.IndexAny(value, `"'|>`) == 0 }

func frontTitle(lines []*line) string {
	return cmp.Or(frontText(lines, "title"), frontText(lines, "name"))
}

// Title returns what to call a text: the title that its front matter gives it, or else all that follows that.
func Title(source string) string {
	lines := splitLines(source)
	front := frontMatter(lines)
	if front == nil {
		return source
	}
	return cmp.Or(frontTitle(lines), join(lines[len(front):], false))
}
