package removed

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/workspace"
)

// tree is the project after the change.
type tree struct {
	listing []workspace.File
	files   []*file // those that have a word of the removed code
}

func (t tree) has(name string) bool {
	_, found := workspace.Find(t.listing, name)
	return found
}

// A finder returns the line at which a file uses some removed code, or 0.
type finder func(user *file) int

func (t tree) usesOf(code Code) (uses []Use) {
	const most = 10
	find := t.finderOf(code)
	if find == nil {
		return nil
	}
	for _, user := range t.files {
		if !strings.Contains(user.text, code.declared.Name) || len(uses) == most {
			continue
		}
		if line := find(user); line > 0 {
			uses = append(uses, Use{user.path, line})
		}
	}
	return uses
}

// finderOf returns nil if the code may still be there in some way.
func (t tree) finderOf(code Code) finder {
	language := code.from.language()
	switch {
	case len(importersOf(code.Path)) == 0:
		return nil
	case code.Name == "":
		return t.importsOfFile(code)
	case language == "" && !slices.Contains([]string{".rb", ".php"}, path.Ext(code.Path)):
		return nil
	case language == "", code.declared.Owner != "":
		return t.callsByName(code)
	}
	return t.usesInModules(code)
}

func (t tree) importsOfFile(code Code) finder {
	module := modulePath(code.Path)
	succeeds := func(f workspace.File) bool {
		return modulePath(f.Path) == module && syntax.LanguageOf(f.Path).Family() == code.from.language().Family() ||
			code.from.language() == syntax.Python && strings.HasPrefix(f.Path, module+"/")
	}
	if slices.ContainsFunc(t.listing, succeeds) {
		return nil
	}
	return func(user *file) int {
		if !strings.Contains(user.text, moduleName(code.Path)) {
			return 0
		}
		if path.Ext(code.Path) == ".rb" {
			return requiresRelative(user, module)
		}
		return t.importOf(user, code.Path).line
	}
}

var requireRelative = regexp.MustCompile(`(?m)^\s*require_relative[ (]+["']([^"']+?)(\.rb)?["']`)

func requiresRelative(user *file, module string) int {
	for _, match := range requireRelative.FindAllStringSubmatch(user.text, -1) {
		if path.Join(path.Dir(user.path), match[1]) == module {
			return user.firstLine(regexp.MustCompile(regexp.QuoteMeta(strings.TrimSpace(match[0]))))
		}
	}
	return 0
}

var (
	// passesOn matches a module that may offer names which it does not spell.
	passesOn = regexp.MustCompile(`(?m)export \*|import \*\s*$|def __getattr__|globals\(\)|exports\[|Object\.(assign|definePropert\w+)\((module\.)?exports|` +
		`(module\.exports\s*=|export default)\s*(\{[^;]*\.\.\.\w|new |require|\w+\s*($|[;(.]))`)
	// builtIn matches the names that a language offers too, so that code may drop its own for that.
	builtIn = regexp.MustCompile(`^(fetch|structuredClone|atob|btoa|URL\w*|queueMicrotask|performance|crypto|process|Buffer|Request|Response|Headers|\w*Error|` +
		`open|sum|min|max|abs|round|any|all|next|a?iter|anext|zip|map|filter|range|input|format|print|sorted|reversed|callable|str|int|bytes|list|dict|set|id|type|hash|len)$`)
)

// usesInModules follows a name at the top of a JavaScript or Python file.
func (t tree) usesInModules(code Code) finder {
	name, from := code.Name, code.from
	ownLine, bound := from.reads(name)
	offered := bound
	if from.language().Script() {
		offered = slices.Contains(from.outline().Exports, name) || bound && len(from.outline().Exports) == 0
	}
	isModule := len(from.outline().Exports)+len(from.outline().Imports) > 0
	switch {
	case builtIn.MatchString(name), strings.Contains(from.text, "import *\n"):
		ownLine = 0
	case code.moved && !isModule && from.language().Script(): // A page's scripts share their names.
		ownLine = 0
	}
	offered = offered || passesOn.MatchString(from.text)
	return func(user *file) int {
		if user.path == code.Path {
			return ownLine
		}
		if offered {
			return 0
		}
		return t.importOf(user, code.Path).uses(user, name)
	}
}

var (
	inherits = regexp.MustCompile(`(?m)^\s*((\w+ +)*class +[\w:]+ *(<|extends )|(include|extend|prepend) +[A-Z]|\s+use +[A-Z])|method_missing|define_method|__call|__getattr__`)
	// commonMethod matches the names that the objects of a language or a library have too.
	commonMethod = regexp.MustCompile(`^(.{1,4}|__.*|to_?[A-Za-z]+|append|update|remove|delete|insert|extend|filter|reduce|values|items|close|write|clear|start|` +
		`split|strip|slice|count|index|first|format|replace|search|match|parse|encode|decode|render|create|select|includes|forEach|concat|reverse|length|inspect|initialize|constructor)$`)
)

// callsByName follows a method, or a function of a language that has no parser. Nothing
// says what an object is, so it looks only for a name that the project no longer defines at all.
func (t tree) callsByName(code Code) finder {
	d, from := code.declared, code.from
	name := regexp.QuoteMeta(d.Name)
	defines := regexp.MustCompile(`(^|[^\w$])` + name + `\s*(=[^=>]|:[^:])|(^|[^:]):` + name + `\b|["'|]` + name + `["'|]|\bdef .*\b` + name)
	for _, f := range t.files {
		if !strings.Contains(f.text, d.Name) {
			continue
		}
		declares := slices.ContainsFunc(f.outline().Declarations, func(other syntax.Declaration) bool { return other.Name == d.Name })
		if declares || f.firstLine(defines) > 0 {
			return nil
		}
	}
	hasBases := func(owner syntax.Declaration) bool { return owner.Name == d.Owner && len(owner.Bases) > 0 }
	if d.Owner != "" && (inherits.MatchString(from.text) || slices.ContainsFunc(from.outline().Declarations, hasBases)) {
		return nil
	}
	call := regexp.MustCompile(`(\.|->|::)` + name + `($|[^\w?!])|(^|[^\w$.>:])` + name + `\(`)
	owner := wordPattern(d.Owner)
	return func(user *file) int {
		parsed := user.root() != nil
		if parsed && user.path == code.Path {
			return user.member(d.Name, "this", "self", "cls", d.Owner)
		}
		switch {
		case commonMethod.MatchString(d.Name), d.Owner != "" && !owner.MatchString(user.text):
			return 0
		case parsed:
			return user.member(d.Name)
		}
		return user.firstLine(call)
	}
}
