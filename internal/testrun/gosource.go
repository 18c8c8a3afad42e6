package testrun

import (
	"errors"
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/config"
	"pear/internal/process"
)

// goNarrow lists the names of the tests that are not spared. One pattern serves all
// the packages, so a spared test still runs if another package needs one of its name.
func (s *session) goNarrow() {
	const mostNames = 1000 // More would not fit in one argument.
	if len(s.Spared) == 0 || regexp.MustCompile(`-(test\.)?run\b`).MatchString(s.command()) {
		return
	}
	spared, seen := map[string]bool{}, map[string]bool{}
	for _, id := range s.Spared {
		spared[id] = true
	}
	needed := []string{}
	for _, file := range s.Files {
		dir := path.Dir(file)
		if seen[dir] {
			continue
		}
		seen[dir] = true
		for name, test := range s.goDeclared(dir) {
			if !spared[test.ID] {
				needed = append(needed, name)
			}
		}
	}
	slices.Sort(needed)
	if len(needed) <= mostNames {
		s.goNeeded = slices.Compact(needed)
	}
}

func (s *session) goSpares(name string) bool {
	_, needed := slices.BinarySearch(s.goNeeded, name)
	return s.goNeeded != nil && !needed
}

// goBuilds reports whether a folder has any file for this platform and these tags. A pattern passes over one that has none.
func (s *session) goBuilds(dir string) bool {
	_, err := s.goContext().ImportDir(filepath.Join(s.Root, dir), 0)
	_, none := errors.AsType[*build.NoGoError](err)
	return !none && !strings.Contains("/"+dir, "/_") && !strings.Contains("/"+dir+"/", "/testdata/")
}

// goDeclared lists the tests in a package's source, by name. They give each
// result its place, and tell which tests a failed build or a crash kept back.
func (s *session) goDeclared(dir string) map[string]Test {
	wanted := regexp.MustCompile(strings.Join(s.Names, "|")) // They are identifiers.
	isTest := regexp.MustCompile(`^(Test|Fuzz)($|\P{Ll})`)
	declared := map[string]Test{}
	abs := filepath.Join(s.Root, dir)
	entries, _ := os.ReadDir(abs) // A package outside the checkout declares nothing.
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			continue
		}
		if built, _ := s.goContext().MatchFile(abs, entry.Name()); !built {
			continue
		}
		name, positions := path.Join(dir, entry.Name()), token.NewFileSet()
		// A file with a syntax error still yields the declarations that could be read.
		file, _ := parser.ParseFile(positions, name, s.read(name), parser.ParseComments|parser.SkipObjectResolution)
		examples := map[string]bool{}
		for _, example := range doc.Examples(file) {
			examples["Example"+example.Name] = example.Output != "" || example.EmptyOutput
		}
		for _, decl := range file.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok || f.Recv != nil || f.Name.Name == "TestMain" || !wanted.MatchString(f.Name.Name) || s.goSpares(f.Name.Name) {
				continue
			}
			if isTest.MatchString(f.Name.Name) || examples[f.Name.Name] {
				declared[f.Name.Name] = Test{ID: identify(dir, f.Name.Name), Name: f.Name.Name, File: name, Line: positions.Position(f.Pos()).Line}
			}
		}
	}
	return declared
}

// goContext returns the build constraints that the suite's command satisfies.
func (s *session) goContext() *build.Context {
	context := build.Default
	context.BuildTags = readGoCommand(s.command() + " " + process.Getenv(s.environ(), "GOFLAGS")).tags()
	return &context
}

// detectGo finds each module with tests, and each outermost one, which at least must compile.
func detectGo(p Project) (suites []config.Suite) {
	modules := p.holding("go.mod")
	tested := p.owners(modules, func(file string) bool { return strings.HasSuffix(file, "_test.go") })
	for _, dir := range modules {
		if tested[dir] || !covered(suites, dir) {
			suites = append(suites, config.Suite{Runner: "go", Dir: dir})
		}
	}
	return suites
}
