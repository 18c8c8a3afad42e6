package locked

import (
	"cmp"
	"slices"

	"pear/internal/project"
	"pear/internal/referee/rename"
)

// movedTo returns the new file that takes the place of one that is gone, because the source in or around it has moved, or nil.
func (c *comparison) movedTo(from *file, inline bool) *file {
	if from.New.Exists() {
		return nil
	}
	beside, module := c.renames().Path(from.Path), c.renames().Words(rename.Module(from.Path))
	if beside != from.Path && c.head.has(func(other string) bool {
		return family(other) != "" && !project.IsTest(other) && c.renames().Path(other) != other
	}) {
		beside = "" // Source that stayed behind must still pass the tests.
	}
	for _, to := range c.files {
		if !to.Old.Exists() && (to.Path == beside || inline && family(to.Path) == family(from.Path) && !project.IsTest(to.Path) && rename.Module(to.Path) == module) {
			return to
		}
	}
	return nil
}

// undoAfterMoves puts the base's version of such tests and data into the new files, since they cannot run where they were.
func (c *comparison) undoAfterMoves(data []*file) {
	for _, from := range data {
		if to := c.movedTo(from, false); to != nil {
			from.undo, to.undo = nil, &from.Old
		}
	}
	for _, from := range c.codes {
		i := slices.IndexFunc(c.codes, func(to *code) bool { return to != from && to.Path == from.runsAt })
		if i < 0 {
			continue
		}
		to, text := c.codes[i], from.followed
		if to.inline {
			to.undoText = withTests(to.Path, from.followed, from.old, c.head.text(to.Path))
			text = cmp.Or(to.undoText, c.head.text(to.Path))
		}
		from.undo, to.undo = nil, c.repo.store(text)
	}
}
