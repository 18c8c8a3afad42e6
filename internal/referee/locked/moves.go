package locked

import (
	"maps"
	"path"
	"slices"

	"pear/internal/syntax"
	"pear/internal/syntax/shape"
)

// followMoves finds the declarations that left one file for another, and counts
// them as old code of the file that has them now, along with what they rely on.
// That file is then held to them as if they had always been there.
func (c *comparison) followMoves(codes []*code) {
	openModules(codes)
	for _, from := range codes {
		gone, _ := subtract(from.old.Children, from.now.Children)
		gone = slices.DeleteFunc(gone, func(item *shape.Node) bool { return !isMovable(item) || counterpart(item, from.now.Children) >= 0 })
		for _, to := range codes {
			if len(gone) == 0 || to == from || !mayMove(from.Path, to.Path) {
				continue
			}
			_, arrived := subtract(to.old.Children, to.now.Children)
			moved := slices.DeleteFunc(slices.Clone(gone), func(item *shape.Node) bool {
				i := counterpart(item, arrived)
				return i < 0 || embed(item, arrived[i]) != nil
			})
			if len(moved) == 0 || family(from.Path) != syntax.Go && !slices.ContainsFunc(moved, holdsTests) && holdsTests(from.old) {
				continue
			}
			to.old = shape.Group(slices.Concat(without(needs(moved, from), to.old.Children), moved, to.old.Children)...)
			from.old = shape.Group(without(from.old.Children, moved)...)
			gone = without(gone, moved)
			c.moved[from.Path] = append(c.moved[from.Path], to.Path)
		}
	}
}

// openModules lays out the contents of Rust's test modules as if they were
// their files', if a test has left one file's module for another's.
func openModules(codes []*code) {
	rust := slices.DeleteFunc(slices.Clone(codes), func(c *code) bool { return family(c.Path) != syntax.Rust })
	var left, arrived []*shape.Node
	for _, code := range rust {
		missing, added := subtract(opened(code.old).Children, opened(code.now).Children)
		left, arrived = append(left, missing...), append(arrived, added...)
	}
	if slices.ContainsFunc(left, func(item *shape.Node) bool { return isTest(item) && among(arrived, item) }) {
		for _, code := range rust {
			code.old, code.now = opened(code.old), opened(code.now)
		}
	}
}

func opened(root *shape.Node) *shape.Node {
	var items []*shape.Node
	for _, item := range root.Children {
		if isPlainTestModule(item) {
			items = append(items, item.Child(shape.Body).Children...)
		} else {
			items = append(items, item)
		}
	}
	return shape.Group(items...)
}

func isPlainTestModule(item *shape.Node) bool {
	otherMark := func(part *shape.Node) bool { return part.Is(shape.Decorator) && part.Source != "#[cfg(test)]" }
	return item.Form == "mod_item" && item.Child(shape.Body) != nil && isForTests(item) && !slices.ContainsFunc(item.Children, otherMark)
}

func isMovable(item *shape.Node) bool { return !item.Is(shape.Import, shape.Directive) }

// mayMove reports whether a runner that collects one file would collect the other.
func mayMove(from, to string) bool {
	if family(from) == syntax.Go && path.Dir(from) != path.Dir(to) {
		return false
	}
	return family(from) == family(to) && (family(to) == syntax.Rust || testName.matches(path.Base(to)) || !testName.matches(path.Base(from)))
}

// needs returns what else of a file some of its items rely on.
func needs(items []*shape.Node, from *code) []*shape.Node {
	rest := without(from.old.Children, items)
	if family(from.Path) == syntax.Go { // the package's declarations are in reach from any file
		rest = slices.DeleteFunc(rest, isMovable)
	}
	return closure(items, rest, func(item *shape.Node) bool {
		return item.Is(shape.Directive) || !item.Is(shape.Import, shape.Declare) && runsByItself(item)
	})
}

// closure returns the candidates that are always wanted, and those that declare
// a name which the items use, directly or through one another.
func closure(items, candidates []*shape.Node, always func(*shape.Node) bool) []*shape.Node {
	wanted := uses(items...)
	var found []*shape.Node
	for {
		i := slices.IndexFunc(candidates, func(candidate *shape.Node) bool {
			return always(candidate) || slices.ContainsFunc(declares(candidate), func(name string) bool { return wanted[name] })
		})
		if i < 0 {
			return found
		}
		for name, used := range uses(candidates[i]) {
			wanted[name] = wanted[name] || used
		}
		found, candidates = append(found, candidates[i]), slices.Concat(candidates[:i], candidates[i+1:])
	}
}

func (c *comparison) tookPartInMove(path string) bool {
	return c.moved[path] != nil || slices.Contains(slices.Concat(slices.Collect(maps.Values(c.moved))...), path)
}
