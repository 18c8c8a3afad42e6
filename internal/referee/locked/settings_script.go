package locked

import (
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

// decodeJSON returns nothing for a broken file, all of whose settings then count as removed.
func decodeJSON(src string) any {
	var value any
	if json.Unmarshal([]byte(src), &value) != nil {
		return nil
	}
	return value
}

func readPackage(_, src string) settings {
	s, manifest := settings{}, decodeJSON(src)
	for _, runner := range []string{"jest", "vitest", "mocha", "ava"} {
		s.put(runner, dig(manifest, runner))
	}
	for name, target := range table(dig(manifest, "imports")) {
		s.redirect("imports", name, target)
	}
	for _, section := range []string{"dependencies", "devDependencies"} {
		for name, version := range table(dig(manifest, section)) {
			if localDependency.matches(fmt.Sprint(version)) {
				s.redirect("dependency", name, version)
			}
		}
	}
	return s
}

func readRunnerJSON(name, src string) settings {
	s := settings{}
	s.put(runnerOf(name), decodeJSON(src))
	return s
}

var runnerWord = lazy(`(jest|vitest|mocha|ava)[^/]*$`)

func runnerOf(name string) string { return runnerWord().FindStringSubmatch(name)[1] }

// readRunnerScript reads settings that are a program. The keys of its one
// object are settings, and whatever else it does is one more.
func readRunnerScript(name, src string) settings {
	s, root := settings{}, shape.Of(name, src)
	var code []*shape.Node
	for _, item := range root.Children {
		if object := exportedObject(item); object != nil {
			s.putObject(runnerOf(name), object)
		} else if !item.Is(shape.Import) || strings.HasPrefix(item.At(1).Text, "./") {
			code = append(code, item)
		}
	}
	if code != nil {
		s[runnerOf(name)] = setting{value: fingerprint(shape.Group(code...))}
	}
	return s
}

// exportedObject returns the object in `export default {…}` and its like.
func exportedObject(item *shape.Node) *shape.Node {
	if item.Form != "export_statement" && title(item) != "module.exports" && title(item) != "config" {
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

func (s settings) putObject(prefix string, object *shape.Node) {
	for _, entry := range object.Children {
		key := prefix + "." + entry.At(0).Path()
		switch {
		case !entry.Is(shape.Pair):
			s[prefix+"."+entry.Path()] = setting{value: s[prefix+"."+entry.Path()].value + fingerprint(entry)}
		case entry.At(1).Form == "object":
			s.putObject(key, entry.At(1))
		case !cosmetic.matches(key):
			s[key] = setting{value: fingerprint(entry.At(1))}
		}
	}
}

// fingerprint spells a plain value as JSON would, so that it can move between formats.
func fingerprint(n *shape.Node) string {
	switch {
	case n.Is(shape.String):
		return spell(n.Text)
	case n.Form == "array":
		var items []string
		for _, item := range n.Children {
			items = append(items, fingerprint(item))
		}
		return "[" + strings.Join(items, ",") + "]"
	case n.Text != "":
		return n.Text
	}
	return fmt.Sprintf("%x", n.Digest())
}

// readVite reads the parts of a build's settings that reach into tests.
func readVite(name, src string) settings {
	s, root := settings{}, shape.Of(name, src)
	for node := range root.All() {
		key := node.At(0).Path()
		switch {
		case node.Is(shape.Pair) && key == "test", node.Is(shape.Name) && node.Text == "test" && node.Parent.Form == "object":
			s.putObject("vitest", shape.Group(node))
			declarations := slices.DeleteFunc(slices.Clone(root.Children), func(item *shape.Node) bool { return item.Is(shape.Import) })
			for _, item := range (outlines{}).closure([]*shape.Node{node}, declarations, func(*shape.Node) bool { return false }) {
				s["vitest "+title(item)] = setting{value: fingerprint(item)}
			}
		case node.Is(shape.Pair) && key == "alias":
			s.putAliases(node.At(1))
		case node.Is(shape.Pair, shape.Function) && pluginHook.matches(key):
			s["plugin "+key] = setting{value: s["plugin "+key].value + fingerprint(node)}
		}
	}
	return s
}

func (s settings) putAliases(aliases *shape.Node) {
	for _, alias := range aliases.Children {
		find := alias.Find(func(n *shape.Node) bool { return n.Is(shape.Pair) && n.At(0).Text == "find" })
		switch {
		case alias.Is(shape.Pair):
			s.redirect("alias", alias.At(0).Text, fingerprint(alias))
		case find.At(1).Is(shape.String):
			s.redirect("alias", find.At(1).Text, fingerprint(alias))
		default:
			s["alias "+alias.Source] = setting{value: "set"}
		}
	}
}

func readTSConfig(_, src string) settings {
	s := settings{}
	if paths := jsonShape(src + "\n").Find(func(n *shape.Node) bool { return n.Is(shape.Pair) && n.At(0).Text == "paths" }); paths != nil {
		s.putAliases(paths.At(1))
	}
	return s
}
