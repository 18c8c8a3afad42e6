package locked

import (
	"strings"

	"pear/internal/syntax/shape"
	"pear/internal/testrun"
)

// Lines is a stretch of a file, from its first line to its last. The zero value is none.
type Lines struct{ First, Last int }

// LinesOf finds the code of each of some reported tests in their file's source, as far as it can be read.
func LinesOf(path, source string, tests []testrun.Test) []Lines {
	found := make([]Lines, len(tests))
	if family(path) == "" {
		return found
	}
	c := &code{file: &file{}, runsAt: path, located: map[place]*unit{}}
	c.Path = path
	c.read(source)
	if len(c.nowUnits) == 0 {
		return found
	}
	for i, test := range tests {
		if u := locate(c.nowUnits, test, 0); u != nil {
			found[i] = linesOf(u.Node)
		}
	}
	return found
}

func linesOf(test *shape.Node) Lines {
	lines := Lines{First: test.Line, Last: test.Line + strings.Count(strings.TrimRight(test.Source, "\r\n"), "\n")}
	for _, child := range test.Children {
		if child.Is(shape.Decorator) && child.Line > 0 {
			lines.First = min(lines.First, child.Line)
		}
	}
	return lines
}
