package testrun

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/text"
)

// Project is a tree to find suites in.
type Project struct {
	Files []string                 // every path, sorted
	Read  func(path string) []byte // nil for a file that is not there

	taken []config.Suite // what earlier runners have found
}

// Detect finds the suites of a project that has no configuration.
func Detect(p Project) []config.Suite {
	p = p.own()
	return p.throughMake(p.detect())
}

func (p Project) detect() []config.Suite {
	for _, r := range runners {
		if r.detect != nil {
			p.taken = append(p.taken, r.detect(p)...)
		}
	}
	suites := withOnePlaywright(p.taken)
	slices.SortStableFunc(suites, func(a, b config.Suite) int { return cmp.Compare(a.Dir, b.Dir) })
	return suites
}

// text returns a file's text, which is empty if it is not there.
func (p Project) text(name string) string { return text.Decode(p.Read(name)) }

// own leaves out installed packages and samples, whose manifests and tests are not the project's suites.
func (p Project) own() Project {
	layout := project.NewLayout(p.Files, p.text)
	p.Files = slices.DeleteFunc(slices.Clone(p.Files), func(file string) bool { return !layout.IsOwn(file) })
	return p
}

// holding lists the folders that hold a file of one of the names, outermost first.
func (p Project) holding(names ...string) []string {
	var dirs []string
	for _, file := range p.Files {
		if slices.Contains(names, path.Base(file)) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return cmp.Or(cmp.Compare(depth(a), depth(b)), cmp.Compare(a, b)) })
	return slices.Compact(dirs)
}

func depth(dir string) int {
	if dir == "." {
		return 0
	}
	return strings.Count(dir, "/") + 1
}

// owners returns those of dirs that are the innermost around a matching file.
func (p Project) owners(dirs []string, matches func(file string) bool) map[string]bool {
	owners := map[string]bool{}
	for _, file := range p.Files {
		if !matches(file) {
			continue
		}
		for _, dir := range slices.Backward(dirs) {
			if Within(dir, file) {
				owners[dir] = true
				break
			}
		}
	}
	return owners
}

// covered reports whether one of the suites lies around dir.
func covered(suites []config.Suite, dir string) bool {
	return slices.ContainsFunc(suites, func(suite config.Suite) bool { return Within(suite.Dir, dir) })
}

// outermost makes a suite of each outermost folder with one of some files, if a file in it matches.
func (p Project) outermost(runner string, matches func(file string) bool, names ...string) (suites []config.Suite) {
	for _, dir := range p.holding(names...) {
		if !covered(suites, dir) && slices.ContainsFunc(p.Files, func(file string) bool { return Within(dir, file) && matches(file) }) {
			suites = append(suites, config.Suite{Runner: runner, Dir: dir})
		}
	}
	return suites
}
