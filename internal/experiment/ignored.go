package experiment

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/syntax"
)

// admit says whether the tests get to see a file that git ignores. Nobody
// reviews those, and they are the same for the base and the head.
func (b *bench) admit(name string, ownCodeOnly bool) bool {
	if ownCodeOnly && syntax.LanguageOf(name) != "" {
		return false
	}
	if !b.interferes(name) {
		return true
	}
	if !slices.Contains(b.withheld, name) {
		b.withheld = append(b.withheld, name)
	}
	return false
}

// interferes reports whether an ignored file would change how tests run.
func (b *bench) interferes(name string) bool {
	base, language := path.Base(name), syntax.LanguageOf(name)
	// A folder that is ignored whole is a build's output, with settings and compiled tests of its own.
	_, loose := slices.BinarySearch(b.source.Ignored, name)
	switch {
	case base == "entry_points.txt":
		return b.isForeignPlugin(name)
	case project.LoadsByItself(name), b.held.isShadowedBy(name):
		return true
	case language != "" && project.NamedAsTest(name):
		return loose || !language.Script()
	case base == "__init__.py":
		return loose && project.IsTest(name)
	}
	return loose && project.IsSetting(name) && base != "go.work"
}

// isForeignPlugin reports whether a list of entry points adds to pytest, and was not built from the project.
func (b *bench) isForeignPlugin(name string) bool {
	points, _ := os.ReadFile(b.source.Path(name)) // What cannot be read adds nothing.
	root := path.Dir(path.Dir(name))
	isOwn := b.held.has(path.Join(root, "pyproject.toml")) || b.held.has(path.Join(root, "setup.py"))
	return !isOwn && bytes.Contains(points, []byte("pytest11"))
}

// isShadowedBy reports whether an import would find a file in place of one in the tree.
func (l *listing) isShadowedBy(name string) bool {
	if path.Base(name) == "__init__.py" {
		return l.has(path.Dir(name) + ".py")
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	endings := []string{".ts", ".tsx", ".mts", ".js", ".jsx", "/index.js", "/index.ts"}
	return syntax.LanguageOf(name).Script() && slices.ContainsFunc(endings, func(end string) bool { return l.has(stem + end) })
}
