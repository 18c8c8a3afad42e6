package syntax

import (
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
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

// Parse reads src in the language that name implies, or returns nil if there is none.
func Parse(name string, src []byte) *File {
	language := LanguageOf(name)
	if language == "" {
		return nil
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
