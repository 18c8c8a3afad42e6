package project

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// memberLists says, for each file that can declare a workspace, where it lists the members.
var memberLists = []struct {
	file string
	list pattern // its first group holds the members
}{
	{"package.json", lazy(`"workspaces"\s*:\s*(?:\{[^}]*?"packages"\s*:\s*)?\[([^\]]*)\]`)},
	{"lerna.json", lazy(`"packages"\s*:\s*\[([^\]]*)\]`)},
	{"pnpm-workspace.yaml", lazy(`(?m)^packages:(.*(?:\n(?:[ \t#-].*|\r?$))*)`)},
	{"go.work", lazy(`(?m)^use\s*(\([^)]*\)|.*)`)},
	{"Cargo.toml", lazy(`(?m)^\s*(?:workspace\.)?members\s*=\s*\[([^\]]*)\]`)},
	{"pyproject.toml", lazy(`(?m)^\s*members\s*=\s*\[([^\]]*)\]`)},
	{"pom.xml", lazy(`<module>([^<]*)</module>`)},
	{"settings.gradle", lazy(`(?m)^\s*include\s*(\([^)]*\)|.*)`)},
	{"settings.gradle.kts", lazy(`(?m)^\s*include\s*(\([^)]*\))`)},
}

var (
	comment = lazy(`(?m)(^|\s)(#|//).*`)
	member  = lazy(`[^\s"',()\[\]]+`)
)

// isMember reports whether a workspace around a folder lists it.
func isMember(dir string, read func(name string) string) bool {
	for root := dir; root != "."; {
		root = path.Dir(root)
		for _, kind := range memberLists {
			var globs []string
			for _, match := range kind.list().FindAllStringSubmatch(read(path.Join(root, kind.file)), -1) {
				globs = append(globs, member().FindAllString(comment().ReplaceAllString(match[1], ""), -1)...)
			}
			if listed(strings.TrimPrefix(dir, root+"/"), globs) {
				return true
			}
		}
	}
	return false
}

// listed reports whether a glob matches a folder, and none that starts with ! does.
func listed(dir string, globs []string) bool {
	found := false
	for _, glob := range globs {
		glob, excludes := strings.CutPrefix(glob, "!")
		glob = strings.ReplaceAll(strings.TrimPrefix(glob, ":"), ":", "/") // Gradle's way to write a path
		if !doublestar.MatchUnvalidated(path.Clean(glob), dir) {
			continue
		}
		if excludes {
			return false
		}
		found = true
	}
	return found
}
