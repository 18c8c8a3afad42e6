package testrun

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	// separators part a test's name from those of its file, groups, subtests and parameters.
	separators = regexp.MustCompile(` [>›] |::|/|\[`)
	// remarks are what people and models write around the names in a list.
	remarks     = regexp.MustCompile("`|[,;] | \\(|\\)| [-–—] | and | in |: ")
	punctuation = regexp.MustCompile(`[^\pL\p{Nd}]+`)
)

// Names finds a report's tests by name. It is for many look-ups, and not safe for concurrent use.
type Names struct {
	tests   []Test
	letters []string            // of each test's name
	places  map[string][]string // by file: the letters of each way to name it
	found   map[string][]Test
}

// Names indexes the tests.
func (r Report) Names() *Names {
	n := &Names{tests: r.Tests, places: map[string][]string{}, found: map[string][]Test{}}
	for _, test := range r.Tests {
		n.letters = append(n.letters, letters(test.Name))
		if n.places[test.File] != nil {
			continue
		}
		for _, place := range test.places() {
			n.places[test.File] = append(n.places[test.File], letters(place))
		}
	}
	return n
}

// Named is Names.Named, for a single look-up.
func (r Report) Named(words string) []Test { return r.Names().Named(words) }

// Named returns the tests that some words name: a test, a group or a file, with
// or without what lies around it, in any runner's spelling. A subtest that a
// failure kept from starting is found as the test that failed.
// Words in double quotes are one name, and never a list.
func (n *Names) Named(words string) []Test {
	if name, err := strconv.Unquote(words); err == nil && strings.HasPrefix(words, `"`) {
		return n.namedAfter(name)
	}
	if tests := n.matching(words); len(tests) > 0 {
		return tests
	}
	if parent, _, nested := strings.Cut(words, "/"); nested && !strings.Contains(parent, " ") {
		if tests := slices.DeleteFunc(n.matching(parent), func(t Test) bool { return t.Status != Failed || path.Ext(t.File) != ".go" }); len(tests) > 0 {
			return tests
		}
	}
	var tests []Test
	for _, part := range remarks.Split(words, -1) {
		isPlace := func(t Test) bool { return strings.HasSuffix("/"+t.File, "/"+strings.TrimSpace(part)) }
		tests = append(tests, slices.DeleteFunc(n.matching(part), isPlace)...)
	}
	return tests
}

// matching prefers the tests whose names are spelt just so. The caller may change the list.
func (n *Names) matching(words string) []Test {
	words = strings.Trim(words, " `\"'")
	if _, known := n.found[words]; !known {
		n.found[words] = n.search(words)
	}
	return slices.Clone(n.found[words])
}

func (n *Names) search(words string) (tests []Test) {
	wanted := letters(words)
	var exact []Test
	for i, test := range n.tests {
		// This rules most tests out at a fraction of the cost.
		mayFollow := func(place string) bool {
			rest, found := strings.CutPrefix(wanted, place)
			return found && strings.Contains(n.letters[i], rest)
		}
		switch {
		case !slices.ContainsFunc(n.places[test.File], mayFollow):
		case strings.Contains(test.Name, words) && test.isNamed(words, strings.TrimSpace):
			exact = append(exact, test)
		case wanted != "" && test.isNamed(wanted, letters):
			tests = append(tests, test)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return tests
}

// places lists what may stand before a test's name.
func (t Test) places() []string { return []string{"", t.File, path.Base(t.File), path.Dir(t.File)} }

// isNamed reports whether a run of the levels of a test's name, alone or after its file, is spelt as wanted.
func (t Test) isNamed(wanted string, spell func(string) string) bool {
	starts, ends := []int{0}, []int{}
	for _, separator := range separators.FindAllStringIndex(t.Name, -1) {
		starts, ends = append(starts, separator[1]), append(ends, separator[0])
	}
	ends = append(ends, len(t.Name))
	for _, file := range t.places() {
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

func letters(s string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, s)
}

func (n *Names) namedAfter(name string) (tests []Test) {
	key := NameKey(name)
	for i, test := range n.tests {
		if strings.Contains(n.letters[i], key) && test.NamedAfter(name) {
			tests = append(tests, test)
		}
	}
	if len(tests) == 0 {
		return n.matching(name)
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
