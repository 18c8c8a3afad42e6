package locked

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/syntax/shape"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Reading is what can be said of an edit without running anything.
type Reading int

// The readings.
const (
	Same     Reading = iota // the test was moved, retitled or woken, or follows a rename
	Extended                // it is all there, with something new that may affect it
	Differs                 // only a run can tell what that does
	Reduced                 // it lost a check or a row and gained nothing, or it gained a way to end early
	Gone
	Governs // it decides how tests run, so that no run can vouch for it
)

// Edit is what a change does to one existing test, or to a file that tests rely on.
type Edit struct {
	Path    string
	Line    int    // in head, or in base for what was removed; 0 for a whole file
	Test    string // empty if no one test is concerned
	Message string
	Reading Reading
	// Guessed says that the test may be gone, and the one that it is compared with only like it.
	Guessed bool
	// Unwrapped says that the test lost a suite that may have run it many times, or under a condition.
	Unwrapped bool
	// Gist lists the words and values that the test's code lost, and those that it gained.
	Gist []string
	// KeepsChecks says that each check is written as it was, and that no input or expected value is lost.
	KeepsChecks bool
	// Words are the names in the old code, and so the functions that it may call.
	Words []string
	// Digest sums up both versions of the test, or of the file if no one test is concerned.
	Digest string

	old        *unit
	successors []*unit
	was, is    *example // of a doctest, in place of those
}

// IsDoctest reports an edit of documentation, which counts only if a runner checks it.
func (e Edit) IsDoctest() bool { return e.was != nil }

// IsOneTest reports an edit of a test with a title of its own. If no runner reports that, it does not run here.
func (e Edit) IsOneTest() bool { return e.old != nil && isTest(e.old.Node) && title(e.old.Node) != "" }

// FullName is the test's name after those of its suites, or "".
func (e Edit) FullName() string {
	if e.old == nil {
		return ""
	}
	return e.old.fullName()
}

// Piece is a test, or a declaration that it relies on, with the path at which it runs.
type Piece struct {
	*shape.Node
	Path string
}

// Code returns the edited test as the base has it, and what it became. Each test follows what it relies on.
func (e Edit) Code() (old, now []Piece) {
	add := func(pieces []Piece, u *unit, path string) []Piece {
		for _, n := range append(slices.Clone(u.needs()), u.Node) {
			if piece := (Piece{n, path}); !slices.Contains(pieces, piece) {
				pieces = append(pieces, piece)
			}
		}
		return pieces
	}
	for _, u := range e.successors {
		old, now = add(old, e.old, e.old.code.runsAt), add(now, u, u.code.Path)
	}
	return old, now
}

// digest sums up an edit of a file.
func (e Edit) digest(change workspace.Change) string {
	sum := sha256.New()
	old, now := e.Code()
	if e.old != nil && len(now) == 0 {
		fmt.Fprintf(sum, "%q is gone", e.old.Source)
	} else if len(now) == 0 {
		fmt.Fprint(sum, change.Old.Blob, change.New.Blob)
	}
	for _, piece := range slices.Concat(old, now) {
		fmt.Fprintf(sum, "%q", piece.Source)
	}
	fmt.Fprint(sum, e.Reading, e.Gist) // These tell of a change around the test, such as a skipped suite.
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// Was reports whether a test of the base's is a case of the edited test.
func (e Edit) Was(test testrun.Test) bool {
	return e.was.reports(test) || e.old != nil && locate(e.old.code.oldUnits, test, e.old.code.shift) == e.old
}

// Is reports whether a test of the head's is a case of what the edited test became.
func (e Edit) Is(test testrun.Test) bool {
	return e.is.reports(test) || slices.ContainsFunc(e.successors, func(u *unit) bool { return locate(u.code.nowUnits, test, 0) == u })
}

// locate returns the unit of a file that a reported test comes from.
func locate(units []*unit, test testrun.Test, shift int) *unit {
	if test.File != units[0].code.Path || test.IsExample() {
		return nil
	}
	if test.Line > 0 {
		test.Line += shift
	}
	key := place{units[0], test.Name, test.Line}
	best, known := units[0].code.located[key]
	if known {
		return best
	}
	most := 0
	for _, u := range units {
		for _, s := range u.signs {
			if points := s.likeness(test.Name, test.Line); points > most {
				best, most = u, points
			}
		}
	}
	if best == nil {
		best = computing(units, test.Name)
	}
	units[0].code.located[key] = best
	return best
}

// computing returns the one unit that computes its titles in the suite of a reported test, or nil.
func computing(units []*unit, name string) *unit {
	found := slices.DeleteFunc(slices.Clone(units), func(u *unit) bool {
		return !strings.HasPrefix(name+" ", u.suiteNames()) || !slices.ContainsFunc(u.tests, func(test *shape.Node) bool { return title(test) == "" })
	})
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// place is a reported test in one version of a file, which its first unit stands for.
type place struct {
	first *unit
	name  string
	line  int
}

func (f *file) note(reading Reading, line int, message string) {
	f.edits = append(f.edits, Edit{Path: f.Path, Line: line, Message: text.Line(message, 240), Reading: reading})
}

// attribute turns a file's differences into an edit for each test that they touch.
func (c *comparison) attribute(code *code, differences []difference) {
	touching := map[*unit][]difference{}
	for _, d := range differences {
		if d.old == nil && family(code.Path) == syntax.Go && c.leftAFile(d.now) {
			continue
		}
		units := code.touchedBy(d)
		for _, u := range units {
			touching[u] = append(touching[u], d)
		}
		if len(units) == 0 && !c.leftWithItsTests(code, d) {
			code.note(d.reading(len(surplus(leavesOf(code.now), leavesOf(code.old))) > 0), cmp.Or(d.now, d.old).Line, d.describe())
			code.edits[len(code.edits)-1].Words = slices.Collect(maps.Keys(leavesOf(code.old)))
		}
	}
	for _, u := range code.oldUnits {
		if touching[u] != nil {
			code.edits = append(slices.DeleteFunc(code.edits, func(e Edit) bool { return e.old == u }), c.follow(u, touching[u]))
		}
	}
}

// touchedBy lists the old tests that a difference lies in or around, or else those that rely on it.
func (c *code) touchedBy(d difference) []*unit {
	place := cmp.Or(d.old, d.within)
	return slices.DeleteFunc(slices.Clone(c.oldUnits), func(u *unit) bool {
		return place != nil && !u.holds(place) && !slices.ContainsFunc(u.needs(), func(item *shape.Node) bool { return encloses(item, place) }) &&
			!slices.ContainsFunc(u.suites, func(s suite) bool { return encloses(s.node, place) && !encloses(s.block, place) })
	})
}

// leftAFile reports a declaration that one of the changed files had, and has no more.
func (c *comparison) leftAFile(item *shape.Node) bool {
	return slices.ContainsFunc(c.codes, func(from *code) bool { return among(without(from.old.Children, from.now.Children), item) })
}

// leftWithItsTests reports a helper that went with its file's tests, or unchanged to another file of tests.
func (c *comparison) leftWithItsTests(from *code, d difference) bool {
	return d.now == nil && (!from.New.Exists() && (len(from.oldUnits) > 0 || d.old.Is(shape.Import) || len(d.old.Children) == 0) || slices.ContainsFunc(c.codes, func(to *code) bool {
		return to != from && among(without(to.now.Children, to.old.Children), d.old)
	}))
}

// follow finds what became of a test that some differences touch.
func (c *comparison) follow(u *unit, differences []difference) Edit {
	d := differences[max(0, slices.IndexFunc(differences, func(d difference) bool { return u.holds(cmp.Or(d.old, d.within)) }))]
	e := Edit{Path: u.code.Path, Line: u.Line, Test: u.name(), Reading: Extended, old: u}
	if slices.ContainsFunc(u.code.oldUnits, func(other *unit) bool { return other != u && other.name() == e.Test }) {
		e.Test = u.fullName()
	}
	if c.pair(&e, slices.ContainsFunc(differences, func(d difference) bool { return d.old == nil })) {
		e.Reading = Same
		return e
	} else if e.successors == nil {
		e.Reading, e.Message = Gone, u.quote(e.Test)+" was removed"
		return e
	}
	if d.old != nil && encloses(d.old, u.Node) { // The file's difference is only that it is no longer there.
		d = append(u.differences(e.successors[0], c.inPackage(e.successors[0]), false), d)[0]
	}
	old, now := u.leaves(), map[string]int{}
	lostChecks := checksIn(append(slices.Clone(u.needs()), u.Node)...)
	for _, successor := range e.successors {
		lostChecks = without(lostChecks, checksIn(append(slices.Clone(successor.needs()), successor.Node)...))
		for leaf, n := range successor.leaves() {
			now[leaf] += n
		}
	}
	e.Unwrapped = len(e.successors[0].headers(false)) < len(u.headers(false))
	for _, each := range append(differences, d) {
		e.Reading = max(e.Reading, each.reading(len(surplus(now, old)) > 0 || u.standsIn(each.old)))
	}
	if len(surplus(old, now)) > 0 { // The differences are only the first in each statement.
		e.Reading = max(e.Reading, Differs)
	}
	if skips(e.successors...) > skips(u) {
		e.Reading = Reduced
	}
	if place := cmp.Or(d.now, d.old); place != nil && e.successors[0].code == u.code {
		e.Line = place.Line
	}
	e.Message = text.Line(u.quote(e.Test)+" was changed: "+d.describeFor(u), 240)
	if e.Guessed {
		e.Line, e.Message = u.Line, u.quote(e.Test)+" was removed, or became "+u.quote(e.successors[0].name())
	}
	e.Words = slices.Collect(maps.Keys(old))
	e.KeepsChecks = e.Reading == Extended || len(lostChecks) == 0 && !slices.ContainsFunc(surplus(old, now), isValue)
	for _, leaf := range surplus(old, now) { // In a fixed order, since the digest holds them.
		e.Gist = append(e.Gist, "-"+leaf)
	}
	for _, leaf := range surplus(now, old) {
		e.Gist = append(e.Gist, "+"+leaf)
	}
	return e
}

func absent(these, among map[string]int) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(these)), func(leaf string) bool { return among[leaf] > 0 })
}

// surplus lists, in order, the leaves that one count has more of than another.
func surplus(these, those map[string]int) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(these)), func(leaf string) bool { return these[leaf] <= those[leaf] })
}

// skips counts the skips and focuses in and around the test that has the most.
func skips(units ...*unit) (most int) {
	for _, u := range units {
		all := slices.Collect(shape.Group(slices.Concat(u.needs(), u.headers(false), []*shape.Node{u.Node})...).All())
		most = max(most, len(slices.DeleteFunc(all, func(n *shape.Node) bool { return !isSkip(n) && (!isCall(n) || !focusing.matches(n.Path())) })))
	}
	return most
}

var buildCondition = lazy(`^//go:build|cfg\(`)

// reading tells the differences that make a test weaker whatever a run shows.
// An early end may depend on the machine, and a lost row on an input that no planted fault concerns.
func (d difference) reading(gained bool) Reading {
	lost := d.now == nil && d.old != nil && !gained && !holdsTests(d.old) && !d.old.Is(shape.Import) && (!d.old.Is(shape.Function) || runsByItself(d.old)) &&
		(isOpen(d.old.Parent) || d.old.Is(shape.Decorator) && caseMark.matches(d.old.Path()) || d.old.Find(IsCheck) != nil || isAssertion(d.old) || isCall(d.old) && isDeclarative(d.old.Parent))
	if lost || d.old == nil && d.now.Is(shape.Directive) && buildCondition.matches(d.now.Text) || d.why == endsEarly || d.why == skipsChecks {
		return Reduced
	} else if d.old == nil {
		return Extended
	}
	return Differs
}

func (u *unit) quote(name string) string {
	if u.Is(shape.Call) || strings.Contains(name, " ") {
		return `"` + name + `"`
	}
	return name
}
