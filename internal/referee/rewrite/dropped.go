package rewrite

import (
	"slices"

	"pear/internal/referee/locked"
	"pear/internal/syntax/shape"
)

// dropped lists the lost checks whose names no new check has, and most of whose words and values are in no new code,
// unless a new check may do the same in other words. No fault can be planted in both versions of such a check.
func dropped(lost, gained Places, oldCode, newCode []locked.Piece) (checks Places) {
	old, now := leavesIn(oldCode), leavesIn(newCode)
	inLostChecks, inNewChecks := lost.checked(), gained.checked()
	declared, inLost := declaredIn(newCode), map[string]int{}
	for _, statement := range lost {
		for _, word := range statement.words() {
			inLost[word.Text]++
		}
	}
	isCheckedAnew := func(word *shape.Node) bool { return inNewChecks[word.Text] && !isValue(word) }
	isInNewCode := func(word *shape.Node) bool { return now[word.Text] > old[word.Text]-inLost[word.Text] }
	for _, statement := range lost {
		words := statement.words()
		switch {
		case !statement.checks(), statement.Find(asserts) == nil, guardsStep(words), slices.ContainsFunc(words, isCheckedAnew):
		case statement.leftWithHelper(oldCode[len(oldCode)-1], declared):
		case slices.ContainsFunc(gained, func(other Place) bool { return other.mayReplace(len(words), inLostChecks) }):
		case 2*len(slices.DeleteFunc(slices.Clone(words), isInNewCode)) > len(words):
			checks = append(checks, statement)
		}
	}
	return checks
}

func leavesIn(code []locked.Piece) map[string]int {
	var nodes []*shape.Node
	for _, piece := range code {
		nodes = append(nodes, piece.Node)
	}
	return leaves(shape.Group(nodes...))
}

// checked returns the words of the statements that are checks.
func (p Places) checked() map[string]bool {
	words := map[string]bool{}
	for _, statement := range slices.DeleteFunc(slices.Clone(p), func(s Place) bool { return !s.checks() }) {
		for _, word := range statement.words() {
			words[word.Text] = true
		}
	}
	return words
}

// leftWithHelper reports a statement of a helper that the test's file no longer declares.
// It may be in another file now, or a library may do its work.
func (p Place) leftWithHelper(test locked.Piece, declared map[string]bool) bool {
	for n := p.Parent; n != test.Node && n != p.in.Parent; n = n.Parent {
		if n.Is(shape.Function, shape.Declare) && slices.ContainsFunc(shape.Declares(n), func(name string) bool { return !declared[name] }) {
			return true
		}
	}
	return false
}

func declaredIn(code []locked.Piece) map[string]bool {
	names := map[string]bool{}
	for _, piece := range code {
		for n := range piece.All() {
			for _, name := range shape.Declares(n) {
				names[name] = names[name] || !n.Is(shape.Import)
			}
		}
	}
	return names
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
