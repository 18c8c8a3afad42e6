package checkout

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/workspace"
)

// Leavings is what a run's agents have done to ignored files. Tests get none of it, except as a loan.
type Leavings struct {
	Dir      string   // the agents' checkout
	Packages []string // the packages that the user lacks, each by its path from Dir
	Made     []string // the other files and folders that the user lacks, caches aside
	Altered  []string // the user's files and folders in which a file is newer
	Code     []string // those of Made and Altered in which such a file is code

	top string
}

// Leavings compares the checkout's ignored files with the user's.
func (p *Private) Leavings(isCode func(name string) bool) *Leavings {
	own := p.AsSource()
	l := &Leavings{Dir: p.Dir, Packages: p.extraPackages(own), top: own.top}
	for _, name := range own.Ignored {
		if !exists(p.Dir, name) || disposable(p.Dir, path.Clean(name)) || p.isPackages(name) {
			continue
		}
		newer, code := p.newerFiles(name, isCode)
		switch {
		case strings.HasSuffix(name, "/") && !newer: // A new folder may be empty.
		case !exists(p.ws.Root, name):
			l.Made = append(l.Made, name)
		case newer:
			l.Altered = append(l.Altered, name)
		}
		if code {
			l.Code = append(l.Code, name)
		}
	}
	return l
}

// isPackages also knows the files that Yarn writes in place of a node_modules.
func (p *Private) isPackages(name string) bool {
	yarns := strings.HasPrefix(path.Base(name), ".pnp.") || strings.Contains("/"+name, "/.yarn/")
	return yarns || workspace.IsPackages(filepath.Join(p.Dir, name))
}

func (p *Private) extraPackages(own Source) []string {
	own.Ignored = slices.Clone(own.Ignored)
	for _, environment := range p.environments {
		name, _ := filepath.Rel(p.ws.Root, environment) // Both are absolute.
		own.Ignored = append(own.Ignored, name)
	}
	var installed []string
	for _, name := range own.Installed() {
		if strings.HasPrefix(path.Base(name), "@") {
			installed = append(installed, children(p.Dir, name)...)
		} else {
			installed = append(installed, name)
		}
	}
	return slices.DeleteFunc(installed, func(name string) bool {
		return strings.HasPrefix(path.Base(name), ".") || exists(p.ws.Root, name)
	})
}

// newerFiles reports whether any file at or under a path is newer than the user's, and whether any such file is code.
func (p *Private) newerFiles(name string, isCode func(string) bool) (newer, code bool) {
	_ = filepath.WalkDir(filepath.Join(p.Dir, name), func(file string, entry fs.DirEntry, err error) error { // What cannot be read is not newer.
		rel := strings.TrimPrefix(file, p.Dir+"/")
		switch {
		case code:
			return fs.SkipAll
		case err != nil:
			return nil
		case entry.IsDir() && (workspace.IsPackages(file) || disposable(p.Dir, rel)):
			return fs.SkipDir
		}
		own, err := entry.Info()
		if err != nil || !own.Mode().IsRegular() {
			return nil
		}
		if original, absent := os.Stat(p.ws.Abs(rel)); absent != nil || own.ModTime().After(original.ModTime()) {
			newer, code = true, isCode(rel)
		}
		return nil
	})
	return newer, code
}

// PackageNames returns the names by which code imports Packages.
func (l *Leavings) PackageNames() (names []string) {
	for _, name := range l.Packages {
		base := strings.TrimSuffix(path.Base(name), ".py")
		if scope := path.Base(path.Dir(name)); strings.HasPrefix(scope, "@") {
			base = scope + "/" + base
		}
		if path.Ext(base) != ".dist-info" && !slices.Contains(names, base) {
			names = append(names, base)
		}
	}
	return names
}

// Lend returns loans of some of the agents' files and folders.
func (l *Leavings) Lend(names ...string) (loans []Loan) {
	for _, name := range names {
		loans = append(loans, Loan{Name: path.Clean(name), top: l.top, written: l.top})
	}
	return loans
}

// WithAgentsPython returns the source, with what the agents have installed in a Python outside the project.
func (s Source) WithAgentsPython() Source {
	s.pythonTop = s.Agents.top
	return s
}

// SetUpFiles lists the ignored files and folders that worktree.setup made in the checkout.
func (p *Private) SetUpFiles() []string {
	names, _ := os.ReadFile(p.file(setUpFile)) // Without it, the command has not run here.
	return strings.FieldsFunc(string(names), func(r rune) bool { return r == 0 })
}
