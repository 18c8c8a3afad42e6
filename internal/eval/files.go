package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"pear/internal/fault"
	"pear/internal/text"
)

// file is a file's contents, and whether it may be run.
type file struct {
	data       string
	executable bool
}

// files is a tree, by slash-separated path.
type files map[string]file

// maxBytes bounds one folder of an eval, which is held in memory.
const maxBytes = 64 << 20

// readFiles reads the tree under dir, which need not exist.
func readFiles(fsys fs.FS, dir string) (files, error) {
	all, size := files{}, int64(0)
	if !exists(fsys, dir) {
		return all, nil
	}
	tree, err := fs.Sub(fsys, dir)
	if err != nil {
		return nil, err
	}
	return all, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && isByproduct(entry.Name()) {
			return fs.SkipDir
		}
		info, err := fs.Stat(tree, name)
		if err != nil || !info.Mode().IsRegular() || entry.Name() == ".git" {
			return err
		}
		if size += info.Size(); size > maxBytes {
			return fault.New(fault.Input, "%s brings its folder past the limit of %d MiB", path.Join(dir, name), maxBytes>>20).
				Hint("Have the eval's setup command fetch or make what is large.")
		}
		data, err := fs.ReadFile(tree, name)
		all[name] = file{string(data), info.Mode()&0o100 != 0}
		return err
	})
}

// byproducts are the folders that tools make, and no eval or solution includes.
func byproducts() []string {
	return []string{"node_modules", "target", "__pycache__", ".pytest_cache", ".venv"}
}

func isByproduct(name string) bool { return name == ".git" || slices.Contains(byproducts(), name) }

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}

// with returns the tree with another laid over it.
func (f files) with(overlay files) files {
	merged := files{}
	maps.Copy(merged, f)
	maps.Copy(merged, overlay)
	return merged
}

func (f files) has(name string) bool {
	_, ok := f[name]
	return ok
}

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

func (f files) write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, file := range f {
		mode := fs.FileMode(0o644)
		if file.executable {
			mode = 0o755
		}
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(name, []byte(file.data), mode); err != nil {
			return err
		}
	}
	return nil
}

// text returns the text of one file, which is empty if there is none.
func (f files) text(name string) string { return text.Decode([]byte(f[name].data)) }

// readText reads a file that need not exist.
func readText(folder fs.FS, name string) (string, error) {
	if info, err := fs.Stat(folder, name); err == nil && (info.Size() > maxBytes || !info.Mode().IsRegular()) {
		return "", fmt.Errorf("%s is not a file of at most %d MiB", name, maxBytes>>20)
	}
	contents, err := text.ReadIn(folder, name)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return strings.TrimSpace(text.Newlines(contents)), err
}
