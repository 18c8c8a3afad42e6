package project

import (
	"path"
	"slices"
	"strings"
)

// Layout knows a whole tree, and so can tell a real package that is called
// templates or examples from a folder of samples. It is safe for concurrent use.
type Layout struct {
	manifests map[string]bool // the folders that hold one
	packages  map[string]bool // the folders that are named for samples, but are the project's own
}

// manifestName matches the files that make their folder a package.
var manifestName = lazy(`^(package\.json|go\.mod|Cargo\.toml|pyproject\.toml|setup\.(py|cfg)|requirements\.txt|pom\.xml|build\.gradle(\.kts)?|Gemfile|composer\.json)$`)

// NewLayout takes every path of a tree. It calls read, which gives "" for a
// missing file, only for the manifests around a package that is named for samples.
func NewLayout(files []string, read func(name string) string) Layout {
	l := Layout{manifests: map[string]bool{}, packages: map[string]bool{}}
	doubtful := map[string][]string{}
	for _, name := range files {
		if IsInstalled(name) {
			continue
		}
		if manifestName().MatchString(path.Base(name)) {
			l.manifests[path.Dir(name)] = true
		}
		dirs := folders(name)
		for i, dir := range dirs {
			if namedForSamples(dir) {
				dir = path.Join(dirs[:i+1]...)
				doubtful[dir] = append(doubtful[dir], name)
			}
		}
	}
	for dir, inside := range doubtful {
		if l.manifests[dir] {
			l.packages[dir] = l.standsAmongPackages(dir) || isMember(dir, read)
		} else {
			l.packages[dir] = isTestedCode(dir, inside)
		}
	}
	return l
}

// RoleOf says what a path is.
func (l Layout) RoleOf(name string) Role { return role(name, l.InSample) }

// HoldsTests is like the function of its name.
func (l Layout) HoldsTests(name string) bool { return l.RoleOf(name) == Test }

// IsOwn is like the function of its name.
func (l Layout) IsOwn(name string) bool { return !IsInstalled(name) && !l.InSample(name) }

// InSample is like the function of its name.
func (l Layout) InSample(name string) bool {
	return inSample(name, func(dir string) bool { return l.packages[dir] }) || l.inNestedProject(name)
}

// inNestedProject reports the projects that a real package called templates holds: they are its templates.
func (l Layout) inNestedProject(name string) bool {
	nested := false
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if nested && namedForSamples(path.Base(dir)) {
			return true
		}
		nested = nested || l.manifests[dir]
	}
	return false
}

// standsAmongPackages reports whether a package is one of several in a folder that is no package itself.
func (l Layout) standsAmongPackages(dir string) bool {
	if amongPackages(folders(dir)) {
		return true
	}
	parent := path.Dir(dir)
	if l.manifests[parent] {
		return false
	}
	for other := range l.manifests {
		if path.Dir(other) == parent && !namedForSamples(path.Base(other)) {
			return true
		}
	}
	return false
}

// isTestedCode reports a folder with no manifest that is part of the project around it, and has tests.
func isTestedCode(dir string, inside []string) bool {
	if !slices.ContainsFunc(inside, func(name string) bool { return isTestOf(dir, name) }) {
		return false
	}
	if amongPackages(folders(dir)) {
		return true
	}
	if slices.ContainsFunc(folders(dir), holdsCode) {
		return true
	}
	return slices.ContainsFunc(inside, func(name string) bool {
		return name == dir+"/__init__.py" || looksLikePackage(dir, name)
	})
}

// isTestOf reports a test that lies in a folder or in that folder's tests, and not in a sample further down.
func isTestOf(dir, name string) bool {
	rest := strings.TrimPrefix(name, dir+"/")
	if !servesTests(rest) || !namesItsTests(rest) {
		return false
	}
	first, _, deeper := strings.Cut(rest, "/")
	return !deeper || first == "src" || InTestFolder(first+"/") || path.Ext(name) == ".go"
}

func holdsCode(dir string) bool {
	return slices.Contains([]string{"src", "lib", "libs", "app", "internal", "pkg", "cmd"}, dir)
}
