package toolloop

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/agent"
	"pear/internal/text"
)

// tree is what the file tools may reach. They run inside Pear, so they keep the
// sandbox's rules themselves.
type tree struct {
	req            agent.Request
	root           *os.Root
	hidden, locked []string // absolute, with links resolved
}

func openTree(req agent.Request) (tree, error) {
	top, err := filepath.EvalSymlinks(req.Dir)
	if err != nil {
		return tree{}, err
	}
	t := tree{req: req}
	if req.Sandbox != nil {
		t.hidden, t.locked = resolveAll(req.Sandbox.Hidden), resolveAll(req.Sandbox.ReadOnly)
	}
	t.root, err = os.OpenRoot(top)
	return t, err
}

// locate returns the real path, from the top, of a path that the model gave.
func (t tree) locate(path string) (string, error) {
	absolute := filepath.Clean(path)
	if !filepath.IsAbs(path) {
		absolute = filepath.Join(t.root.Name(), path)
	}
	absolute, err := resolve(absolute)
	if err != nil {
		return "", err
	}
	name, err := filepath.Rel(t.root.Name(), absolute)
	switch {
	case err != nil || !filepath.IsLocal(name):
		return "", fmt.Errorf("%s is outside the project; give a path relative to its top", path)
	case t.offLimits(name):
		return "", fmt.Errorf("%s is off limits", path)
	}
	return name, nil
}

func (t tree) offLimits(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") || t.among(t.hidden, name)
}

func (t tree) among(paths []string, name string) bool {
	absolute := filepath.Join(t.root.Name(), name)
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(absolute+"/", path+"/") })
}

// resolve follows the links in a path whose end need not exist yet.
func resolve(path string) (string, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return filepath.EvalSymlinks(path)
	}
	parent, err := resolve(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

func resolveAll(paths []string) (resolved []string) {
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			resolved = append(resolved, target)
		}
	}
	return resolved
}

func (t tree) load(path string) (string, error) {
	name, err := t.locate(path)
	if err != nil {
		return "", err
	}
	if info, err := t.root.Stat(name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() || info.Size() > text.MaxFile {
		return "", fmt.Errorf("%s is a folder, or too large to read", path)
	}
	data, err := t.root.ReadFile(name)
	return string(data), err
}

func (t tree) save(path, content string) error {
	name, err := t.locate(path)
	if err != nil {
		return err
	}
	if t.among(t.locked, name) {
		return fmt.Errorf("%s is locked", path)
	}
	if info, err := t.root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file", path)
	}
	if err := t.root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return t.root.WriteFile(name, []byte(content), 0o666)
}
