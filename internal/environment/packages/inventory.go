package packages

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// inventory is where a copy of the project has a root's packages.
type inventory struct {
	top     string // the copy's own folder
	present bool
	venv    string // Python's, by its absolute path
	marker  string // of the manager that installed them, if it left one
	// rooted says that they work only where they are, and a copy does not.
	rooted  bool
	changed time.Time // when a package was last added or removed
}

// installed is one package of an inventory.
type installed struct {
	name    string // its own, where it is installed under another
	version string // empty if it is linked to its source
	// details returns what it needs, and the names by which code imports it.
	details func() (requires, modules []string)
}

func modified(elements ...string) time.Time {
	info, err := os.Stat(filepath.Join(elements...))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func exists(elements ...string) bool { return !modified(elements...).IsZero() }

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// fit is how some installed packages compare with a root.
type fit struct {
	differs string   // a package whose version the root does not allow
	lacks   string   // a dependency that is not installed
	extra   []string // the modules of packages that nothing asks for
}

func compare(r root, packages map[string]installed) (f fit) {
	if packages == nil { // They cannot be read.
		return f
	}
	pins := r.pins()
	var unnamed []string
	for place, p := range packages {
		if contradicts(pins[p.name], p.version) {
			f.differs = max(f.differs, p.name) // Any will do, if it is the same each time.
		}
		if pins[p.name] == nil && p.version != "" && !r.declares(place) {
			unnamed = append(unnamed, place)
		}
	}
	for _, d := range r.declared {
		if _, found := packages[d.name]; !found && !d.optional && !slices.Contains(r.own, d.name) {
			f.lacks = d.name
		}
	}
	f.extra = modulesOfUnneeded(unnamed, packages)
	return f
}

func modulesOfUnneeded(names []string, packages map[string]installed) (modules []string) {
	names = slices.DeleteFunc(names, isTool)
	if len(names) == 0 {
		return nil
	}
	needed := map[string]bool{}
	for _, p := range packages {
		requires, _ := p.details()
		for _, name := range requires {
			needed[name] = true
		}
	}
	for _, name := range names {
		if !needed[name] {
			_, own := packages[name].details()
			modules = append(modules, own...)
		}
	}
	slices.Sort(modules)
	return modules
}

var (
	plainVersion = regexp.MustCompile(`^\d+(\.\d+)+[\w.+-]*$`)
	// padding is what two spellings of one version may differ in.
	padding = regexp.MustCompile(`(\.0)*(\+.*)?$`)
)

// contradicts reports whether a version is none of those allowed. A range, an address or a commit may stand for any.
func contradicts(allowed []string, version string) bool {
	if len(allowed) == 0 || version == "" || slices.Contains(allowed, version) {
		return false
	}
	bare := func(version string) string { return strings.ReplaceAll(padding.ReplaceAllString(version, ""), "-", "") }
	return !slices.ContainsFunc(allowed, func(other string) bool {
		isArchive := strings.HasSuffix(other, ".tgz")
		return isArchive || !plainVersion.MatchString(other) || bare(other) == bare(version)
	})
}
