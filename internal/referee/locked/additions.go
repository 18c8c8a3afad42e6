package locked

import (
	"path"
	"slices"
	"strings"

	"pear/internal/referee/rename"
	"pear/internal/syntax"
	"pear/internal/workspace"
)

// undo puts the base's tests back. A file that stays does so as head has it, along with those that it may need and that may stay.
func (c *comparison) undo(stays, mayStay func(*file) bool) []workspace.Change {
	var staying, going []*file
	for _, f := range c.files {
		switch {
		case stays(f) && (f.undo != nil || f.edits != nil), path.Base(f.Path) == "Cargo.toml":
			staying = append(staying, f)
		case f.undo != nil:
			going = append(going, f)
		}
	}
	for i := 0; i < len(staying); i++ {
		user := staying[i]
		going = slices.DeleteFunc(going, func(f *file) bool {
			needed := mayStay(f) && c.mayNeed(user, f)
			if needed {
				staying = append(staying, f)
			}
			return needed
		})
	}
	var changes []workspace.Change
	for _, f := range going {
		changes = append(changes, workspace.Change{Path: f.Path, Old: f.New, New: *f.undo})
	}
	return changes
}

// mayNeed reports whether one file may stop working without what another gained.
func (c *comparison) mayNeed(user, f *file) bool {
	src := c.head.text(user.Path)
	switch {
	case user.lostTestsTo(f), f.lostTestsTo(user):
		return true
	case path.Base(user.Path) == "Cargo.toml": // cargo refuses a target whose file is missing
		return !f.undo.Exists() && (strings.Contains(src, `"`+rename.Module(f.Path)+`"`) || strings.Contains(src, path.Base(f.Path)+`"`))
	case family(f.Path) == syntax.Go && path.Dir(f.Path) == path.Dir(user.Path), path.Base(f.Path) == "conftest.py":
		return slices.ContainsFunc(f.offers, func(name string) bool { return strings.Contains(src, name) })
	case family(f.Path) == "":
		return strings.Contains(src, rename.Module(f.Path)) || strings.Contains(src, path.Base(path.Dir(f.Path))) || strings.Contains(f.Path, rename.Module(user.Path))
	}
	return strings.Contains(src, rename.Module(f.Path)) || family(user.Path) == "" && strings.Contains(user.Path, rename.Module(f.Path))
}

func (f *file) lostTestsTo(other *file) bool {
	return slices.ContainsFunc(f.edits, func(e Edit) bool {
		return slices.ContainsFunc(e.successors, func(u *unit) bool { return u.code.file == other })
	})
}
