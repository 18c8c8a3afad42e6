// Package packages gives each tree the packages that its own manifests and lock files name.
// Where the user's are those, it uses them. Otherwise it installs, and keeps the install by its hash.
package packages

import (
	"context"
	"regexp"
	"strings"

	"pear/internal/config"
	"pear/internal/syntax"
)

// manager is all that Pear knows of one package manager.
type manager struct {
	name  string   // of its program
	locks []string // the names that its lock file may have
	// marker is the file that it leaves among the packages.
	marker string
	// pins reads a lock file.
	pins func(lock string) versions
	// install returns the commands that install a root: from its lock file as that is, or else from its manifests.
	install func(in *install, frozen bool) []command
	// stale matches what it prints when the lock file does not fit the manifests.
	stale *regexp.Regexp
	// relock is the command that brings the lock file up to date.
	relock string
}

// ecosystem is what the managers of one language share.
type ecosystem struct {
	language syntax.Language
	// find lists the folders of a tree that may have to be installed. Tests need those of suites for certain.
	find func(v view, suites []config.Suite, installed []string) (dirs, ofSuites []string)
	// load reads a root. A folder with no manifest gives one that declares nothing.
	load func(v view, dir string, users inventory) root
	// locate finds the packages for a root in a copy of the project, and list reads them.
	locate func(ctx context.Context, top string, environ []string, dir string) inventory
	list   func(have inventory, r root) map[string]installed
	// places lists what an install makes, from the project's top.
	places func(r root, users inventory) []string
	// importOf returns an extended regular expression for an import of a module.
	importOf func(module string) string
	// folder is part of the path of every installed package.
	folder string
}

func ecosystems() []ecosystem { return []ecosystem{node(), python()} }

// command is one step of an install.
type command struct {
	args []string
	// optional says that the packages are of use even if it fails.
	optional bool
}

func words(line string) command { return command{args: strings.Fields(line)} }

func (c command) ifPossible() command {
	c.optional = true
	return c
}

// versions lists the versions that each package may have.
type versions map[string][]string

func (v versions) add(name, version string) { v[name] = append(v[name], version) }

// pinsBy returns a reader for a lock file in which a pattern's two groups are a name and a version.
func pinsBy(pattern string, canonical func(string) string) func(string) versions {
	return func(lock string) versions {
		pins := versions{}
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(lock, -1) {
			pins.add(canonical(match[1]), match[2])
		}
		return pins
	}
}
