package syntax

import (
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"strings"
)

func outlineGo(o *Outline, src []byte) {
	file, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution) // What it could read will do.
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			d.Body = nil
			function := Declaration{Sort: Function, Name: d.Name.Name, Signature: spellGo(d), Parameters: goNames(d.Type.Params)}
			if d.Recv.NumFields() > 0 {
				function.Owner, function.Receiver = bareType(spellGo(d.Recv.List[0].Type)), goNames(d.Recv)[0]
			}
			o.declare(function)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				o.goSpec(d.Tok, spec)
			}
		}
	}
	for _, d := range o.Declarations {
		if d.Owner == "" && token.IsExported(d.Name) {
			o.Exports = append(o.Exports, d.Name)
		}
	}
	for node := range ast.Preorder(file) {
		o.goUse(file, node)
	}
}

func (o *Outline) goSpec(keyword token.Token, spec ast.Spec) {
	switch s := spec.(type) {
	case *ast.ImportSpec:
		o.addImport(strings.Trim(s.Path.Value, "\"`"))
	case *ast.ValueSpec:
		for i, name := range s.Names {
			d := Declaration{Sort: Value, Name: name.Name, Signature: strings.TrimSpace(keyword.String() + " " + name.Name + " " + spellGo(s.Type))}
			if i < len(s.Values) {
				if literal, ok := s.Values[i].(*ast.FuncLit); ok {
					d.Sort, d.Parameters, d.Signature = Function, goNames(literal.Type.Params), d.Signature+" = "+spellGo(literal.Type)
				}
			}
			if d.Name != "_" {
				o.declare(d)
			}
		}
	case *ast.TypeSpec:
		d := Declaration{Sort: Type, Name: s.Name.Name, Signature: "type " + spellGo(s)}
		switch t := s.Type.(type) {
		case *ast.StructType:
			d.Bases = o.goMembers(d.Name, Value, t.Fields)
		case *ast.InterfaceType:
			d.Bases = o.goMembers(d.Name, Function, t.Methods)
		}
		o.declare(d)
	}
}

// goMembers declares a type's fields or methods, and returns what it embeds.
func (o *Outline) goMembers(owner string, sort Sort, members *ast.FieldList) (embedded []string) {
	for _, member := range members.List {
		d := Declaration{Sort: sort, Owner: owner}
		if function, ok := member.Type.(*ast.FuncType); ok {
			d.Parameters = goNames(function.Params)
		}
		for _, name := range member.Names {
			d.Name = name.Name
			o.declare(d)
		}
		if member.Names == nil {
			base := bareType(spellGo(member.Type))
			embedded = append(embedded, base)
			o.declare(Declaration{Sort: Value, Owner: owner, Name: base[strings.LastIndex(base, ".")+1:]})
		}
	}
	return embedded
}

// goUse counts pkg.Name as a name imported from pkg, since Go lists none.
func (o *Outline) goUse(file *ast.File, node ast.Node) {
	selector, ok := node.(*ast.SelectorExpr)
	if !ok {
		return
	}
	qualifier, ok := selector.X.(*ast.Ident)
	for _, spec := range file.Imports {
		module := strings.Trim(spec.Path.Value, "\"`")
		name := module
		if at := strings.LastIndex(name, "v"); at > 0 && (name[at-1] == '/' || name[at-1] == '.') && strings.Trim(name[at+1:], "0123456789") == "" {
			name = name[:at-1] // a major version
		}
		if name = name[strings.LastIndexAny(name, "/-")+1:]; spec.Name != nil {
			name = spec.Name.Name
		}
		if ok && qualifier.Name == name {
			o.addImport(module, selector.Sel.Name)
		}
	}
}

func goNames(fields *ast.FieldList) (names []string) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
		if field.Names == nil {
			names = append(names, "_")
		}
	}
	return names
}

// spellGo prints a node on one line. The empty file set makes the printer forget its formatting.
func spellGo(node ast.Node) string {
	var out strings.Builder
	if node == nil || printer.Fprint(&out, token.NewFileSet(), node) != nil {
		return ""
	}
	return strings.Join(strings.Fields(strings.NewReplacer("{\n", "{ ", "\n}", " }", "\n", "; ").Replace(out.String())), " ")
}
