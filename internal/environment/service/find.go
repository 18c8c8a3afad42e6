package service

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/environment/address"
	"pear/internal/project"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file finds the addresses that programs in a folder would get.

// findings is what a folder's variables say, and what is to become of each address.
type findings struct {
	environ             *address.Layer
	suiteEnv, suiteLine *address.Layer
	files               []*variablesFile
	given               map[string]string // by environment.up

	uses []*use
}

// variablesFile is a file such as .env.
type variablesFile struct {
	name     string // from the root
	original []byte
	layer    *address.Layer
}

// use is an address, and what becomes of it.
type use struct {
	*address.Address
	file string // "" if it is in none
	fate fate
	why  string // it is withheld
	fix  string // a way on that is particular to that
}

type fate int

const (
	undecided fate = iota
	shared         // by environment.shared
	given          // by environment.up
	replaced
	withheld
	harmless // it leads to nothing of the user's
)

// deployed matches the files of variables that are for other machines, and that no test should read.
var deployed = regexp.MustCompile(`(?i)(^|[._-])(prod|production|staging|stage|live)([._-]|$)`)

// quiet reports whether a person need not hear of an address, since no test would use it.
func (u *use) quiet() bool {
	return deployed.MatchString(path.Base(u.file)) || !u.InParts() && u.Variables()[0].Overridden()
}

// label names the address in a sentence.
func (u *use) label() string { return u.Name() + " in " + u.Variables()[0].Layer.Label }

func (u *use) withhold(why, fix string) {
	u.fate, u.why, u.fix = withheld, why, fix
	u.Withhold()
}

func readLayers(r Request, tree []workspace.File) *findings {
	f := &findings{
		environ:   address.FromEnviron("the environment", r.Site.Env),
		suiteEnv:  address.FromEnviron("the suite's settings", environOf(r.Suite.Env)),
		suiteLine: address.FromCommand("the suite's command", r.Suite.Command),
	}
	for _, name := range variablesFiles(r.Site.Dir, tree, r.Ignored) {
		if data, err := text.ReadBytes(filepath.Join(r.Site.Dir, name)); err == nil { // What Pear cannot read, tests cannot either.
			f.files = append(f.files, &variablesFile{name, data, address.FromFile(name, text.Decode(data))})
		}
	}
	f.files = append(f.files, scriptFiles(r, tree)...)
	f.stack()
	return f
}

// variablesFiles lists the files such as .env in a folder, those for tests last. Of a link, it lists what that leads to.
func variablesFiles(root string, tree []workspace.File, ignored []string) (names []string) {
	candidates := untrackedFiles(root, ignored)
	for _, file := range tree {
		if workspace.HoldsVariables(file.Path) && !isFixture(file.Path) {
			candidates = append(candidates, file.Path)
		}
	}
	for _, name := range slices.DeleteFunc(candidates, func(name string) bool { return !workspace.HoldsVariables(name) }) {
		target, err := filepath.EvalSymlinks(filepath.Join(root, name))
		if info, missing := os.Stat(target); err != nil || missing != nil || !info.Mode().IsRegular() {
			continue // It may be a virtual environment, or a password manager's pipe.
		}
		if inside, found := strings.CutPrefix(target, root+"/"); found {
			names = append(names, inside)
		} else if workspace.Reachable(root, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	forTests := func(name string) int { return strings.Count(path.Base(name), "test") }
	slices.SortStableFunc(names, func(a, b string) int { return forTests(a) - forTests(b) })
	return names
}

// isFixture reports a file that tests read as data, and whose addresses they may compare but do not use.
func isFixture(name string) bool {
	return project.InDataFolder(name) || !project.IsOwn(name)
}

// untrackedFiles lists the ignored files, and what lies directly in the root and in ignored folders.
func untrackedFiles(root string, ignored []string) (names []string) {
	const most = 1000 // A folder of settings or databases has fewer.
	for _, name := range append([]string{"./"}, ignored...) {
		if !strings.HasSuffix(name, "/") {
			names = append(names, name)
			continue
		}
		if project.IsInstalled(name) || path.Base(name) == "__pycache__" {
			continue
		}
		if folder, err := os.Open(filepath.Join(root, name)); err == nil {
			inside, _ := folder.Readdirnames(most) // What cannot be listed, tests cannot read.
			folder.Close()
			for _, file := range inside {
				names = append(names, path.Join(name, file))
			}
		}
	}
	return names
}

// stack orders the layers as most readers of .env do: the environment, then .env.local, then .env.
func (f *findings) stack() {
	usual := func(dir string) []*address.Layer {
		return f.layersOf(path.Join(dir, ".env.local"), path.Join(dir, ".env"), ".env.local", ".env")
	}
	f.environ.Below = usual(".")
	f.suiteEnv.Below = append([]*address.Layer{f.environ}, usual(".")...)
	f.suiteLine.Below = append([]*address.Layer{f.suiteEnv}, f.suiteEnv.Below...)
	for _, file := range f.files {
		dir := path.Dir(file.name)
		file.layer.Below = append([]*address.Layer{f.environ}, usual(dir)...)
		file.layer.Above = []*address.Layer{f.environ}
		if path.Base(file.name) == ".env" {
			file.layer.Above = append(file.layer.Above, f.layersOf(path.Join(dir, ".env.local"))...)
		}
	}
}

func (f *findings) layersOf(names ...string) (layers []*address.Layer) {
	for _, name := range names {
		if i := slices.IndexFunc(f.files, func(file *variablesFile) bool { return file.name == name }); i >= 0 {
			layers = append(layers, f.files[i].layer)
		}
	}
	return layers
}

func (f *findings) layers() []*address.Layer {
	layers := []*address.Layer{f.environ}
	for _, file := range f.files {
		layers = append(layers, file.layer)
	}
	return append(layers, f.suiteEnv, f.suiteLine)
}

// give sets the variables that environment.up printed, wherever they are assigned.
func (f *findings) give(values map[string]string) {
	f.given = values
	for _, layer := range f.layers() {
		for _, v := range layer.Variables {
			if value, found := values[v.Name]; found {
				v.Set(value)
			}
		}
	}
}

// findAddresses lists the addresses, and settles the fate of those that need no server to be asked.
func (f *findings) findAddresses(reads func(variable string) bool, sharedNames []string) {
	isGiven := func(v *address.Variable) bool { _, found := f.given[v.Name]; return found }
	isShared := func(v *address.Variable) bool { return matchesAny(sharedNames, v.Name) }
	sharedPlaces := map[string]bool{}
	for _, a := range address.Find(f.layers(), addressKinds(), reads) {
		u := &use{Address: a}
		if i := slices.IndexFunc(f.files, func(file *variablesFile) bool { return file.layer == a.Layer }); i >= 0 {
			u.file = f.files[i].name
		}
		switch {
		case slices.ContainsFunc(a.Variables(), isGiven):
			u.fate = given
		case deployed.MatchString(path.Base(u.file)):
			u.withhold("that file is for another machine", "")
		case slices.ContainsFunc(a.Variables(), isShared):
			u.fate, sharedPlaces[placeOf(a)] = shared, true
		}
		f.uses = append(f.uses, u)
	}
	for _, u := range f.with(undecided) {
		switch {
		case u.InParts() && sharedPlaces[placeOf(u.Address)]: // A shared URL may be made of these.
			u.fate = shared
		case !u.Local():
			u.withhold("it is on another machine, which may be production", "")
		}
	}
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // A malformed pattern shares nothing.
		return matched
	})
}

// with lists the addresses that have a fate.
func (f *findings) with(wanted fate) []*use {
	return slices.DeleteFunc(slices.Clone(f.uses), func(u *use) bool { return u.fate != wanted })
}

// serverOf is the same for two addresses of one server.
func serverOf(a *address.Address) string {
	host, port := a.Host, a.Port
	if a.Local() {
		host = ""
	}
	if port == "" && a.Kind != nil {
		port = a.Kind.Port
	}
	return host + ":" + port
}

// placeOf is the same for two addresses of one database, or of one server that has no names for those.
func placeOf(a *address.Address) string {
	if holdsSchema(a) {
		return serverOf(a) + "/" + a.Database
	}
	return serverOf(a)
}

// variables returns what is to be set in the environment.
func (f *findings) variables() []string {
	return append(f.environ.Changes(), environOf(f.given)...)
}

// suite returns a suite with its new addresses.
func (f *findings) suite(s config.Suite) config.Suite {
	if edits := f.suiteLine.Edits(); len(edits) > 0 {
		s.Command = string(text.Splice([]byte(s.Command), edits...))
	}
	s.Env = maps.Clone(s.Env)
	for _, change := range f.suiteEnv.Changes() {
		name, value, _ := strings.Cut(change, "=")
		s.Env[name] = value
	}
	return s
}
