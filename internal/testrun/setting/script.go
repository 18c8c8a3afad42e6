package setting

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"pear/internal/syntax/shape"
)

var (
	localDependency = lazy(`^(file|link|portal|npm):`)
	pluginHook      = lazy(`^(transform|load|resolveId)$`)
)

func decodeJSON(src string) any {
	var value any
	if json.Unmarshal([]byte(src), &value) != nil {
		return nil
	}
	return value
}

// Scripts returns the scripts of a package.json. Of two with one name it has the last, as npm does.
func Scripts(src string) map[string]any { return table(dig(decodeJSON(src), "scripts")) }

// Package reads the runners' parts of a package.json, and where it redirects imports.
func Package(_, src string) Values {
	s, manifest := Values{}, decodeJSON(src)
	for _, runner := range []string{"jest", "vitest", "mocha", "ava"} {
		s.put(runner, dig(manifest, runner))
	}
	for name, target := range table(dig(manifest, "imports")) {
		s.redirect("imports", name, target)
	}
	for _, section := range []string{"dependencies", "devDependencies"} {
		for name, version := range table(dig(manifest, section)) {
			if localDependency().MatchString(fmt.Sprint(version)) {
				s.redirect("dependency", name, version)
			}
		}
	}
	return s
}

// RunnerJSON reads a runner's own JSON file.
func RunnerJSON(name, src string) Values {
	s := Values{}
	s.put(runnerOf(name), decodeJSON(src))
	return s
}

var runnerWord = lazy(`(jest|vitest|mocha|ava|playwright)[^/]*$`)

func runnerOf(name string) string { return runnerWord().FindStringSubmatch(name)[1] }

// RunnerScript reads settings that are a program. The keys of its one
// object are settings, and whatever else it does is one more.
func RunnerScript(name, src string) Values {
	s, root := Values{}, shape.Of(name, src)
	var code []*shape.Node
	for _, item := range root.Children {
		if object := exportedObject(item); object != nil {
			s.putObject(runnerOf(name), object)
		} else if !item.Is(shape.Import) || strings.HasPrefix(item.At(1).Text, "./") {
			code = append(code, item)
		}
	}
	if code != nil {
		s[runnerOf(name)] = Value{Text: Fingerprint(shape.Group(code...))}
	}
	return s
}

// exportedObject returns the object in `export default {…}` and its like.
func exportedObject(item *shape.Node) *shape.Node {
	if item.Form != "export_statement" && declared(item) != "module.exports" && declared(item) != "config" {
		return nil
	}
	value := item.At(len(item.Children) - 1)
	if value.Is(shape.Call) && len(value.Children) == 2 && value.Path() == "defineConfig" {
		value = value.At(1)
	}
	if value == nil || value.Form != "object" {
		return nil
	}
	return value
}

func (s Values) putObject(prefix string, object *shape.Node) {
	for _, entry := range object.Children {
		key := prefix + "." + entry.At(0).Path()
		switch {
		case !entry.Is(shape.Pair):
			s[prefix+"."+entry.Path()] = Value{Text: s[prefix+"."+entry.Path()].Text + Fingerprint(entry)}
		case entry.At(1).Form == "object":
			s.putObject(key, entry.At(1))
		case !cosmetic().MatchString(key):
			s[key] = Value{Text: Fingerprint(entry.At(1))}
		}
	}
}

// Fingerprint spells a plain value as JSON would, so that it can move between formats.
func Fingerprint(n *shape.Node) string {
	switch {
	case n.Is(shape.String):
		return spell(n.Text)
	case n.Form == "array":
		var items []string
		for _, item := range n.Children {
			items = append(items, Fingerprint(item))
		}
		return "[" + strings.Join(items, ",") + "]"
	case n.Text != "":
		return n.Text
	}
	return fmt.Sprintf("%x", n.Digest())
}

// Vite reads the parts of a build's settings that reach into tests.
func Vite(name, src string) Values {
	s, root := Values{}, shape.Of(name, src)
	for node := range root.All() {
		key := node.At(0).Path()
		switch {
		case node.Is(shape.Pair) && key == "test", node.Is(shape.Name) && node.Text == "test" && node.Parent.Form == "object":
			s.putObject("vitest", shape.Group(node))
			s.putNeeded(root.Children, node)
		case node.Is(shape.Pair) && key == "alias":
			s.putAliases(node.At(1))
		case node.Is(shape.Pair, shape.Function) && pluginHook().MatchString(key):
			s["plugin "+key] = Value{Text: s["plugin "+key].Text + Fingerprint(node)}
		}
	}
	return s
}

// putNeeded records the declarations among some items that a piece of code names, directly or not.
func (s Values) putNeeded(items []*shape.Node, code *shape.Node) {
	for named := []*shape.Node{code}; len(named) > 0; named = named[1:] {
		items = slices.DeleteFunc(slices.Clone(items), func(item *shape.Node) bool {
			names := append(shape.Declares(item), declared(item))
			needed := !item.Is(shape.Import) && named[0].Find(func(n *shape.Node) bool { return n.Text != "" && slices.Contains(names, n.Text) }) != nil
			if key := "vitest " + declared(item); needed {
				s[key], named = Value{Text: s[key].Text + Fingerprint(item)}, append(named, item)
			}
			return needed
		})
	}
}

func declared(item *shape.Node) string {
	return cmp.Or(item.Child(shape.Title), item.Child(shape.Target)).Path()
}

func (s Values) putAliases(aliases *shape.Node) {
	for _, alias := range aliases.Children {
		find := alias.Find(func(n *shape.Node) bool { return n.Is(shape.Pair) && n.At(0).Text == "find" })
		switch {
		case alias.Is(shape.Pair):
			s.redirect("alias", alias.At(0).Text, Fingerprint(alias))
		case find.At(1).Is(shape.String):
			s.redirect("alias", find.At(1).Text, Fingerprint(alias))
		default:
			s["alias "+alias.Source] = Value{Text: "set"}
		}
	}
}

// TSConfig reads where a tsconfig.json redirects imports.
func TSConfig(_, src string) Values {
	s := Values{}
	if paths := shape.JSON(src).Find(func(n *shape.Node) bool { return n.Is(shape.Pair) && n.At(0).Text == "paths" }); paths != nil {
		s.putAliases(paths.At(1))
	}
	return s
}

var testTask = lazy(`(^|#)test($|[:-])`)

// Tasks reads what Turborepo or Nx does before the tests. Without that, they would load an old build.
func Tasks(_, src string) Values {
	s := Values{}
	for pair := range shape.JSON(src).All() {
		if !pair.Is(shape.Pair) || pair.At(0).Text != "dependsOn" {
			continue
		}
		if task := pair.Parent.Parent.At(0); task != nil && testTask().MatchString(task.Text) {
			s[task.Text+".dependsOn"] = Value{Text: Fingerprint(pair.At(1))}
		}
	}
	return s
}
