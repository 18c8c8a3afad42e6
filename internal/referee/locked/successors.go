package locked

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/syntax/shape"
)

// This file finds which of the head's tests an old one became.

// pair gives an edit the successors of its test, if it has any. It reports a test that is kept as it was.
func (c *comparison) pair(e *Edit, disturbed bool) (kept bool) {
	u, candidates := e.old, c.candidates(e.old)
	namesake := u.closest(candidates, func(now *unit) bool { return now.code == u.code && now.fullName() == u.fullName() })
	if !disturbed {
		if i := c.keptAs(u, candidates); i >= 0 && (namesake < 0 || namesake == i || candidates[i].isFresh()) {
			e.successors = candidates[i : i+1]
			return true
		}
	}
	if namesake < 0 {
		namesake = u.closest(candidates, func(now *unit) bool { return now.isFresh() && (now.name() == u.name() || now.Digest() == u.Digest()) })
	}
	if namesake >= 0 {
		e.successors = u.splitInto(candidates[namesake], candidates)
	} else if e.successors, e.Guessed = u.resembling(candidates); e.successors == nil && title(u.tests[0]) == "" {
		// A computed title tells nothing, so the test may be the one that is new in its suite.
		if beside := slices.DeleteFunc(candidates, func(now *unit) bool {
			return now.code != u.code || now.suiteNames() != u.suiteNames() || !now.isFresh()
		}); len(beside) == 1 {
			e.successors, e.Guessed = beside, true
		}
	}
	return false
}

// closest returns the place of the fitting candidate that lacks the least of a test's code, since several may share a name. It is -1 if none fits.
func (u *unit) closest(candidates []*unit, fits func(*unit) bool) int {
	fitting := slices.DeleteFunc(slices.Clone(candidates), func(now *unit) bool { return !fits(now) })
	if len(fitting) == 0 {
		return -1
	}
	lost := func(now *unit) int { return len(absent(leavesOf(u.Node), leavesOf(now.Node))) }
	return slices.Index(candidates, slices.MinFunc(fitting, func(a, b *unit) int { return cmp.Compare(lost(a), lost(b)) }))
}

// splitInto returns a test's namesake, and the new tests that took over all the checks which that lost, if any did.
func (u *unit) splitInto(namesake *unit, candidates []*unit) []*unit {
	parts, lost := []*unit{namesake}, without(checksIn(u.Node), checksIn(namesake.Node))
	for _, now := range candidates {
		if len(lost) == 0 || now == namesake || !now.isFresh() {
			continue
		}
		if left := without(lost, checksIn(now.Node)); len(left) < len(lost) {
			parts, lost = append(parts, now), left
		}
	}
	if len(lost) > 0 {
		return parts[:1]
	}
	return parts
}

// keptAs returns the place of the first candidate that is the same test, with the same things
// around it, whatever it is called and wherever it stands. It is -1 if there is none.
func (c *comparison) keptAs(u *unit, candidates []*unit) int {
	mayWake := u.isSkipped()
	return slices.IndexFunc(candidates, func(now *unit) bool {
		others := c.inPackage(now)
		return u.differences(now, others, false) == nil || mayWake && u.differences(now, others, true) == nil
	})
}

// isSkipped reports whether a test, or a suite around it, has a skip to lose.
func (u *unit) isSkipped() bool {
	digest := func(awake bool) shape.Digest {
		return shape.Group(append(u.headers(awake), u.untitled(awake))...).Digest()
	}
	return digest(true) != digest(false)
}

// candidates lists the head's tests that an old one may have become: its namesake first, then new ones.
func (c *comparison) candidates(u *unit) (units []*unit) {
	for _, code := range c.codes {
		if family(code.Path) == family(u.code.Path) {
			units = append(units, code.nowUnits...)
		}
	}
	rank := func(now *unit) int {
		same, fresh := now.fullName() == u.fullName(), now.isFresh()
		return slices.Index([]bool{now.code == u.code && same, same && fresh, now.name() == u.name() && fresh, fresh, true}, true)
	}
	slices.SortStableFunc(units, func(a, b *unit) int { return cmp.Compare(rank(a), rank(b)) })
	return units
}

// isFresh reports a test that its file did not have under that name.
func (u *unit) isFresh() bool { return !u.code.oldNames[u.fullName()] }

// inPackage returns what the changed files of a test's Go package declare.
func (c *comparison) inPackage(u *unit) (items []*shape.Node) {
	for _, code := range c.codes {
		if family(code.Path) == syntax.Go && path.Dir(code.Path) == path.Dir(u.code.Path) {
			items = append(items, slices.DeleteFunc(slices.Clone(code.now.Children), func(n *shape.Node) bool { return n.Is(shape.Import, shape.Directive) })...)
		}
	}
	return items
}

// resembling returns the new or edited tests that share half of their code with one
// that is gone, if together they have four in five of its inputs and expected values. With
// half of those, and most of its title, they are a guess.
func (u *unit) resembling(candidates []*unit) (successors []*unit, guessed bool) {
	old, kept := leavesOf(u.untitled(false)), map[string]int{}
	for _, now := range candidates {
		own := leavesOf(now.untitled(false))
		shared := len(old) - len(absent(old, own))
		if 2*shared >= min(len(old), len(own)) && !slices.ContainsFunc(now.code.oldUnits, func(was *unit) bool { return was.Digest() == now.Digest() }) {
			successors = append(successors, now)
			maps.Copy(kept, now.leaves())
		}
	}
	maps.DeleteFunc(old, func(leaf string, _ int) bool { return !isValue(leaf) })
	lost := len(absent(old, kept))
	if 5*lost <= len(old) {
		return successors, false
	}
	words := u.titleWords()
	successors = slices.DeleteFunc(successors, func(now *unit) bool { return 2*lost > len(old) || 2*len(absent(words, now.titleWords())) >= len(words) })
	if len(successors) == 0 {
		return nil, false
	}
	return successors, true
}

var titleWord = lazy(`\p{Lu}?[\p{Ll}\d]+`)

func (u *unit) titleWords() map[string]int {
	count := map[string]int{}
	for _, w := range titleWord().FindAllString(u.name(), -1) {
		count[strings.ToLower(w)]++
	}
	delete(count, "test")
	delete(count, "should")
	return count
}
