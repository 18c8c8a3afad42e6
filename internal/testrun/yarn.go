package testrun

import (
	"path"
	"path/filepath"

	"pear/internal/testrun/watch"
)

// plugAndPlay returns the folder, at or above another, in which Yarn keeps a map of packages in place of node_modules, or "".
func plugAndPlay(root, dir string) string {
	for dir = path.Clean(dir); ; dir = path.Dir(dir) {
		if exists(root, dir, ".pnp.cjs") {
			return filepath.Join(root, dir)
		}
		if dir == "." {
			return ""
		}
	}
}

// yarn returns the command that starts Yarn, of which a project may keep its own copy.
func (s *session) yarn() string {
	copies, _ := filepath.Glob(filepath.Join(plugAndPlay(s.Root, s.Suite.Dir), ".yarn", "releases", "*js")) // The pattern is sound.
	if len(copies) == 0 || s.finds("yarn") {
		return "yarn"
	}
	return watch.Quote("node", copies[len(copies)-1])
}
