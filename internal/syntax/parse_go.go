package syntax

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
)

// parseGo gives go/parser's tree the form that the other languages have.
// Comments, in which Go keeps its directives, are the root's last children.
func parseGo(src []byte) (root *Node, broken bool) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", src, parser.ParseComments|parser.SkipObjectResolution)
	source := goSource{string(src), files.File(file.FileStart)}
	root = source.node(file, "")
	root.Text, root.Start, root.End, root.Line = source.text, 0, len(src), 1
	for _, group := range file.Comments {
		for _, comment := range group.List {
			root.adopt(source.node(comment, "Comments"))
		}
	}
	return root, err != nil
}

type goSource struct {
	text string
	file *token.File
}

func (s goSource) node(from ast.Node, field string) *Node {
	value := reflect.ValueOf(from).Elem()
	start := s.file.Offset(from.Pos())
	end := max(start, s.file.Offset(from.End()))
	node := &Node{
		Kind: value.Type().Name(), Field: field, Named: true,
		Text: s.text[start:end], Start: start, End: end, Line: s.file.PositionFor(from.Pos(), false).Line,
	}
	if node.Is("Ident", "BasicLit", "Comment") {
		return node
	}
	for i := range value.NumField() {
		node.adopt(s.children(node, value.Type().Field(i).Name, value.Field(i))...)
	}
	return node
}

// children converts one field of a go/ast struct.
func (s goSource) children(parent *Node, field string, value reflect.Value) []*Node {
	word := func(text string) []*Node {
		return []*Node{{Kind: text, Field: field, Text: text, Start: parent.Start, End: parent.Start, Line: parent.Line}}
	}
	if value.IsZero() {
		return nil
	}
	switch part := value.Interface().(type) {
	case *ast.CommentGroup, []*ast.CommentGroup, []*ast.ImportSpec:
		return nil // found elsewhere in the tree
	case ast.Node:
		return []*Node{s.node(part, field)}
	case token.Token, ast.ChanDir:
		return word(fmt.Sprint(part))
	case token.Pos:
		if field == "Ellipsis" || field == "Assign" { // f(list...) and type A = B show only as positions
			return word(field)
		}
	}
	var list []*Node
	if value.Kind() == reflect.Slice {
		for _, item := range value.Seq2() {
			list = append(list, s.children(parent, field, item)...)
		}
	}
	return list
}
