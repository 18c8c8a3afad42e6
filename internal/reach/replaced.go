package reach

import (
	"regexp"
	"slices"

	"pear/internal/syntax"
)

// This file follows a plain Python function that is gone, or has another signature. The tests that ran
// it are selected as for any edit. But code can also depend on a function that it never gets to run: a test
// may expect a TypeError, and a framework may read the parameters. Such code has to name it.

// replacement is one such function.
type replacement struct {
	name string
	gone bool
}

// replacements compares two versions of a file. An old one of nil is an empty one.
func replacements(old, now *syntax.File) (replaced []replacement) {
	if old == nil {
		return nil
	}
	after := now.Definitions()
	for _, d := range old.Definitions() {
		if !d.Replaceable || slices.Contains(after, d) {
			continue
		}
		succeeds := func(other syntax.Definition) bool {
			return other.Replaceable && other.Name == d.Name && other.Scope == d.Scope
		}
		replaced = append(replaced, replacement{name: d.Name, gone: !slices.ContainsFunc(after, succeeds)})
	}
	return replaced
}

// followReplaced selects the tests that run code which names a replaced function.
func (s *selector) followReplaced() {
	if len(s.replaced) == 0 {
		return
	}
	var names []string
	for _, r := range s.replaced {
		names = append(names, r.name)
	}
	pattern := anyWord(names)
	word := regexp.MustCompile(pattern)
	usesOnLoad := func(d syntax.Definition) bool { return word.MatchString(d.Code) && !s.onlyBinds(d) }
	for _, name := range s.Search(pattern) {
		was, now := s.record.Files[name], parse(name, s.After(name))
		if was == nil || now == nil || slices.ContainsFunc(now.Definitions(), usesOnLoad) {
			s.touch(name)
			continue
		}
		unchanged := was.byKey()
		for _, body := range now.Bodies() {
			if word.MatchString(body.Text) {
				s.add(unchanged[body.Key].Reached, name)
			}
		}
	}
}

// onlyBinds reports a replaced function itself, a namesake, or an import or export of one that is still there.
func (s *selector) onlyBinds(d syntax.Definition) bool {
	if slices.Contains(s.replaced, replacement{name: d.Name, gone: true}) {
		return d.Replaceable
	}
	return slices.Contains(s.replaced, replacement{name: d.Name})
}
