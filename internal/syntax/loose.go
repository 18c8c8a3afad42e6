package syntax

import (
	"crypto/sha256"
	"strings"
)

// SameOutsideFunctions reports whether a file does all that an older version did as it loads.
// Its functions may differ, and it may import and declare more.
func (f *File) SameOutsideFunctions(old *File) bool {
	if f == nil || f.Broken || old.Broken {
		return false
	}
	before, now := frameOf(old.Root), frameOf(f.Root)
	for word := range before.imported {
		if !now.imported[word] {
			return false
		}
	}
	declared := map[string]bool{}
	for digest, name := range before.statements {
		if _, kept := now.statements[digest]; !kept {
			return false
		}
		declared[name] = true
	}
	for digest, name := range now.statements {
		_, known := before.statements[digest]
		if !known && (name == "" || declared[name] || before.imported[name]) {
			return false
		}
	}
	return true
}

// frame is a file without what its functions hold.
type frame struct {
	imported   map[string]bool   // the words of its imports
	statements map[string]string // the name that each declares, if any, by its digest
}

func frameOf(root *Node) frame {
	f := frame{imported: map[string]bool{}, statements: map[string]string{}}
	f.add(root, "")
	return f
}

func (f frame) add(block *Node, owner string) {
	for _, n := range block.Children {
		switch {
		case !n.Named, n.Is("comment"), n.IsBareString(), strings.HasPrefix(n.Text, "__all__"):
		case n.Is("Ident"): // It names a Go package.
		case n.Is("Comment") && !strings.HasPrefix(n.Text, "//go:"):
		case n.Is("import_statement", "import_from_statement"), n.Is("GenDecl") && n.Child("import") != nil:
			for word := range n.All() {
				if len(word.Children) == 0 && word.Named {
					f.imported[word.Text] = true
				}
			}
		default:
			f.addStatement(n, owner)
		}
	}
}

// addStatement takes a class's members one by one, so that it may gain some.
func (f frame) addStatement(n *Node, owner string) {
	declaration := n
	for declaration.Is("export_statement", "decorated_definition", "expression_statement", "lexical_declaration", "GenDecl") {
		parts := declaration.parts()
		if len(parts) == 0 {
			break
		}
		declaration = parts[len(parts)-1]
	}
	name := ""
	if isDeclaration(declaration) || declaration.Is("TypeSpec", "interface_declaration", "type_alias_declaration") {
		name = declaration.Name()
	}
	if name != "" && !strings.ContainsAny(name, ".[") {
		name = owner + declaration.Child("Recv").Source() + name
	} else {
		name = "" // It sets a part of something else.
	}
	sum := sha256.New()
	switch body := declaration.Child("body"); {
	case declaration.Is("class_definition", "class_declaration") && body != nil:
		sum.Write([]byte(n.Text[:body.Start-n.Start]))
		f.add(body, name+" ")
	case bodyOf(n) == nil:
		writeTokens(sum, n)
	}
	f.statements[owner+name+string(sum.Sum(nil))] = name
}
