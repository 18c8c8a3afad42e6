package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/workspace"
)

// What git does not hold is copied, so that a test's writes stay in the
// checkout. Past these limits, for one fill, it is linked instead.
const (
	copyFiles = 2000
	copyBytes = 32 << 20
)

// furnisher brings into a checkout what tests need and git does not hold.
type furnisher struct {
	from, to     string
	tree         []workspace.File
	admit        func(string) bool
	files, bytes int64 // copied so far
}

func (c *Checkout) furnish(contents Contents) error {
	f := &furnisher{from: c.ws.Root, to: c.Dir, tree: contents.Files, admit: func(string) bool { return true }}
	for _, file := range contents.Files {
		if file.Submodule() {
			if err := errors.Join(removeAll(filepath.Join(c.Dir, file.Path)), f.bring(file.Path)); err != nil {
				return err
			}
		}
	}
	f.admit = contents.Admit
	for _, name := range contents.Ignored {
		if name = strings.TrimSuffix(name, "/"); !f.disposable(name) && f.reachable(path.Dir(name)) {
			if err := f.bring(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// reachable reports whether a folder can be made in the checkout without
// passing through a link or a file.
func (f *furnisher) reachable(dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(f.to, dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	return true
}

func (f *furnisher) has(name ...string) bool {
	_, err := os.Lstat(filepath.Join(f.from, filepath.Join(name...)))
	return err == nil
}

// tracks reports whether the tree has files of its own in a folder.
func (f *furnisher) tracks(dir string) bool {
	i, _ := workspace.Find(f.tree, dir+"/")
	return i < len(f.tree) && strings.HasPrefix(f.tree[i].Path, dir+"/")
}

// disposable reports whether an ignored path is a cache, a tool's output or
// another checkout: nothing that tests need, and often something stale.
func (f *furnisher) disposable(name string) bool {
	switch path.Base(name) {
	case "__pycache__", ".cache", ".coverage", ".nyc_output", ".tox", ".nox", ".next", ".turbo", ".gradle", ".idea", ".claude", ".pear", ".DS_Store":
		return true
	case "target":
		return f.has(name, "../Cargo.toml") || f.has(name, "../pom.xml")
	}
	worktree, err := os.Lstat(filepath.Join(f.from, name, ".git"))
	return err == nil && !worktree.IsDir() || f.has(name, "CACHEDIR.TAG") && !f.has(name, "pyvenv.cfg")
}

// bring puts one path in the checkout, unless the tree has its own.
func (f *furnisher) bring(name string) error {
	from, to := filepath.Join(f.from, name), filepath.Join(f.to, name)
	info, err := os.Lstat(from)
	if err != nil {
		return nil // It has gone since it was listed.
	}
	packages := path.Base(name) == "node_modules" // It may be a link to a folder.
	there, err := os.Lstat(to)
	if err == nil && (!there.IsDir() || !info.IsDir() && !packages) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	switch {
	case packages:
		return f.mirror(name)
	case info.IsDir() && f.has(name, "pyvenv.cfg") && !f.tracks(name):
		return errors.Join(removeAll(to), os.Symlink(from, to))
	case there == nil && info.IsDir() && !f.fits(from):
		return os.Symlink(from, to)
	case info.IsDir():
		return f.bringFolder(name)
	case !f.admit(name):
		return nil
	case info.Mode()&fs.ModeSymlink != 0:
		return f.relink(name)
	case !info.Mode().IsRegular() || !f.fits(from):
		return os.Symlink(from, to)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return nil // What Pear may not read, the tests may not either.
	}
	f.files, f.bytes = f.files+1, f.bytes+info.Size()
	return errors.Join(os.WriteFile(to, data, info.Mode().Perm()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (f *furnisher) bringFolder(name string) error {
	if err := os.MkdirAll(filepath.Join(f.to, name), 0o755); err != nil {
		return err
	}
	entries, _ := os.ReadDir(filepath.Join(f.from, name))
	for _, entry := range entries {
		if child := path.Join(name, entry.Name()); entry.Name() != ".git" && !f.disposable(child) {
			if err := f.bring(child); err != nil {
				return err
			}
		}
	}
	return nil
}

// fits reports whether a file or folder can be copied within the limits.
func (f *furnisher) fits(name string) bool {
	files, bytes := f.files, f.bytes
	fits := func() bool { return files <= copyFiles && bytes <= copyBytes }
	_ = filepath.WalkDir(name, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "node_modules" && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil {
			files, bytes = files+1, bytes+info.Size()
		}
		if !fits() {
			return fs.SkipAll
		}
		return nil
	})
	return fits()
}

// mirror rebuilds a node_modules folder from links. Installed packages lead
// back to the user's; a workspace's own lead into the checkout, or tests would
// pass on code other than that being judged.
func (f *furnisher) mirror(name string) error {
	if err := os.MkdirAll(filepath.Join(f.to, name), 0o755); err != nil {
		return err
	}
	entries, _ := os.ReadDir(filepath.Join(f.from, name))
	for _, entry := range entries {
		var err error
		switch child := path.Join(name, entry.Name()); {
		case slices.Contains([]string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}, entry.Name()):
		case entry.Type()&fs.ModeSymlink != 0:
			err = f.relink(child)
		case entry.IsDir() && (entry.Name() == ".bin" || strings.HasPrefix(entry.Name(), "@")):
			err = f.mirror(child)
		default:
			err = os.Symlink(filepath.Join(f.from, child), filepath.Join(f.to, child))
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// relink copies a link. One that leads into the work tree leads into the checkout.
func (f *furnisher) relink(name string) error {
	target, err := os.Readlink(filepath.Join(f.from, name))
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		dir, err := filepath.EvalSymlinks(filepath.Join(f.from, path.Dir(name)))
		if err != nil {
			return err
		}
		target = filepath.Join(dir, target)
	}
	if rel, err := filepath.Rel(f.from, target); err == nil && filepath.IsLocal(rel) {
		target = filepath.Join(f.to, rel)
	}
	return os.Symlink(target, filepath.Join(f.to, name))
}

// linkNeighbours links what the project uses outside its work tree: folders
// that a manifest names by "../", and packages installed further up.
func (c *Checkout) linkNeighbours(files []workspace.File) error {
	var neighbours []string
	for dir := c.ws.Root; dir != "/"; dir = filepath.Dir(dir) {
		neighbours = append(neighbours, filepath.Join(dir, "../node_modules"))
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
	f := &furnisher{from: "/", to: filepath.Join(c.slot, "tree")}
	for _, neighbour := range neighbours {
		if _, inside := c.ws.Rel(neighbour); inside || !f.has(neighbour) {
			continue
		}
		if err := os.Symlink(neighbour, filepath.Join(f.to, neighbour)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
