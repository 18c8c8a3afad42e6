package rewrite

import (
	"slices"

	"pear/internal/referee/locked"
	"pear/internal/syntax/shape"
)

// dropped lists the lost checks whose names no new check has, and most of whose words and values are in no new code,
// unless a new check may do the same in other words. No fault can be planted in both versions of such a check.
func dropped(lost, gained Places, oldCode, newCode []locked.Piece) (checks Places) {
	inNewCode, inNewChecks := map[string]int{}, map[string]bool{}
	for sign, code := range map[int][]locked.Piece{-1: oldCode, 1: newCode} {
		for _, piece := range code {
			for word, n := range leaves(piece.Node) {
				inNewCode[word] += sign * n
			}
		}
	}
	inLostChecks := map[string]bool{}
	for _, statement := range lost {
		for _, word := range statement.words() {
			inNewCode[word.Text]++
			inLostChecks[word.Text] = inLostChecks[word.Text] || statement.checks()
		}
	}
	for _, statement := range gained {
		for _, word := range statement.words() {
			inNewChecks[word.Text] = inNewChecks[word.Text] || statement.checks() && !isValue(word)
		}
	}
	for _, statement := range lost {
		words := statement.words()
		if !statement.checks() || statement.Find(asserts) == nil || guardsStep(words) || slices.ContainsFunc(words, func(word *shape.Node) bool { return inNewChecks[word.Text] }) {
			continue
		}
		all := len(words)
		if slices.ContainsFunc(gained, func(other Place) bool { return other.mayReplace(all, inLostChecks) }) {
			continue
		}
		if gone := slices.DeleteFunc(words, func(word *shape.Node) bool { return inNewCode[word.Text] > 0 }); 2*len(gone) > all {
			checks = append(checks, statement)
		}
	}
	return checks
}

// mayReplace reports a check that says something new of a variable, with an expected value or in at least so many words.
func (p Place) mayReplace(least int, old map[string]bool) bool {
	words := p.words()
	has := func(test func(*shape.Node) bool) bool { return slices.ContainsFunc(words, test) }
	return p.checks() && has(func(word *shape.Node) bool { return !old[word.Text] }) &&
		has(func(word *shape.Node) bool { return !isValue(word) }) && (has(isValue) || len(words) >= least)
}

// words lists the names and values that a statement works with.
func (p Place) words() (words []*shape.Node) {
	if p.Is(shape.Call) && p.At(0).Is(shape.Name) && p.At(1).Path() == "t" { // It is a helper's name, which says what is checked.
		words = append(words, p.At(0))
	}
	walk(p.Node, false, func(*shape.Node) bool { return p.checks() }, func(n *shape.Node) {
		if n.Is(shape.Name, shape.Property) || isValue(n) {
			words = append(words, n)
		}
	})
	return words
}

// asserts reports a check that is more than a throw, which may be what a helper or a double is there to do.
func asserts(n *shape.Node) bool {
	return locked.IsCheck(n) && n.Form != "raise_statement" && n.Form != "throw_statement" && n.Path() != "panic"
}

// isValue reports a text, a number or a script's pattern.
func isValue(n *shape.Node) bool {
	return n.Is(shape.String, shape.Number) || len(n.Text) > 2 && n.Text[0] == '/'
}

// guardsStep reports a check that only looks at the error of a step, and so goes when that step does.
func guardsStep(words []*shape.Node) bool {
	return !slices.ContainsFunc(words, isValue) && slices.ContainsFunc(words, func(word *shape.Node) bool { return word.Text == "err" })
}
