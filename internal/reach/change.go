package reach

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file says what each kind of changed file can affect. When in doubt, that is everything.

// Change is the way from a record's tree to another.
type Change struct {
	Suite  config.Suite
	Others []config.Suite // the tree's other suites
	Files  []workspace.Change
	// Next has the other tree's outlines.
	Next map[string]*File
	// Before and After read a file of each tree.
	Before, After func(name string) []byte
	// Search lists the suite's code files in which a line matches an extended regular expression.
	Search func(pattern string) []string
	// Importers adds to some files those that import them, directly or not.
	Importers func(files []string) []string
}

// anyGoFile stands for a package that may have no file left to name it by.
const anyGoFile = testrun.AnyGoFile

// Select returns the tests that a change can affect, with those that have to run in any case.
func (r *Record) Select(c Change) *Selection {
	s := &selector{Change: c, Selection: &Selection{record: r, places: map[string]bool{}, files: map[string]bool{}}, homes: r.testHomes()}
	s.addUnsettled()
	for _, file := range c.Files {
		if !s.All() {
			s.follow(file)
		}
	}
	for _, step := range []func(){s.followImports, s.followMentions, s.followNames, s.followReplaced, s.loadEach} {
		if !s.All() {
			step()
		}
	}
	if len(c.Files) > 0 {
		s.addUnseen()
	}
	return s.Selection
}

// selector gathers what to search for, so that each search is made once.
type selector struct {
	Change
	*Selection
	homes map[string]bool

	imported []string // files whose importers are affected
	mentions []string // patterns for code that may read a changed file as text
	names    []string // of new definitions
	finders  []string // patterns for code that may find a new file by itself
	edited   []string // files with changed functions
	replaced []replacement
}

func (s *selector) follow(file workspace.Change) {
	name := file.Path
	ours := syntax.LanguageOf(name) != "" && testrun.MayRun(s.Suite, name)
	if s.homes[name] { // It may be a source file with examples.
		s.addFile(name)
	}
	switch {
	case file.Old.Exists() && !file.Old.Regular(), file.New.Exists() && !file.New.Regular():
		s.everything(name + " is a link or a submodule")
	case s.liesAside(name):
		s.mentions = append(s.mentions, quotedFolder(name))
	case ours && TakesProbes(name):
		s.followCode(file)
	case project.IsMigration(name):
		s.everything(name + " is a migration")
	case ours && project.HoldsTests(name): // Other files may build on it.
		s.imported = append(s.imported, name)
	case path.Base(path.Dir(name)) == "__snapshots__" && s.homes[testOfSnapshot(name)]:
		s.addFile(testOfSnapshot(name))
	case s.belongsToAnother(name):
		s.mentions = append(s.mentions, quotedFolder(name), quoted(path.Base(name)))
	case project.IsProse(name):
		s.mentions = append(s.mentions, quoted(path.Base(name)), ofItsKind(name))
	case testrun.Language(s.Suite) == syntax.Go && s.homes[packageOfData(name)]:
		s.addFile(path.Join(packageOfData(name), anyGoFile))
		s.mentions = append(s.mentions, `\.\..*testdata|[a-z]/testdata`)
	default:
		s.everything("any test may depend on " + name)
	}
}

// ofItsKind matches code that may pick files by the ending of a name, or embeds one such.
func ofItsKind(name string) string {
	ending := regexp.QuoteMeta(cmp.Or(path.Ext(name), path.Base(name)))
	return `[*` + quotes + `]` + ending + `[` + quotes + `]|go:embed.*` + ending
}

func testOfSnapshot(name string) string {
	return path.Join(path.Dir(path.Dir(name)), strings.TrimSuffix(path.Base(name), ".snap"))
}

// packageOfData returns the folder around a file's testdata folder, or "" if there is none.
func packageOfData(name string) string {
	if dir, _, found := strings.Cut("./"+name, "/testdata/"); found {
		return path.Clean(dir)
	}
	return ""
}

const quotes = `"'` + "`"

// quoted matches a string that ends in a file's name.
func quoted(name string) string {
	return `[/` + quotes + `]` + regexp.QuoteMeta(name) + `[` + quotes + `]`
}

// quotedFolder matches a string that leads into a file's outermost folder.
func quotedFolder(name string) string {
	folder, _, _ := strings.Cut(name, "/")
	return `[` + quotes + `](\.\.?/)*` + regexp.QuoteMeta(folder) + `[/` + quotes + `]`
}

var aside = regexp.MustCompile(`^(docs?|examples?|bench(marks?)?|website)/`)

// liesAside reports a file among the project's documents, examples or benchmarks, if no test lies there or loads any of them.
func (s *selector) liesAside(name string) bool {
	folder := aside.FindString(name)
	if folder == "" || isGo(name) || project.HoldsTests(name) || testrun.Within(folder[:len(folder)-1], s.Suite.Dir) {
		return false
	}
	for home := range s.homes {
		if strings.HasPrefix(home+"/", folder) {
			return false
		}
	}
	return !s.loadsAny(func(other string) bool { return strings.HasPrefix(other, folder) })
}

func (s *selector) loadsAny(among func(name string) bool) bool {
	for name, file := range s.record.Files {
		if len(file.Loaded) > 0 && among(name) {
			return true
		}
	}
	return false
}

// belongsToAnother reports a file in the folder of a suite that lies apart from this one, and is in another language.
func (s *selector) belongsToAnother(name string) bool {
	return !testrun.Within(s.Suite.Dir, name) && slices.ContainsFunc(s.Others, func(other config.Suite) bool {
		apart := !testrun.Within(other.Dir, s.Suite.Dir) && testrun.Language(other) != testrun.Language(s.Suite)
		return apart && testrun.Within(other.Dir, name)
	})
}

func (s *selector) followImports() {
	if len(s.imported) == 0 {
		return
	}
	for _, name := range s.Importers(s.imported) {
		switch {
		case isGo(name): // It must still compile.
			s.addFile(path.Join(path.Dir(name), anyGoFile))
		case slices.Contains(s.imported, name) && TakesProbes(name):
		default:
			s.touch(name)
		}
	}
}

func (s *selector) followMentions() {
	if len(s.mentions) == 0 {
		return
	}
	slices.Sort(s.mentions)
	for _, name := range s.Search(strings.Join(slices.Compact(s.mentions), "|")) {
		if !project.IsSetting(name) { // A manifest names its README.
			s.touch(name)
		}
	}
}

// touch selects all that a file can affect in whatever way.
func (s *selector) touch(name string) {
	switch file := s.record.Files[name]; {
	case file != nil:
		s.add(file.Loaded, name)
	case project.HoldsTests(name), s.homes[homeOf(name)]:
		s.addFile(name)
	case project.IsSetting(name), project.LoadsByItself(name):
		s.everything("any test may depend on " + name)
	}
}
