package syntax

import (
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"pear/internal/text"
)

// File is a parsed file. It is plain Go memory and needs no closing.
type File struct {
	Language Language
	Root     *Node
	// Broken says that the parser met something it could not read. The code may
	// still be valid, as grammars lag behind their languages, and the tree may
	// lack parts of it.
	Broken bool
}

// A tree takes some hundred bytes for each token, so a generated or minified file could take all the memory there is.
// mostMarks bounds a file's punctuation, of which minified code has several times as much as code that a person wrote.
const mostMarks = 100_000

// TooLarge reports source that this package does not read.
func TooLarge[Source string | []byte](src Source) bool {
	if len(src) > text.MaxCode {
		return true
	}
	marks := 0
	for i := range len(src) {
		switch src[i] {
		case ',', ';', '(', '[', '{', '.', ':', '=', '+':
			marks++
		}
	}
	return marks > mostMarks
}

// Parse reads src in the language that name implies, or returns nil if there is none. A file that is TooLarge is Broken, and its tree is empty.
func Parse(name string, src []byte) *File {
	language := LanguageOf(name)
	if language == "" {
		return nil
	}
	if TooLarge(src) {
		return &File{Language: language, Root: &Node{Named: true, Line: 1}, Broken: true}
	}
	root, broken := language.definition().parse(src)
	return &File{Language: language, Root: root, Broken: broken}
}

// withGrammar makes a parser of a tree-sitter grammar.
func withGrammar(grammar func() unsafe.Pointer) func([]byte) (*Node, bool) {
	return func(src []byte) (*Node, bool) {
		parser := sitter.NewParser()
		defer parser.Close()
		_ = parser.SetLanguage(sitter.NewLanguage(grammar())) // Only a grammar of another version is refused, which the tests rule out.
		tree := parser.Parse(src, nil)
		defer tree.Close()
		cursor := tree.Walk()
		defer cursor.Close()
		return copyNode(cursor, string(src)), tree.RootNode().HasError()
	}
}

// copyNode copies what is under the cursor out of the parser's memory.
func copyNode(cursor *sitter.TreeCursor, src string) *Node {
	from := cursor.Node()
	start, end := int(from.StartByte()), int(from.EndByte())
	node := &Node{
		Kind: from.Kind(), Field: cursor.FieldName(), Named: from.IsNamed(),
		Text: src[start:end], Start: start, End: end, Line: int(from.StartPosition().Row) + 1,
	}
	if cursor.GotoFirstChild() {
		for more := true; more; more = cursor.GotoNextSibling() {
			node.adopt(copyNode(cursor, src))
		}
		cursor.GotoParent()
	}
	return node
}
