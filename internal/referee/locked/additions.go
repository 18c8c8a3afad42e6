package locked

import (
	"path"
	"slices"
	"strings"

	"pear/internal/syntax"
	"pear/internal/workspace"
)

// additions undoes what the tests gained. An unlocked file stays as head has
// it, so whatever it may need stays too.
func (c *comparison) additions() []workspace.Change {
	var staying, going []*file
	for _, f := range c.files {
		switch {
		case c.unlocks(f.Path) && (f.undo != nil || f.violations != nil), path.Base(f.Path) == "Cargo.toml":
			staying = append(staying, f)
		case f.undo != nil:
			going = append(going, f)
		}
	}
	for i := 0; i < len(staying); i++ {
		user := staying[i]
		going = slices.DeleteFunc(going, func(f *file) bool {
			needed := c.mayNeed(user, f)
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
	case slices.Contains(c.moved[user.Path], f.Path), slices.Contains(c.moved[f.Path], user.Path):
		return true
	case path.Base(user.Path) == "Cargo.toml": // cargo refuses a target whose file is missing
		return !f.Old.Exists() && (strings.Contains(src, `"`+stem(f.Path)+`"`) || strings.Contains(src, path.Base(f.Path)+`"`))
	case family(f.Path) == syntax.Go && path.Dir(f.Path) == path.Dir(user.Path), path.Base(f.Path) == "conftest.py":
		return slices.ContainsFunc(f.offers, func(name string) bool { return strings.Contains(src, name) })
	case family(f.Path) == "":
		return strings.Contains(src, stem(f.Path)) || strings.Contains(src, path.Base(path.Dir(f.Path))) || strings.Contains(f.Path, stem(user.Path))
	}
	return strings.Contains(src, stem(f.Path)) || family(user.Path) == "" && strings.Contains(user.Path, stem(f.Path))
}
