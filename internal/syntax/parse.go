// Package syntax reads source code: its outline, its shape apart from
// formatting, and the small faults that could be made in it.
package syntax

import (
	"context"
	"path"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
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

// LanguageOf tells a file's language from its name.
func LanguageOf(name string) Language {
	switch strings.ToLower(path.Ext(name)) {
	case ".go":
		return Go
	case ".ts", ".mts", ".cts":
		return TypeScript
	case ".tsx":
		return TSX
	case ".js", ".mjs", ".cjs", ".jsx":
		return JavaScript
	case ".py", ".pyi":
		return Python
	case ".rs":
		return Rust
	case ".java":
		return Java
	}
	return ""
}

// Script reports whether the language is JavaScript or a dialect of it.
func (l Language) Script() bool { return l == JavaScript || l == TypeScript || l == TSX }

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
	switch language := LanguageOf(name); language {
	case "":
		return nil
	case Go:
		return parseGo(src)
	default:
		return parseWithGrammar(language, src)
	}
}

func (l Language) grammar() *sitter.Language {
	switch l {
	case TypeScript:
		return typescript.GetLanguage()
	case TSX:
		return tsx.GetLanguage()
	case Python:
		return python.GetLanguage()
	case Rust:
		return rust.GetLanguage()
	case Java:
		return java.GetLanguage()
	default:
		return javascript.GetLanguage()
	}
}

func parseWithGrammar(language Language, src []byte) *File {
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(language.grammar())
	tree, err := parser.ParseCtx(context.Background(), nil, src)
	if err != nil {
		return &File{Language: language, Root: &Node{Kind: "ERROR", Text: string(src), End: len(src), Line: 1}, Broken: true}
	}
	defer tree.Close()
	cursor := sitter.NewTreeCursor(tree.RootNode())
	defer cursor.Close()
	return &File{Language: language, Root: copyNode(cursor, string(src)), Broken: tree.RootNode().HasError()}
}

// copyNode copies what is under the cursor out of the parser's memory.
func copyNode(cursor *sitter.TreeCursor, src string) *Node {
	from := cursor.CurrentNode()
	start, end := int(from.StartByte()), int(from.EndByte())
	node := &Node{
		Kind: from.Type(), Field: cursor.CurrentFieldName(), Named: from.IsNamed(),
		Text: src[start:end], Start: start, End: end, Line: int(from.StartPoint().Row) + 1,
	}
	if cursor.GoToFirstChild() {
		for more := true; more; more = cursor.GoToNextSibling() {
			node.adopt(copyNode(cursor, src))
		}
		cursor.GoToParent()
	}
	return node
}
