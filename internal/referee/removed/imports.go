package removed

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/syntax"
)

// imported is what one file takes from another.
type imported struct {
	line    int      // 0 if it takes nothing
	names   []string // "*" is all of them
	objects []string // its own names for the whole module
}

// uses returns the line at which the importer needs a name of the module, or 0.
func (i imported) uses(user *file, name string) int {
	switch {
	case i.line == 0:
		return 0
	case slices.Contains(i.names, name):
		return max(user.firstLine(wordPattern(name)), 1)
	case slices.Contains(i.names, "*") && !builtIn.MatchString(name) && strings.Count(user.text, "import *") == 1:
		line, _ := user.reads(name)
		return line
	case len(i.objects) == 0:
		return 0
	}
	return user.member(name, i.objects...)
}

func (t tree) importOf(user *file, target string) (found imported) {
	name := moduleName(target)
	byFolder := modulePath(target) == path.Dir(target) // Its importer may say no more than ".".
	if !strings.Contains(user.text, name) && !byFolder {
		return found
	}
	isPython := syntax.LanguageOf(target) == syntax.Python
	switch {
	case isPython && user.language() == syntax.Python:
		found = t.pythonImportOf(user, modulePath(target))
	case !isPython && user.language().Script():
		found = scriptImportOf(user, target)
	}
	if found.line > 0 {
		found.line = max(user.firstLine(regexp.MustCompile(`\b(import|from|require)\b.*\b`+regexp.QuoteMeta(name)+`\b`)), 1)
	}
	return found
}

func scriptImportOf(user *file, target string) (found imported) {
	for _, each := range user.outline().Imports {
		if !leadsTo(user.path, each.Module, target) {
			continue
		}
		found.line = 1
		for i, name := range each.Names {
			switch {
			case name == "default", name == "*":
			case i > 0 && (each.Names[i-1] == "default" || each.Names[i-1] == "*"):
				found.objects = append(found.objects, name)
			default:
				found.names = append(found.names, name)
			}
		}
	}
	return found
}

// leadsTo knows relative paths, and the usual aliases for a package's own sources.
func leadsTo(importer, module, target string) bool {
	same := func(name string) bool {
		if syntax.LanguageOf(name).Script() { // TypeScript is imported as .js.
			name = strings.TrimSuffix(name, path.Ext(name))
		}
		if name == target || name == strings.TrimSuffix(target, path.Ext(target)) && path.Ext(target) != ".css" {
			return true
		}
		return name == modulePath(target) && syntax.LanguageOf(target).Script()
	}
	if strings.HasPrefix(module, ".") {
		return same(path.Join(path.Dir(importer), module))
	}
	if !strings.HasPrefix(module, "@/") && !strings.HasPrefix(module, "~/") {
		return false
	}
	for dir := path.Dir(importer); ; dir = path.Dir(dir) {
		if same(path.Join(dir, "src", module[2:])) || dir == "." && same(module[2:]) {
			return true
		}
		if dir == "." {
			return false
		}
	}
}

func (t tree) pythonImportOf(user *file, target string) (found imported) {
	if strings.Contains(user.text, "ImportError") || strings.Contains(user.text, "ModuleNotFoundError") {
		return found // It may do without.
	}
	whole := func(name string) {
		found.line, found.objects = 1, append(found.objects, name)
		if alias := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + ` +as +(\w+)`).FindStringSubmatch(user.text); alias != nil {
			found.objects = append(found.objects, alias[1])
		}
	}
	for _, each := range user.outline().Imports {
		switch {
		case len(each.Names) > 0 && t.isModule(user.path, strings.TrimSuffix(each.Module, ".")+"."+each.Names[0], target):
			whole(each.Names[0])
		case !t.isModule(user.path, each.Module, target):
		case len(each.Names) == 0:
			whole(each.Module)
		default:
			found.line, found.names = 1, append(found.names, each.Names...)
		}
	}
	return found
}

// isModule reports whether a dotted name, as a file imports it, is the module at a path.
func (t tree) isModule(importer, dotted, target string) bool {
	rest := strings.TrimLeft(dotted, ".")
	name := strings.ReplaceAll(rest, ".", "/")
	if dots := len(dotted) - len(rest); dots > 0 {
		return path.Join(importer, strings.Repeat("../", dots), name) == target
	}
	if name == target {
		return true
	}
	root, found := strings.CutSuffix(target, "/"+name)
	if !found || t.has(root+"/__init__.py") {
		return false
	}
	if path.Base(root) == "src" {
		root = path.Dir(root)
	}
	return root == "." || strings.HasPrefix(importer, root+"/")
}
