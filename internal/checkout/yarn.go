package checkout

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"pear/internal/workspace"
)

// outerArchive matches a package in Yarn's own cache, as a Plug'n'Play map names it.
var outerArchive = regexp.MustCompile(`"((?:\.\./)+[^"]+?\.zip)/`)

// yarnArchives lists, from the top, the packages that Yarn loads from outside the project. Its map
// has their paths from the project, and it knows a package by its real path, so a link would not do.
func (c *Checkout) yarnArchives(files []workspace.File) (names []string) {
	for _, file := range files {
		if filepath.Base(file.Path) != "yarn.lock" {
			continue
		}
		dir := filepath.Dir(file.Path)
		packages, _ := os.ReadFile(filepath.Join(c.source.Dir, dir, ".pnp.cjs")) // Most projects have none.
		for _, match := range outerArchive.FindAllSubmatch(packages, -1) {
			name := filepath.Join(c.ws.Abs(dir), string(match[1]))
			if !workspace.Within(c.ws.Root, name) && exists(name) {
				names = append(names, name[1:])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
