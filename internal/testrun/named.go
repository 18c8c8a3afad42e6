package testrun

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// separators part a test's name from those of its file, groups, subtests and parameters.
	separators = regexp.MustCompile(` [>›] |::|/|\[`)
	// remarks are what people and models write around the names in a list.
	remarks     = regexp.MustCompile("`|[,;] | \\(|\\)| [-–—] | and | in |: ")
	punctuation = regexp.MustCompile(`[^\pL\p{Nd}]+`)
)

// Named returns the tests that some words name: a test, a group or a file, with
// or without what lies around it, in any runner's spelling. A subtest that a
// failure kept from starting is found as the test that failed.
// Words in double quotes are one name, and never a list.
func (r Report) Named(words string) []Test {
	if name, err := strconv.Unquote(words); err == nil && strings.HasPrefix(words, `"`) {
		return r.namedAfter(name)
	}
	if tests := r.matching(words); len(tests) > 0 {
		return tests
	}
	if parent, _, nested := strings.Cut(words, "/"); nested && !strings.Contains(parent, " ") {
		if tests := slices.DeleteFunc(r.matching(parent), func(t Test) bool { return t.Status != Failed || path.Ext(t.File) != ".go" }); len(tests) > 0 {
			return tests
		}
	}
	var tests []Test
	for _, part := range remarks.Split(words, -1) {
		isPlace := func(t Test) bool { return strings.HasSuffix("/"+t.File, "/"+strings.TrimSpace(part)) }
		tests = append(tests, slices.DeleteFunc(r.matching(part), isPlace)...)
	}
	return tests
}

// matching prefers the tests whose names are spelt just so.
func (r Report) matching(words string) (tests []Test) {
	words = strings.Trim(words, " `\"'")
	wanted := letters(words)
	var exact []Test
	for _, test := range r.Tests {
		if strings.Contains(test.Name, words) && test.isNamed(words, strings.TrimSpace) {
			exact = append(exact, test)
		} else if wanted != "" && test.isNamed(wanted, letters) {
			tests = append(tests, test)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return tests
}

// isNamed reports whether a run of the levels of a test's name, alone or after its file, is spelt as wanted.
func (t Test) isNamed(wanted string, spell func(string) string) bool {
	starts, ends := []int{0}, []int{}
	for _, separator := range separators.FindAllStringIndex(t.Name, -1) {
		starts, ends = append(starts, separator[1]), append(ends, separator[0])
	}
	ends = append(ends, len(t.Name))
	for _, file := range []string{"", t.File, path.Base(t.File), path.Dir(t.File)} {
		rest, found := strings.CutPrefix(wanted, spell(file))
		if found && rest == "" && path.Ext(file) != "" && file != "." {
			return true
		}
		for i := 0; found && i < len(starts); i++ {
			if slices.ContainsFunc(ends[i:], func(end int) bool { return rest != "" && spell(t.Name[starts[i]:end]) == rest }) {
				return true
			}
		}
	}
	return false
}

func letters(s string) string { return strings.ToLower(punctuation.ReplaceAllString(s, "")) }

func (r Report) namedAfter(name string) []Test {
	tests := slices.DeleteFunc(slices.Clone(r.Tests), func(t Test) bool { return !t.NamedAfter(name) })
	if len(tests) == 0 {
		return r.matching(name)
	}
	return tests
}

// levels is separators, and the dot between a class and its method.
var levels = regexp.MustCompile(separators.String() + `|\.`)

// NamedAfter reports whether a test, or a group around it, has a name in its language's spelling.
func (t Test) NamedAfter(name string) bool {
	parts, wanted := levels.Split(t.Name, -1), NameKey(name)
	for i := range parts {
		for j := i + 1; j <= len(parts); j++ { // The name may hold a separator itself.
			if NameKey(strings.Join(parts[i:j], " ")) == wanted {
				return true
			}
		}
	}
	return false
}

// NameKey is the same for every spelling of a name, such as "rounds up", TestRoundsUp and test_rounds_up.
func NameKey(name string) string {
	key := letters(name)
	for len(key) > len("test") && strings.HasPrefix(key, "test") { // A name may begin with that word itself.
		key = key[len("test"):]
	}
	return key
}
