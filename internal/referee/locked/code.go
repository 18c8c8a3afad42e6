package locked

import (
	"path"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/syntax/shape"
)

// code is the test code in a changed file: all of a test file, or the part of
// another file that is there for tests.
type code struct {
	*file
	old, now *shape.Node
	inline   bool
}

// compareTests judges test code and test data, wherever they live.
func (c *comparison) compareTests() {
	support := c.support()
	var codes []*code
	var data []*file
	for _, f := range c.files {
		whole := IsTest(f.Path) || support[f.Path] == wholeFile
		switch {
		case whole && f.Old.Exists() && f.New.Exists() && (!f.Old.Regular() || !f.New.Regular()):
			f.violate(0, "", "the file points to something else now")
		case whole && family(f.Path) != "" && !dataFolder.matches(f.Path):
			codes = append(codes, c.code(f))
		case whole:
			data = append(data, f)
		case support[f.Path] == partOfFile || family(f.Path) == syntax.Rust:
			codes = append(codes, c.inlineCode(f))
		}
	}
	c.followMoves(codes)
	grown := false
	for _, code := range codes {
		c.compareCode(code)
		grown = grown || code.undo != nil
	}
	for _, f := range data {
		c.compareData(f, grown)
	}
	c.compareExamples()
	c.findStandIns()
}

// code returns both versions of a file, without their benchmarks, which decide nothing.
func (c *comparison) code(f *file) *code {
	versions := shape.Versions(f.Path, c.base.text(f.Path), c.head.text(f.Path))
	for block := range shape.Group(versions...).All(shape.Function) {
		block.Children = slices.DeleteFunc(block.Children, isBenchmark)
	}
	return &code{file: f, old: versions[0], now: versions[1]}
}

func (c *comparison) compareCode(code *code) {
	if isRestated(code.old, code.now) && code.Old.Exists() == code.New.Exists() && !c.tookPartInMove(code.Path) {
		return
	}
	switch {
	case family(code.Path) == syntax.Rust && c.tookPartInMove(code.Path) && !testFolder.matches(code.Path):
		// Unit tests that moved may not compile in their old place.
	case code.inline:
		code.undo = c.withOldTests(code)
	default:
		code.undo = &code.Old
	}
	_, added := subtract(code.old.Children, code.now.Children)
	for _, item := range added {
		code.offers = append(code.offers, declares(item)...)
	}
	if len(code.old.Children) == 0 && !c.reachesOthers(code) {
		return
	}
	for _, d := range embed(code.old, code.now) {
		switch {
		case len(code.old.Children) == 0 && d.now.Is(shape.Directive):
		case d.now == nil && holdsTests(d.old) && !isTest(d.old):
			code.reportEach(d.old)
		case d.now == nil && !holdsTests(d.old) && !code.New.Exists() && (holdsTests(code.old) || c.moved[code.Path] != nil):
		default:
			code.report(d)
		}
	}
}

// isRestated reports code that differs at most in the order of its imports.
func isRestated(old, now *shape.Node) bool {
	statements := func(root *shape.Node) shape.Digest {
		return shape.Group(slices.DeleteFunc(slices.Clone(root.Children), func(item *shape.Node) bool { return item.Is(shape.Import) })...).Digest()
	}
	missing, added := subtract(old.Children, now.Children)
	return len(missing)+len(added) == 0 && statements(old) == statements(now)
}

// reportEach reports the removal of a suite by the names of its tests.
func (f *file) reportEach(suite *shape.Node) {
	for test := range suite.All() {
		if isTest(test) && (owner(test) == test || title(test) == "") {
			f.report(difference{old: test})
		}
	}
}

// reachesOthers reports a new file that is loaded along with tests that were there before.
func (c *comparison) reachesOthers(code *code) bool {
	dir := path.Dir(code.Path)
	if family(code.Path) == syntax.Go {
		return c.base.has(func(other string) bool { return path.Dir(other) == dir && strings.HasSuffix(other, "_test.go") })
	}
	return family(code.Path) == syntax.Python && isLoaded(code.Path) && c.base.hasTests(dir, syntax.Python)
}
