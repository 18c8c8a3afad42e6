package claude

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// within restates an absolute pattern, of the kind that .gitignore holds, from
// the top of each tree. It gives nothing for one that matches nothing there.
func within(pattern string, trees []string) (rests []string) {
	for _, spelling := range spellings(segments(pattern)) {
		for _, tree := range trees {
			rests = append(rests, remainders(spelling, segments(tree))...)
		}
	}
	slices.Sort(rests)
	return slices.Compact(rests)
}

func segments(name string) []string {
	return strings.FieldsFunc(path.Clean(name), func(r rune) bool { return r == '/' })
}

// spellings returns a pattern as it is, and with the links on its way resolved, as they are in a tree's path.
func spellings(pattern []string) [][]string {
	all := [][]string{pattern}
	for i := range pattern {
		resolved, err := filepath.EvalSymlinks("/" + escaped.ReplaceAllString(path.Join(pattern[:i+1]...), "$1"))
		if err != nil {
			break
		}
		all = append(all, append(segments(literal(resolved)), pattern[i+1:]...))
	}
	return all
}

// remainders returns what is left of a pattern after each way in which it can match a folder.
func remainders(pattern, folder []string) []string {
	switch {
	case len(folder) == 0, len(pattern) == 0: // A pattern that matches a folder matches all within it.
		return []string{cmp.Or(strings.Join(pattern, "/"), "**")}
	case pattern[0] == "**":
		return append(remainders(pattern[1:], folder), remainders(pattern, folder[1:])...)
	}
	// Claude Code's rules ignore case.
	if matches, _ := path.Match(strings.ToLower(strings.ReplaceAll(pattern[0], "[!", "[^")), strings.ToLower(folder[0])); matches || pattern[0] == folder[0] {
		return remainders(pattern[1:], folder[1:])
	}
	return nil
}

var (
	wildcard = regexp.MustCompile(`[\\*?\[\]]`)
	escaped  = regexp.MustCompile(`\\(.)`)
	unusual  = regexp.MustCompile(`[\\*?\[\]()]+`)
)

// literal returns the pattern that matches only a path.
func literal(name string) string { return wildcard.ReplaceAllString(name, `\$0`) }

// loosely returns a pattern for a step's folder that needs no escapes, whatever the project is called.
func loosely(dir string) string { return unusual.ReplaceAllString(dir, "*") }
