package packages

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// root is a folder that one command installs: a project, or a workspace with its members.
type root struct {
	dir     string
	manager manager
	members []string // folders, from the project's top
	lock    string   // the lock file's path, if there is one
	locked  string   // and its text

	declared []dependency
	own      []string          // the names of the root's own packages
	inputs   map[string]string // by path: as much of each file as decides what is installed
	// opaque says that it has dependencies which only its manager can read.
	opaque bool

	python pythonOptions
}

// dependency is one that a manifest names.
type dependency struct {
	name  string
	spec  string
	exact string // the version, if spec allows only one
	// optional says that a whole install may lack it, and unlocked that a lock file may.
	optional, unlocked bool
}

func newRoot(dir string) root { return root{dir: dir, inputs: map[string]string{}} }

// input notes a value that decides what is installed.
func (r *root) input(name string, value any) {
	encoded, _ := json.Marshal(value) // It was read from JSON or TOML. Keys come out in order.
	r.inputs[path.Join(r.dir, name)] += string(encoded)
}

// inputText notes a file of settings, if there is one.
func (r *root) inputText(v view, name string) {
	if contents := v.read(r.dir, name); contents != "" {
		r.inputs[path.Join(r.dir, name)] = contents
	}
}

// inputArchive notes a package or a patch that is kept in the project.
func (r *root) inputArchive(v view, name string) {
	if data := v.raw(name); len(data) > 0 {
		r.inputs[name] = fmt.Sprintf("%x", sha256.Sum256(data))
	}
}

// takeLock finds the manager's lock file.
func (r *root) takeLock(v view) {
	for _, name := range r.manager.locks {
		if v.has(r.dir, name) {
			r.lock, r.locked = path.Join(r.dir, name), v.read(r.dir, name)
			r.inputs[r.lock] = r.locked
			return
		}
	}
}

func (r root) empty() bool { return len(r.declared) == 0 && len(r.members) == 0 && !r.opaque }

// digest is the same for two roots that install the same, whatever else their manifests say.
func (r root) digest() string {
	if r.empty() {
		return ""
	}
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(r.inputs)) {
		fmt.Fprintf(sum, "%s\x00%s\x00", name, r.inputs[name])
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// pins returns the versions that the lock file allows, or else the manifests.
func (r root) pins() versions {
	if r.lock != "" && r.manager.pins != nil {
		return r.manager.pins(r.locked)
	}
	pins := versions{}
	for _, d := range r.declared {
		pins.add(d.name, d.exact)
	}
	return pins
}

func (r root) declares(name string) bool {
	return slices.Contains(r.own, name) || slices.ContainsFunc(r.declared, func(d dependency) bool { return d.name == name })
}

var separators = regexp.MustCompile(`[-_.]+`)

// canonical spells a name as Python's registries do.
func canonical(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") }

// mentions reports whether a text has a package's name as a word, however it is spelled.
func mentions(text, name string) bool {
	spellings := strings.ReplaceAll(regexp.QuoteMeta(canonical(name)), "-", "[-_.]+")
	return regexp.MustCompile(`(?i)(^|[^\w-])` + spellings + `($|[^\w-]|-\d)`).MatchString(text)
}

var isRange = regexp.MustCompile(`^[~^]?\d[\w.-]*$`).MatchString

// notLocked lists the dependencies of which the lock file says nothing. Not every manager
// notices those: Yarn 1 overlooks a workspace's members, and others need the registry to find out.
func (r root) notLocked() (names []string) {
	if r.lock == "" || path.Ext(r.lock) == ".lockb" {
		return nil
	}
	pins := r.pins()
	byRange := strings.Contains(r.locked, "# yarn lockfile v1") // It repeats each range as it is written.
	for _, d := range r.declared {
		if d.unlocked || slices.Contains(r.own, d.name) || slices.Contains(names, d.name) {
			continue
		}
		absent := pins[d.name] == nil && !mentions(r.locked, d.name)
		if absent || byRange && isRange(d.spec) && !strings.Contains(r.locked, d.name+"@"+d.spec) {
			names = append(names, d.name)
		}
	}
	return names
}

// newSince lists the dependencies that another version of the root does not declare in the same way.
func (r root) newSince(earlier root) (names []string) {
	for _, d := range r.declared {
		if !slices.Contains(earlier.declared, d) {
			names = append(names, d.name)
		}
	}
	return names
}

// source names what the root is installed from, for a person.
func (r root) source() string {
	if r.lock != "" {
		return r.lock
	}
	if r.dir == "." {
		return "the project's manifest"
	}
	return "the manifest in " + r.dir
}
