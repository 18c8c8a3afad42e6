package inspect

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
)

const (
	matchLimit = 2 * time.Second // ends a pattern that backtracks without end
	maxPattern = 16 << 10        // bytes; compiling has no time limit
)

// pattern is a JavaScript regular expression.
type pattern struct {
	compiled      *regexp2.Regexp
	source, flags string
}

// dot finds the dots of a pattern, passing over escapes and classes.
var dot = regexp.MustCompile(`\\.|\[(?:\\.|[^\]])*\]|\.`)

func compile(source, flags string) (*pattern, error) {
	if len(source) > maxPattern {
		return nil, fmt.Errorf("the pattern is longer than the limit of %d KiB", maxPattern>>10)
	}
	options, expression := regexp2.RegexOptions(regexp2.ECMAScript), source
	for _, flag := range flags {
		switch flag {
		case 'i':
			options |= regexp2.IgnoreCase
		case 'm':
			options |= regexp2.Multiline
		case 'u', 'v':
			options |= regexp2.Unicode
		case 's': // regexp2 ignores this option in its ECMAScript mode.
			expression = dot.ReplaceAllStringFunc(expression, func(part string) string {
				if part == "." {
					return `[\s\S]`
				}
				return part
			})
		case 'g', 'd', 'y':
		default:
			return nil, fmt.Errorf("unknown flag %q", flag)
		}
	}
	compiled, err := regexp2.Compile(expression, options)
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = matchLimit
	return &pattern{compiled, source, flags}, nil
}

// find returns the line of the first match, or 0 if there is none.
func (p *pattern) find(s string) (int, error) {
	match, err := p.compiled.FindStringMatch(s)
	if err != nil {
		return 0, fmt.Errorf("%s took more than %v; simplify it", p, matchLimit)
	}
	if match == nil || match.Index > 0 && strings.Contains(p.flags, "y") {
		return 0, nil
	}
	return 1 + strings.Count(string([]rune(s)[:match.Index]), "\n"), nil
}

func (p *pattern) String() string { return "/" + p.source + "/" + p.flags }
