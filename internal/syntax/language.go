// Package syntax reads source code: its outline, its shape apart from
// formatting, and the small faults that could be made in it.
package syntax

import (
	"path"
	"slices"
	"strings"
)

// Language is a language that this package reads. The zero Language is none of them.
type Language string

// The languages.
const (
	Go         Language = "go"
	TypeScript Language = "typescript"
	TSX        Language = "tsx"
	JavaScript Language = "javascript"
	Python     Language = "python"
	Rust       Language = "rust"
	Java       Language = "java"
)

// definition is what this package knows about one language. Each is in its own file.
type definition struct {
	name       Language
	dialectOf  Language
	extensions []string
	parse      func(src []byte) (root *Node, broken bool)
	check      func(name string, src []byte) error // nil if only its own compiler can call code wrong
	outline    func(o *Outline, src []byte)        // may be nil
	hiddenBody func(n *Node) string                // what stands in for a body in a skeleton, and "" for any other node
	faults     faults
	Traits
}

// Traits is what other packages need to know about a language.
type Traits struct {
	// Probed says that package probe can plant in its functions.
	Probed bool
	// ByFolder says that the files of a folder are one package, which is imported and tested as a whole.
	ByFolder bool
	// Import is an extended regular expression for a line that imports one of NAMES, and Importers are the files that may.
	Import    string
	Importers []string
	// Loader is one for a line that imports by a computed name. It is empty if the language cannot.
	Loader string
	// Noise matches what a stack trace says of the runner rather than of the project.
	Noise string
}

var definitions = []*definition{&golang, &javaScript, &typeScript, &typeScriptWithJSX, &python, &rust, &java}

// LanguageOf tells a file's language from its name.
func LanguageOf(name string) Language {
	extension := strings.ToLower(path.Ext(name))
	for _, d := range definitions {
		if slices.Contains(d.extensions, extension) {
			return d.name
		}
	}
	return ""
}

func (l Language) definition() *definition {
	for _, d := range definitions {
		if d.name == l {
			return d
		}
	}
	return &unknown
}

var unknown definition

// Family returns the language of which this one is a dialect, or else itself.
func (l Language) Family() Language {
	if parent := l.definition().dialectOf; parent != "" {
		return parent
	}
	return l
}

// Script reports whether the language is JavaScript or a dialect of it.
func (l Language) Script() bool { return l.Family() == JavaScript }

// Traits returns a language's traits, which are empty for the zero Language.
func (l Language) Traits() Traits { return l.definition().Traits }
