package checkout

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pear/internal/process"
	"pear/internal/workspace"
)

// This file is about what a project uses outside its work tree. Each such thing is
// named by its absolute path as the user has it, and is copied to its counterpart.

var (
	manifests  = []string{"go.mod", "go.work", "Cargo.toml", "package.json", "tsconfig.json", "pyproject.toml", "pom.xml"}
	upwardPath = regexp.MustCompile(`(\.\./)+[\w@-][\w@.-]*`)
)

// findNeighbours lists the folders that manifests name by "../", and the packages and notes for agents further up.
func (c *Checkout) findNeighbours(files []workspace.File) (neighbours []string) {
	var add func(name string)
	read := func(manifest, standsIn string) {
		contents, _ := os.ReadFile(manifest) // A neighbour need not have it.
		for _, match := range upwardPath.FindAll(contents, -1) {
			add(filepath.Join(standsIn, string(match)))
		}
	}
	add = func(name string) {
		if workspace.Within(c.ws.Root, name) || workspace.Within(name, c.ws.Root) || slices.Contains(neighbours, name) || !exists(name) {
			return
		}
		neighbours = append(neighbours, name)
		for _, manifest := range manifests {
			read(filepath.Join(name, manifest), name)
		}
	}
	for dir := c.ws.Root; dir != "/"; dir = filepath.Dir(dir) {
		add(filepath.Join(dir, "../node_modules"))
		add(filepath.Join(dir, "../CLAUDE.md"))
	}
	for _, file := range files {
		if slices.Contains(manifests, path.Base(file.Path)) {
			read(filepath.Join(c.Dir, file.Path), c.ws.Abs(path.Dir(file.Path)))
		}
	}
	return outermost(neighbours)
}

// outermost leaves out the paths that lie within others of a list.
func outermost(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return other != name && workspace.Within(other, name) })
	})
}

// findEnvironments lists the active virtual or conda environment, unless it is in the source's folder.
func (c *Checkout) findEnvironments(files []workspace.File) (environments []string) {
	if !hasPython(files) {
		return nil
	}
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		dir := filepath.Clean(process.Getenv(c.source.Env, variable))
		if !filepath.IsAbs(dir) || !workspace.IsPackages(dir) {
			continue
		}
		if workspace.Within(c.source.Dir, dir) || workspace.Within(dir, c.ws.Root) {
			return nil
		}
		return []string{strings.TrimPrefix(dir, c.source.top)}
	}
	return nil
}

// outsideCopier returns a copier to the checkout's counterparts, from the folder that stands for "/".
func (c *Checkout) outsideCopier(top string) *copier {
	outside := c.copier(nil)
	outside.from, outside.to, outside.tooLarge = filepath.Join("/", top), c.counterpart("/"), nil
	return outside
}

// copyNeighbours always takes the user's own, since no change to one could land.
func (c *Checkout) copyNeighbours(sealed time.Time) error {
	var names []string
	for _, neighbour := range c.neighbours {
		names = append(names, neighbour[1:])
	}
	outside := c.outsideCopier("")
	outside.prune, outside.sealed, outside.tooLarge = true, sealed, pastLimit("/", names, c.source.Limit)
	outside.moves = c.movesFrom("")
	c.largeNeighbours = nil
	for _, name := range outside.tooLarge {
		c.largeNeighbours = append(c.largeNeighbours, "/"+name)
	}
	return outside.bring(names, time.Time{})
}

// packagesOutside lists the folders outside the project into which a checkout's programs install, from the top.
func (c *Checkout) packagesOutside() []string {
	names := []string{pythonLayer[1:]}
	for _, environment := range c.environments {
		names = append(names, environment[1:])
	}
	return names
}

// movesFrom says where the checkout has what lies under top, which stands for "/".
func (c *Checkout) movesFrom(top string) (moves []move) {
	for _, name := range slices.Concat([]string{c.ws.Root}, c.environments, c.neighbours) {
		moves = append(moves, move{top + name, c.counterpart(name)})
	}
	if top != "" {
		moves = append(moves, move{top + pythonLayer, c.counterpart(pythonLayer)})
	}
	return moves
}
