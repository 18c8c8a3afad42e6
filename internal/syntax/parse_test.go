package syntax

import (
	"strings"
	"testing"
)

func TestParseFindsDeclarations(t *testing.T) {
	for name, c := range map[string]struct{ src, kind, field string }{
		"a.go":   {"package a\nfunc total() {}", "FuncDecl", "Name"},
		"a.ts":   {"// é\nfunction total(): void {}", "function_declaration", "name"},
		"a.tsx":  {"\nfunction total() { return <b/> }", "function_declaration", "name"},
		"a.mjs":  {"\nfunction total() {}", "function_declaration", "name"},
		"a.py":   {"\ndef total(): pass", "function_definition", "name"},
		"a.rs":   {"\nfn total() {}", "function_item", "name"},
		"A.java": {"\nclass total {}", "class_declaration", "name"},
	} {
		file := Parse(name, []byte(c.src))
		got := file.Root.Child(c.kind).Child(c.field)
		if file.Broken || got.Source() != "total" || got.Line != 2 || c.src[got.Start:got.End] != "total" {
			t.Errorf("%s: broken %v, name %+v", name, file.Broken, got)
		}
		if !Parse(name, []byte(c.src+"\n)(")).Broken {
			t.Errorf("%s: a stray bracket went unnoticed", name)
		}
	}
	if Parse("a.txt", nil) != nil {
		t.Error("parsed a file of no known language")
	}
}

func TestMinifiedCodeIsNotParsed(t *testing.T) {
	for _, name := range []string{"a.js", "a.py", "a.go", "a.rs", "A.java"} {
		source := []byte(strings.Repeat("a(b);", mostMarks))
		if file := Parse(name, source); !file.Broken || len(file.Root.Children) > 0 {
			t.Errorf("%s was parsed", name)
		}
		if err := Check(name, append(source, '(')); err != nil {
			t.Errorf("%s was checked: %v", name, err)
		}
	}
}
