package testrun

import (
	"regexp"
	"slices"
	"strings"
)

// words splits a command line, keeping its quotes. Operators are words too.
func words(line string) []string {
	return regexp.MustCompile(`&&|\|\||[;|]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\d?>&\d|[^\s;|&])+|&`).FindAllString(line, -1)
}

// without takes flags out of the last command of a line, so that Pear can give
// its own. A flag that ends in "=" has a value, which may be the next word.
func without(line string, flags ...string) string {
	var kept []string
	all := words(line)
	for i := 0; i < len(all); i++ {
		name, _, joined := strings.Cut(all[i], "=")
		switch {
		case slices.Contains(all[i:], "&&"):
			kept = append(kept, all[i])
		case slices.Contains(flags, name+"="):
			if !joined {
				i++
			}
		case !slices.Contains(flags, name):
			kept = append(kept, all[i])
		}
	}
	return strings.Join(kept, " ")
}
