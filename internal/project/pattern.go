package project

import (
	"regexp"
	"sync"
)

// pattern is a regular expression that is compiled on first use, so that commands start quickly.
type pattern func() *regexp.Regexp

func lazy(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
