package workspace

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// What counts as small among ignored files. The rest are taken to be builds
// and dependencies, which can be made again.
const (
	smallFile   = 1 << 20
	smallFolder = 100 // files
	smallTotal  = 8 << 20
)

// copied is a file that was set aside.
type copied struct {
	Contents []byte // or a symbolic link's target
	Mode     fs.FileMode
	Fixed    bool // put it back if it changes, not only if it goes
}

func readCopy(path string) (copied, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return copied{}, err
	}
	c := copied{Mode: info.Mode()}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		c.Contents = []byte(target)
		return c, err
	} else if !info.Mode().IsRegular() {
		return c, errors.ErrUnsupported
	}
	c.Contents, err = os.ReadFile(path)
	return c, err
}

func (c copied) write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if c.Mode&fs.ModeSymlink != 0 {
		return os.Symlink(string(c.Contents), path)
	}
	if err := os.WriteFile(path, c.Contents, c.Mode.Perm()); err != nil {
		_ = os.Remove(path) // What a full disk let through would pass for the file.
		return err
	}
	return os.Chmod(path, c.Mode.Perm())
}

// filesUnder lists the files at or below path, or nothing if there are more than limit.
func filesUnder(path string, limit int) (files []string) {
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, ".sample") {
			files = append(files, name)
		}
		if len(files) > limit {
			files = nil
			return fs.SkipAll
		}
		return nil
	})
	return files
}

// setAside copies the protected files and the small ignored ones.
func (g *Guard) setAside(ctx context.Context) (err error) {
	if g.Ignored, err = g.w.Ignored(ctx); err != nil {
		return err
	}
	caches := []string{"node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "target", ".venv"}
	total := int64(0)
	for _, entry := range g.Ignored {
		if slices.Contains(caches, filepath.Base(entry)) {
			continue
		}
		for _, path := range filesUnder(g.w.Abs(entry), smallFolder) {
			info, err := os.Lstat(path)
			if err != nil || info.Size() > smallFile || total+info.Size() > smallTotal && !secretName(path) {
				continue
			}
			total += info.Size()
			g.copy(path, secretName(path))
		}
	}
	for _, path := range g.protectedFiles() {
		g.copy(path, true)
	}
	return nil
}

func (g *Guard) copy(path string, fixed bool) {
	if c, err := readCopy(path); err == nil {
		c.Fixed = fixed
		g.Copies[path] = c
	}
}

func (g *Guard) protectedFiles() (files []string) {
	for _, path := range g.Protected {
		files = append(files, filesUnder(path, 100*smallFolder)...)
	}
	return files
}

// putBack undoes what was done to the files set aside, and lists them.
func (g *Guard) putBack() (restored []string, err error) {
	for _, path := range g.protectedFiles() {
		if _, known := g.Copies[path]; !known && !g.Later(path) {
			restored, err = append(restored, path), errors.Join(err, g.displace(path))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(g.Copies)) {
		want := g.Copies[path]
		if _, missing := os.Lstat(path); missing == nil {
			if !want.Fixed || g.Later(path) {
				continue
			}
			if got, _ := readCopy(path); got.Mode == want.Mode && bytes.Equal(got.Contents, want.Contents) {
				continue
			}
			err = errors.Join(err, g.displace(path))
		}
		restored, err = append(restored, path), errors.Join(err, want.write(path))
	}
	return restored, err
}

// DisplacedDir holds the versions of protected files that a guard replaced,
// since a person may have been the one who edited them.
func (w *Workspace) DisplacedDir() string { return filepath.Join(w.StateDir(), "displaced") }

func (g *Guard) displace(path string) error {
	if c, err := readCopy(path); err == nil {
		name := time.Now().Format("20060102-150405.000000-") + filepath.Base(path)
		if err := c.write(filepath.Join(g.w.DisplacedDir(), name)); err != nil {
			return err
		}
	}
	return os.RemoveAll(path)
}

// ForgetDisplaced deletes the displaced files that are older than a time.
func (w *Workspace) ForgetDisplaced(before time.Time) (err error) {
	entries, _ := os.ReadDir(w.DisplacedDir())
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil && info.ModTime().Before(before) {
			err = errors.Join(err, os.Remove(filepath.Join(w.DisplacedDir(), entry.Name())))
		}
	}
	return err
}
