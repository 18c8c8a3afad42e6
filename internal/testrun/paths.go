package testrun

import (
	"path"
	"strings"
)

// Within reports whether a path is dir or lies under it. Both are from the root.
func Within(dir, name string) bool {
	dir = path.Clean(dir)
	return dir == "." || name == dir || strings.HasPrefix(name, dir) && name[len(dir)] == '/'
}

// isTestFolder reports whether a folder is named for the tests of its parent.
func isTestFolder(dir string) bool { return path.Base(dir) == "tests" || path.Base(dir) == "test" }
