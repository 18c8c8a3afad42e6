// Typecheck type-checks the module and its tests as another system would build them.
//
//	go run ./tools/typecheck darwin/arm64 darwin/amd64
//
// Go vet would need that system's C compiler, and minutes to compile every dependency anew.
// This reads only the declarations of dependencies, and takes on trust what comes from C.
package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./tools/typecheck OS/ARCH...")
		os.Exit(2)
	}
	for _, system := range os.Args[1:] {
		if err := check(".", system); err != nil {
			fmt.Fprintf(os.Stderr, "%v\nThe code does not compile for %s.\n", err, system)
			os.Exit(1)
		}
	}
}

// check returns the errors in the packages of the module in dir.
func check(dir, system string) error {
	goos, arch, _ := strings.Cut(system, "/")
	roots, err := packages.Load(&packages.Config{
		Mode:  packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Dir:   dir,
		Env:   append(os.Environ(), "GOOS="+goos, "GOARCH="+arch, "CGO_ENABLED=1"),
		Tests: true,
	}, "./...")
	if err != nil {
		return err
	}
	if len(roots) == 0 {
		return errors.New("there are no packages")
	}
	c := checker{files: token.NewFileSet(), sizes: types.SizesFor("gc", arch), checked: map[string]*types.Package{}, reported: map[string]bool{}}
	for p := range packages.Postorder(roots) {
		if !strings.HasSuffix(p.ID, ".test") { // Go writes those itself.
			c.check(p)
		}
	}
	return errors.Join(c.problems...)
}

type checker struct {
	files    *token.FileSet
	sizes    types.Sizes
	checked  map[string]*types.Package // by ID
	reported map[string]bool           // A package is checked again with its tests.
	problems []error
}

func (c *checker) check(p *packages.Package) {
	if p.ID == "unsafe" {
		c.checked[p.ID] = types.Unsafe
		return
	}
	for _, err := range p.Errors {
		c.report(err)
	}
	ours := p.Module != nil && p.Module.Main
	config := types.Config{
		Importer:         imports{p, c.checked},
		Sizes:            c.sizes,
		FakeImportC:      true,
		IgnoreFuncBodies: !ours,
		Error: func(err error) {
			if ours { // Without cgo, some in dependencies are false.
				c.report(err)
			}
		},
	}
	c.checked[p.ID], _ = config.Check(p.PkgPath, c.files, c.parse(p), nil) // Error has had them all.
}

func (c *checker) parse(p *packages.Package) (files []*ast.File) {
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(c.files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			c.report(err)
			continue
		}
		files = append(files, file)
	}
	return files
}

func (c *checker) report(err error) {
	if !c.reported[err.Error()] {
		c.reported[err.Error()] = true
		c.problems = append(c.problems, err)
	}
}

// imports gives a package the dependencies that have been checked.
type imports struct {
	of      *packages.Package
	checked map[string]*types.Package
}

func (i imports) Import(path string) (*types.Package, error) {
	if p := i.of.Imports[path]; p != nil && i.checked[p.ID] != nil {
		return i.checked[p.ID], nil
	}
	return nil, fmt.Errorf("%s was not loaded", path)
}
