package inspect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"pear/internal/syntax"
	"pear/internal/text"
)

// target is a file that assertions are about. It is read and parsed at most once.
type target struct {
	name    string
	info    fs.FileInfo
	err     error // a failure if it is missing
	text    func() (string, error)
	outline func() (*syntax.Outline, error)
}

func newTarget(dir, name string) *target {
	t := &target{name: strings.ReplaceAll(name, `\`, "/")}
	path, err := locate(dir, t.name)
	if err == nil {
		t.info, err = os.Stat(path)
	}
	if t.err = err; errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		_, t.err = fail("%s does not exist", name)
	}
	t.text = sync.OnceValues(func() (string, error) {
		if !t.info.Mode().IsRegular() {
			return fail("%s is not a file", name)
		}
		return text.ReadFile(path)
	})
	t.outline = sync.OnceValues(func() (*syntax.Outline, error) {
		source, err := t.text()
		outline := syntax.OutlineOf(t.name, []byte(source))
		if err == nil && outline == nil {
			err = fmt.Errorf("%s is not TypeScript, JavaScript, Go, Python or Rust; use pattern_match", name)
		}
		return outline, err
	})
	return t
}

// locate resolves a path from the project's root, and refuses one that leaves
// the project, through a symbolic link or otherwise.
func locate(dir, name string) (string, error) {
	if err := required("target", name); err != nil {
		return "", err
	}
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	outside := fmt.Errorf("%s is outside the project", name)
	if err != nil {
		return "", err
	} else if !filepath.IsLocal(name) {
		return "", outside
	}
	path := root
	for part := range strings.SplitSeq(filepath.Clean(name), "/") {
		if path, err = filepath.EvalSymlinks(filepath.Join(path, part)); err != nil {
			return "", err
		}
		if inside, err := filepath.Rel(root, path); err != nil || !filepath.IsLocal(inside) {
			return "", outside
		}
	}
	return path, nil
}
