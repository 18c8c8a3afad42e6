package locked

import (
	"regexp"
	"sync"
)

// pattern is a regular expression that is compiled on first use. There are
// enough of them here to slow the start of every command otherwise.
type pattern func() *regexp.Regexp

func lazy(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func (p pattern) matches(s string) bool { return p().MatchString(s) }
