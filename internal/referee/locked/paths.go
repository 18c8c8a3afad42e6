package locked

import (
	"path"
	"strings"

	"pear/internal/project"
	"pear/internal/syntax"
)

func isLoaded(name string) bool {
	return project.IsSetUp(name) || path.Base(name) == "__init__.py"
}

// family returns a file's language, with JavaScript standing for its dialects.
func family(name string) syntax.Language { return syntax.LanguageOf(name).Family() }

func literal(name string) string { return ":(literal)" + name }

func within(dir, name string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }
