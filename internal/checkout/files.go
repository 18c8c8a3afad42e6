package checkout

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// isPackageCache reports whether a path is a cache that tools keep among the packages.
func isPackageCache(name string) bool {
	caches := []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}
	return slices.Contains(caches, path.Base(name)) && path.Base(path.Dir(name)) == "node_modules"
}

// disposable reports whether an ignored path under root is a cache, a tool's
// output or another checkout: nothing that tests need, and often something stale.
func disposable(root, name string) bool {
	switch path.Base(name) {
	case "__pycache__", ".cache", ".coverage", ".nyc_output", ".tox", ".nox", ".next", ".turbo", ".gradle", ".idea", ".pear", ".DS_Store":
		return true
	case "target":
		return exists(root, name, "../Cargo.toml") || exists(root, name, "../pom.xml")
	}
	if path.Base(path.Dir(name)) == "__pycache__" { // Git may ignore *.pyc, and not their folder.
		return true
	}
	link, _ := os.ReadFile(filepath.Join(root, name, ".git"))
	if bytes.Contains(link, []byte("/worktrees/")) && !bytes.Contains(link, []byte("/modules/")) {
		return true
	}
	tagged := func(dir string) bool { return exists(root, dir, "CACHEDIR.TAG") && !exists(root, dir, "pyvenv.cfg") }
	return tagged(name) || tagged(path.Dir(name)) || path.Dir(name) == ".pear/runs"
}

func exists(elements ...string) bool {
	_, err := os.Lstat(filepath.Join(elements...))
	return err == nil
}

func isLink(info fs.FileInfo) bool { return info != nil && info.Mode()&fs.ModeSymlink != 0 }

func children(root, dir string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(root, dir))
	for _, entry := range entries {
		names = append(names, path.Join(dir, entry.Name()))
	}
	return names
}

// entries describes what a folder holds, as far as that can be read.
func entries(root, dir string) []fs.FileInfo {
	folder, err := os.Open(filepath.Join(root, dir))
	if err != nil {
		return nil
	}
	defer folder.Close()
	infos, _ := folder.Readdir(-1)
	return infos
}

// changeTime is changedAt by name, and zero if there is no such file.
func changeTime(name string) time.Time {
	info, err := os.Lstat(name)
	if err != nil {
		return time.Time{}
	}
	return changedAt(info)
}

// removeAll is os.RemoveAll for folders that a test may have made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // The removal reports what still resists.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
