// Package rename finds the names that a change to source code renamed or moved,
// and makes an older test follow them.
package rename

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"pear/internal/syntax"
)

// File is a changed source file. A version that does not exist is empty.
type File struct{ Path, Old, New string }

// Renames is what a change did to the names that the source declares.
type Renames struct {
	names map[string]string // the new name of each old one
	stays map[string]bool   // old names that something else in the source still has
	moved map[string]bool   // names that another file declares now, and modules that are gone

	folders   map[string]string // where the source in each folder went
	goModules map[string]string // the new path of each Go module
}

// declaration is one place where a name is declared.
type declaration struct {
	name, path string
	kind, line string // of the syntax around it
}

var word = regexp.MustCompile(`[\pL\pN_$]+`)

// Find compares the declarations in some files. A name was renamed if its
// declaration is gone, and that of a name which is new for its kind stands in its place.
func Find(files []File) Renames {
	var old, now []declaration
	for _, f := range files {
		old, now = append(old, declarations(f.Path, f.Old)...), append(now, declarations(f.Path, f.New)...)
	}
	before, after := byName(old), byName(now)
	lost := slices.DeleteFunc(slices.Clone(old), func(d declaration) bool { return len(after[d.name]) >= len(before[d.name]) })
	gained := slices.DeleteFunc(slices.Clone(now), func(d declaration) bool {
		return slices.ContainsFunc(before[d.name], func(was declaration) bool { return was.kind == d.kind })
	})
	changing := byName(slices.Concat(lost, gained))
	r := Renames{names: map[string]string{}, stays: map[string]bool{}, moved: map[string]bool{}, folders: map[string]string{}, goModules: map[string]string{}}
	for _, f := range files {
		if path.Base(f.Path) == "go.mod" && f.Old != "" && f.New != "" {
			r.goModules[modfile.ModulePath([]byte(f.Old))] = modfile.ModulePath([]byte(f.New))
		}
	}
	likeness := func(d declaration) string {
		line := word.ReplaceAllStringFunc(d.line, func(name string) string {
			if changing[name] != nil {
				return "_"
			}
			return name
		})
		return d.kind + strings.Join(strings.Fields(line), "")
	}
	origin := origins(files)
	lost, gained = r.pair(lost, gained, func(d declaration) string { return cmp.Or(origin[d.path], d.path) + " " + likeness(d) })
	lost, gained = r.pair(lost, gained, likeness)
	// Where the rest of its line changed too, it must be the only one of its kind in its file.
	place := func(d declaration) string { return d.path + " " + d.kind }
	r.pair(alone(lost, place), alone(gained, place), place)
	for name := range r.names {
		r.stays[name] = after[name] != nil
	}
	r.findMoves(files, old, after, origin)
	return r
}

// origins gives each new file the one that is gone with which it has the most words in common.
func origins(files []File) map[string]string {
	origin, most := map[string]string{}, map[string]int{}
	words := map[string][]string{}
	for _, f := range files {
		if f.Old == "" {
			words[f.Path] = word.FindAllString(f.New, -1)
		}
	}
	for _, gone := range files {
		if gone.New != "" {
			continue
		}
		had := map[string]bool{}
		for _, w := range word.FindAllString(gone.Old, -1) {
			had[w] = true
		}
		for name, has := range words {
			if shared := len(slices.DeleteFunc(slices.Clone(has), func(w string) bool { return !had[w] })); shared > most[name] {
				origin[name], most[name] = gone.Path, shared
			}
		}
	}
	return origin
}

// pair takes declarations with the same key for renames, in their order, and returns those that are left.
func (r Renames) pair(lost, gained []declaration, key func(declaration) string) (stillLost, stillGained []declaration) {
	waiting := map[string][]string{}
	for _, d := range gained {
		waiting[key(d)] = append(waiting[key(d)], d.name)
	}
	taken := map[string]bool{}
	for _, d := range lost {
		if names := waiting[key(d)]; len(names) > 0 && r.names[d.name] == "" {
			r.names[d.name], waiting[key(d)], taken[names[0]] = names[0], names[1:], true
		} else if len(names) > 0 && names[0] == r.names[d.name] {
			waiting[key(d)] = names[1:]
		}
	}
	return slices.DeleteFunc(lost, func(d declaration) bool { return r.names[d.name] != "" }),
		slices.DeleteFunc(gained, func(d declaration) bool { return taken[d.name] })
}

func alone(list []declaration, key func(declaration) string) []declaration {
	count := map[string]int{}
	for _, d := range list {
		count[key(d)]++
	}
	return slices.DeleteFunc(list, func(d declaration) bool { return count[key(d)] > 1 })
}

// findMoves notes the names that left their files. A module that went whole to a new file was renamed, as was a Python package that went to a new folder.
func (r Renames) findMoves(files []File, old []declaration, after map[string][]declaration, origin map[string]string) {
	gone, created := map[string]bool{}, map[string]bool{}
	for _, f := range files {
		gone[f.Path], created[f.Path] = f.New == "", f.Old == ""
	}
	for _, d := range old {
		name := r.renamed(d.name)
		if after[name] == nil || slices.ContainsFunc(after[name], func(now declaration) bool { return now.path == d.path }) {
			continue
		}
		r.moved[name] = true
		if to := after[name][0].path; gone[d.path] {
			r.moved[Module(d.path)] = true
			if i := slices.IndexFunc(after[name], func(now declaration) bool { return created[now.path] && path.Base(now.path) == path.Base(d.path) }); i >= 0 {
				r.folders[path.Dir(d.path)] = path.Dir(after[name][i].path)
			}
			if from := path.Dir(d.path); gone[from+"/__init__.py"] && r.folders[from] != "" && path.Base(from) != path.Base(r.folders[from]) {
				r.names[path.Base(from)] = path.Base(r.folders[from])
			}
			if created[to] && Module(to) != Module(d.path) && (r.names[Module(d.path)] == "" || origin[to] == d.path) && after[Module(d.path)] == nil {
				r.names[Module(d.path)] = Module(to)
			}
		}
	}
}

func (r Renames) renamed(name string) string {
	if now, ok := r.names[name]; ok {
		return now
	}
	return name
}

// Path returns where a file would be had it moved along with the source around it.
func (r Renames) Path(file string) string {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if to, moved := r.folders[dir]; moved {
			return path.Join(to, strings.TrimPrefix(file, dir+"/"))
		} else if dir == "." {
			return file
		}
	}
}

// Module is the word by which code imports a file.
func Module(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if name == "index" || name == "mod" || name == "__init__" || path.Ext(file) == ".go" {
		return path.Base(path.Dir(file))
	}
	return name
}

func byName(list []declaration) map[string][]declaration {
	index := map[string][]declaration{}
	for _, d := range list {
		index[d.name] = append(index[d.name], d)
	}
	return index
}

func declarations(name, src string) (list []declaration) {
	lines := strings.Split(src, "\n")
	for _, n := range identifiers(name, src) {
		if isDeclared(n) && n.Text != "_" {
			list = append(list, declaration{n.Text, name, kindOf(n.Parent), lines[n.Line-1]})
		}
	}
	return list
}

// kindOf tells Go's interfaces from its other types, as the syntax of other languages does.
func kindOf(declared *syntax.Node) string {
	if typ := declared.Child("Type"); declared.Is("TypeSpec") && typ.Is("InterfaceType") {
		return typ.Kind
	}
	return declared.Kind
}

// identifiers lists the names in some code, in its order. Strings and comments have none.
func identifiers(name, src string) (list []*syntax.Node) {
	if file := syntax.Parse(name, []byte(src)); file != nil {
		for n := range file.Root.All() {
			if len(n.Children) == 0 && n.Text != "" && n.Line > 0 && (n.Is("Ident") || strings.Contains(n.Kind, "identifier")) {
				list = append(list, n)
			}
		}
	}
	slices.SortFunc(list, func(a, b *syntax.Node) int { return a.Start - b.Start })
	return list
}

// isDeclared reports a name at its declaration, unlike one that is only used.
func isDeclared(n *syntax.Node) bool {
	if n.Field == "property" || n.Field == "attribute" {
		n = n.Parent
	}
	switch n.Field {
	case "name", "Name", "Names", "key", "alias":
		return !n.Parent.Is("keyword_argument", "import_specifier", "method_invocation", "scoped_identifier", "scoped_type_identifier", "struct_expression", "ImportSpec")
	case "left":
		return n.Parent.Is("assignment", "assignment_expression")
	}
	return n.Parent.Is("parameters", "typed_parameter", "object_pattern")
}
