package locked

import (
	"path"
	"slices"

	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/syntax/shape"
)

// This file asks whether what the tests gained could keep other tests from running the project's code.
// If not, probes tell which of those the change can affect. It errs towards yes, which only costs a whole run.

var (
	// introspection matches the ways to get at a module or an object without naming what is replaced.
	introspection = lazy(`^(__dict__|__code__|__class__|__defaults__|__setattr__|__setitem__|__import__|import_module|reload|modules|meta_path|path_hooks|builtins|vars|delattr|Reflect|prototype|unsafe|settrace)$`)
	// undone matches the patches that a runner takes back after the test.
	undone = lazy(`^(monkeypatch|mocker)\.`)
)

func (c *comparison) intrudes() bool {
	parsed := map[*file]*code{}
	for _, code := range c.codes {
		parsed[code.file] = code
	}
	return slices.ContainsFunc(c.files, func(f *file) bool {
		switch {
		case f.undo == nil:
			return false
		case family(f.Path) == "" && project.IsTest(f.Path):
			return project.LoadsByItself(f.Path)
		case parsed[f] == nil, !project.HoldsTests(f.Path) && path.Base(f.Path) != "conftest.py": // A helper may hide a module of its name.
			return true
		}
		_, added := subtract(intrusions(parsed[f].old, family(f.Path)), intrusions(parsed[f].now, family(f.Path)))
		return len(added) > 0
	})
}

// intrusions lists the code in a file whose effect may outlast its own test.
func intrusions(root *shape.Node, language syntax.Language) (found []*shape.Node) {
	for _, item := range root.Children {
		if runsOnLoad(item) {
			found = append(found, item)
		}
	}
	for n := range root.All(shape.Import) {
		switch {
		case n.Is(shape.Name, shape.Property) && introspection.matches(n.Text),
			n.Form == "delete_statement",
			n.Is(shape.Call) && patching.matches(n.Path()) && !isUndone(n),
			n.Parent.Is(shape.Assign, shape.Declare) && n.Field == shape.Target && setsForeign(n, language):
			found = append(found, statement(n))
		}
	}
	return found
}

// runsOnLoad reports a hook, and a call that is made as the file loads.
func runsOnLoad(item *shape.Node) bool {
	if item.Is(shape.Import) {
		return len(shape.Declares(item)) == 0
	}
	if !runsByItself(item) {
		return false
	}
	calls := func(n *shape.Node) bool { return n.Is(shape.Call) && n.Root() != "pytest" }
	return item.Is(shape.Function) || item.Find(calls) != nil
}

func isUndone(patch *shape.Node) bool {
	if patch.Parent.Is(shape.Decorator) || patch.Parent.Form == "with_item" {
		return true
	}
	return undone.matches(patch.Path())
}

// setsForeign reports a target that is not part of what its function made itself.
func setsForeign(target *shape.Node, language syntax.Language) bool {
	return target.Find(func(n *shape.Node) bool {
		if n.Is(shape.Member, shape.Index) {
			return n.Root() != "self" && n.Root() != "this" && !madeAround(target, n.Root())
		}
		// Only in Go do other files share a plain variable.
		return language == syntax.Go && n.Is(shape.Name) && target.Parent.Is(shape.Assign) && n.Text != "_" && !madeAround(target, n.Text)
	}, shape.Member, shape.Index) != nil
}

// madeAround reports whether a function around some code declares a variable, other than as a second name for something.
func madeAround(code *shape.Node, name string) bool {
	declares := func(n *shape.Node) bool {
		return shape.Binds(n) && slices.Contains(shape.Variables(n), name) && !n.Parent.Child(shape.Value).Is(shape.Name, shape.Member)
	}
	for function := code.Within(shape.Function); function != nil; function = function.Within(shape.Function) {
		if function.Child(shape.Body).Find(declares, shape.Function) != nil {
			return true
		}
	}
	return false
}
