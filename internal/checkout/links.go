package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"pear/internal/workspace"
)

// link makes a path lead to the original, in place of a copy.
func (c *copier) link(name string) error {
	c.linked = append(c.linked, name)
	if path.Base(name) != "node_modules" {
		return c.symlink(filepath.Join(c.from, name), name)
	} else if c.dryRun {
		return nil
	}
	return c.linkEachPackage(name)
}

// linkEachPackage rebuilds a node_modules folder from links. Installed packages
// lead back to the originals; a workspace's own lead into the checkout, or tests
// would pass on code other than that being judged.
func (c *copier) linkEachPackage(dir string) error {
	if err := os.MkdirAll(filepath.Join(c.to, dir), 0o755); err != nil {
		return err
	}
	for _, name := range children(c.from, dir) {
		var err error
		switch info, gone := os.Lstat(filepath.Join(c.from, name)); {
		case gone != nil || isPackageCache(name):
		case info.Mode()&fs.ModeSymlink != 0:
			err = c.symlink(c.target(name), name)
		case info.IsDir() && (info.Name() == ".bin" || strings.HasPrefix(info.Name(), "@")):
			err = c.linkEachPackage(name)
		default:
			err = c.symlink(filepath.Join(c.from, name), name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// target returns where the copy of a link leads. One that leads into the original leads into the checkout.
func (c *copier) target(name string) string {
	written, _ := os.Readlink(filepath.Join(c.from, name))
	if filepath.IsAbs(written) {
		return movePath(written, c.moves)
	}
	dir, _ := filepath.EvalSymlinks(filepath.Join(c.from, path.Dir(name)))
	if target := movePath(filepath.Join(dir, written), c.moves); target != filepath.Join(c.to, path.Dir(name), written) {
		return target
	}
	return written
}

func (c *copier) symlink(target, name string) error {
	present, err := os.Readlink(filepath.Join(c.to, name))
	if present == target {
		return nil
	}
	if proceed, err := c.clear(name, !errors.Is(err, fs.ErrNotExist)); !proceed {
		return err
	}
	return os.Symlink(target, filepath.Join(c.to, name))
}

// linkNeighbours links what the project uses outside its work tree: folders
// that a manifest names by "../", and packages and notes for agents further up.
func (c *Checkout) linkNeighbours(files []workspace.File) error {
	var neighbours []string
	for dir := c.ws.Root; dir != "/"; dir = filepath.Dir(dir) {
		neighbours = append(neighbours, filepath.Join(dir, "../node_modules"), filepath.Join(dir, "../CLAUDE.md"))
	}
	upward := regexp.MustCompile(`(\.\./)+[\w@-][\w@.-]*`)
	for _, file := range files {
		switch path.Base(file.Path) {
		case "go.mod", "go.work", "Cargo.toml", "package.json", "tsconfig.json", "pyproject.toml", "pom.xml":
			manifest, _ := os.ReadFile(filepath.Join(c.Dir, file.Path))
			for _, match := range upward.FindAll(manifest, -1) {
				neighbours = append(neighbours, filepath.Join(c.ws.Root, path.Dir(file.Path), string(match)))
			}
		}
	}
	for _, neighbour := range neighbours {
		if _, inside := c.ws.Rel(neighbour); inside || !exists(neighbour) {
			continue
		}
		if err := os.Symlink(neighbour, c.counterpart(neighbour)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
