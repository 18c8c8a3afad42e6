package locked

import (
	"path"
	"slices"
	"strings"
	"sync"

	"pear/internal/project"
	"pear/internal/referee/rename"
	"pear/internal/syntax"
	"pear/internal/syntax/shape"
)

// code is the test code in a changed file: all of a test file, or the part of
// another file that is there for tests.
type code struct {
	*file
	old, now *shape.Node
	inline   bool
	// followed is the base's text once it follows the source's renames, and shift how far that moved its lines.
	followed string
	shift    int
	// runsAt is where the base's tests must be to run on the new code: with their source, if that has moved.
	runsAt string

	oldUnits, nowUnits []*unit
	oldNames           map[string]bool
	outlines           outlines
	located            map[place]*unit
}

// compareTests judges test code and test data, wherever they live.
func (c *comparison) compareTests() {
	support := c.support()
	c.renames = sync.OnceValue(func() rename.Renames {
		var sources []rename.File
		for _, f := range c.files {
			if (family(f.Path) != "" || path.Base(f.Path) == "go.mod") && !project.IsTest(f.Path) && !project.IsInstalled(f.Path) && support[f.Path] != wholeFile && !c.tooLarge(f) {
				sources = append(sources, rename.File{Path: f.Path, Old: withoutTests(f.Path, c.base.text(f.Path)), New: withoutTests(f.Path, c.head.text(f.Path))})
			}
		}
		return rename.Find(sources)
	})
	var data []*file
	for _, f := range c.files {
		whole := project.IsTest(f.Path) || support[f.Path] == wholeFile
		inline := support[f.Path] == partOfFile || family(f.Path) == syntax.Rust
		isCode := inline
		if whole {
			isCode = family(f.Path) != "" && !project.InDataFolder(f.Path)
		}
		switch {
		case whole && f.Old.Exists() && f.New.Exists() && (!f.Old.Regular() || !f.New.Regular()):
			f.note(Governs, 0, "the file points to something else now")
		case isCode && c.tooLarge(f):
			c.compareUnparsed(f, whole)
		case whole && isCode:
			c.codes = append(c.codes, c.code(f, false))
		case whole:
			data = append(data, f)
		case inline:
			c.codes = append(c.codes, c.code(f, true))
		}
	}
	grown := false
	for _, code := range c.codes {
		c.compareCode(code)
		grown = grown || code.undo != nil
	}
	for _, f := range data {
		c.compareData(f, grown)
	}
	c.undoAfterMoves(data)
	c.compareExamples()
	c.findStandIns()
}

// compareUnparsed takes any change to code that is too large to parse for a change to the tests in it.
func (c *comparison) compareUnparsed(f *file, onlyTests bool) {
	switch {
	case !onlyTests:
		if len(c.base.grep(`#\[(cfg\()?test|import\.meta\.vitest`, literal(f.Path))) > 0 {
			f.note(Governs, 0, "the file holds tests, and is too large to see whether they changed")
		}
		return
	case !f.New.Exists():
		f.note(Gone, 0, "the file was removed")
	case f.Old.Exists():
		f.note(Differs, 0, "the file was changed, and is too large to compare test by test")
	}
	f.undo, f.redo = &f.Old, &f.New
}

// code returns both versions of a file's tests. Where they differ, the old one follows the source's renames.
func (c *comparison) code(f *file, inline bool) *code {
	old, now := c.base.text(f.Path), c.head.text(f.Path)
	code := &code{file: f, inline: inline, followed: old, runsAt: f.Path, oldNames: map[string]bool{}, outlines: outlines{}, located: map[place]*unit{}}
	if to := c.movedTo(f, inline); to != nil {
		code.runsAt = to.Path
	}
	if code.read(now); old != "" && (embed(code.old, code.now) != nil || len(without(importsIn(code.old), importsIn(code.now))) > 0) {
		if code.followed = c.renames().Follow(code.runsAt, old, c.head.text(code.runsAt)); code.followed != old {
			code.shift = strings.Count(code.followed, "\n") - strings.Count(old, "\n")
			code.read(now)
		}
	}
	for _, u := range code.oldUnits {
		code.oldNames[u.fullName()] = true
	}
	return code
}

func importsIn(root *shape.Node) []*shape.Node {
	return slices.DeleteFunc(slices.Collect(root.All()), func(n *shape.Node) bool { return !n.Is(shape.Import) })
}

// read leaves out benchmarks, which decide nothing, and the imports of a file that has no more.
func (c *code) read(now string) {
	versions := shape.Versions(c.runsAt, c.followed, now)
	for block := range shape.Group(versions...).All() {
		if !slices.ContainsFunc(block.Children, isBenchmark) {
			continue
		}
		block.Children = slices.DeleteFunc(block.Children, isBenchmark)
		if !slices.ContainsFunc(block.Children, func(n *shape.Node) bool { return !n.Is(shape.Import, shape.Directive) }) {
			block.Children = nil
		}
	}
	if c.old, c.now = versions[0], versions[1]; c.inline {
		c.old, c.now = shape.Group(testItems(c.old)...), shape.Group(testItems(c.now)...)
	}
	c.oldUnits, c.nowUnits = c.units(c.old, nil, nil), c.units(c.now, nil, nil)
}

func (c *comparison) compareCode(code *code) {
	old, now := c.base.text(code.Path), c.head.text(code.Path)
	if code.inline {
		code.findFalseAssertions(old, now)
	}
	code.recordRenames(old)
	if isRestated(code.old, code.now) && code.Old.Exists() == code.New.Exists() {
		return
	}
	switch {
	case code.inline:
		if code.undoText = withTests(code.Path, code.followed, code.old, now); code.undoText != "" {
			code.undo = c.repo.store(code.undoText)
		}
		if text := withTests(code.Path, now, code.now, old); text != "" {
			code.redo = c.repo.store(text)
		}
	case code.followed != old:
		code.undo, code.redo = c.repo.store(code.followed), &code.New
	default:
		code.undo, code.redo = &code.Old, &code.New
	}
	_, added := subtract(code.old.Children, code.now.Children)
	for _, item := range added {
		code.offers = append(code.offers, shape.Declares(item)...)
	}
	if len(code.old.Children) == 0 && !c.reachesOthers(code) {
		return
	}
	c.attribute(code, slices.DeleteFunc(embed(code.old, code.now), func(d difference) bool { return len(code.old.Children) == 0 && d.now.Is(shape.Directive) }))
}

// recordRenames lists the tests that differ from the base's by renames. One that differs by more is listed again, in its place.
func (c *code) recordRenames(old string) {
	for _, u := range c.oldUnits {
		renamed := c.followed != old && slices.ContainsFunc(append(slices.Clone(u.needs()), u.Node), func(n *shape.Node) bool { return !strings.Contains(old, n.Source) })
		if i := slices.IndexFunc(c.nowUnits, func(now *unit) bool { return renamed && now.fullName() == u.fullName() }); i >= 0 {
			c.edits = append(c.edits, Edit{Path: c.Path, Line: u.Line, Test: u.name(), Reading: Same, old: u, successors: c.nowUnits[i : i+1]})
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

// reachesOthers reports a new file that is loaded along with tests that were there before.
func (c *comparison) reachesOthers(code *code) bool {
	dir := path.Dir(code.Path)
	if family(code.Path) == syntax.Go {
		return c.base.has(func(other string) bool { return path.Dir(other) == dir && strings.HasSuffix(other, "_test.go") })
	}
	return family(code.Path) == syntax.Python && isLoaded(code.Path) && c.base.hasTests(dir, syntax.Python)
}
