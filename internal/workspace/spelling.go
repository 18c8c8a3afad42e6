package workspace

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"
)

// A Mac's usual file system takes "Cart.js" and "cart.js" for one file. Git's trees do not, and
// git there sees no rename from one to the other. Where case counts, this file changes nothing.

// Spelled returns an absolute path in the case that its files and folders have on disk.
func Spelled(name string) string {
	dir, base := filepath.Dir(name), filepath.Base(name)
	if dir == name {
		return name
	}
	dir = Spelled(dir)
	if !exists(filepath.Join(dir, otherCase(base))) { // This spares most systems the listing.
		return filepath.Join(dir, base)
	}
	if !exists(filepath.Join(dir, base)) {
		return filepath.Join(dir, base)
	}
	return filepath.Join(dir, newSpeller(dir).spell(base))
}

// DifferByCase reports whether two of some paths are the same but for their case.
func DifferByCase(paths []string) bool {
	seen := map[string]string{}
	for _, name := range paths {
		folded := strings.ToLower(name)
		if other, found := seen[folded]; found && other != name {
			return true
		}
		seen[folded] = name
	}
	return false
}

// Respell gives the folders under root the case that a tree's files have for them.
// A folder keeps its old case through git's rename if it also holds ignored files.
func Respell(root string, files []File) error {
	if !ignoresCase(root) {
		return nil
	}
	disk, clashing := newSpeller(root), clashesIn(files)
	for _, dir := range foldersOf(files) {
		actual := disk.spell(dir)
		if path.Base(actual) == path.Base(dir) || clashing(dir) {
			continue
		}
		// Not os.Rename, which refuses to replace a folder, even with itself.
		if err := syscall.Rename(filepath.Join(root, actual), filepath.Join(root, dir)); err != nil {
			return err
		}
	}
	return nil
}

// WithoutShadowed drops from some paths the tracked files whose place on disk another tracked file or
// folder has taken, as build/ may take that of BUILD. To git such a file looks edited or removed.
func (f Folder) WithoutShadowed(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 || !ignoresCase(f.git.dir) {
		return paths, nil
	}
	tracked, err := f.git.staged(ctx)
	isFile := func(name string) bool {
		_, found := Find(tracked, name)
		return found
	}
	disk, dirs := newSpeller(f.git.dir), foldersOf(tracked)
	return slices.DeleteFunc(paths, func(name string) bool {
		actual := disk.spell(name)
		if actual == name {
			return false
		}
		return slices.Contains(dirs, actual) || slices.ContainsFunc(append(folders(actual), actual), isFile)
	}), err
}

// followCaseRenames renames the index's files whose case has changed on disk. In the work tree,
// where a stray case may be years old, it follows only what the user has told git, as with git mv.
func (f Folder) followCaseRenames(ctx context.Context) error {
	if !ignoresCase(f.git.dir) {
		return nil
	}
	tracked, err := f.git.staged(ctx)
	if err != nil {
		return err
	}
	renames := caseRenames(tracked, newSpeller(f.git.dir))
	if f.usersOwn && len(renames) > 0 {
		users := f.git
		users.index = ""
		told, err := users.staged(ctx)
		if err != nil {
			return err
		}
		maps.DeleteFunc(renames, func(_ File, to string) bool {
			_, found := Find(told, to)
			return !found
		})
	}
	var changes []Change
	for file, to := range renames {
		changes = append(changes, Change{Path: file.Path, Old: file.Entry}, Change{Path: to, New: file.Entry})
	}
	return f.git.stage(ctx, changes)
}

// caseRenames finds the new paths of some tracked files. Where the tree
// itself has a name in two cases, the disk can show only one, and that is no rename.
func caseRenames(tracked []File, disk *speller) map[File]string {
	clashing := clashesIn(tracked)
	renames := map[File]string{}
	for _, file := range tracked {
		if actual := disk.spell(file.Path); actual != file.Path && !clashing(actual) {
			renames[file] = actual
		}
	}
	return renames
}

// clashesIn returns a test of whether a tree has a path, or a folder around it, in more than one case.
func clashesIn(files []File) func(name string) bool {
	spellings := map[string]int{}
	for _, dir := range foldersOf(files) {
		spellings[strings.ToLower(dir)]++
	}
	for _, file := range files {
		spellings[strings.ToLower(file.Path)]++
	}
	return func(name string) bool {
		return slices.ContainsFunc(append(folders(name), name), func(part string) bool { return spellings[strings.ToLower(part)] > 1 })
	}
}

// foldersOf lists the folders that hold some files, the outer ones first.
func foldersOf(files []File) []string {
	dirs := map[string]bool{}
	for _, file := range files {
		for _, dir := range folders(file.Path) {
			dirs[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

// speller finds the case of the paths under a root. It lists each folder once.
type speller struct {
	root     string
	listings map[string][]string
}

func newSpeller(root string) *speller { return &speller{root, map[string][]string{}} }

// spell leaves as it is any part of a path that the disk does not have.
func (s *speller) spell(name string) string {
	if name == "." {
		return name
	}
	dir, base := s.spell(path.Dir(name)), path.Base(name)
	names := s.list(dir)
	if _, exact := slices.BinarySearch(names, base); exact {
		return path.Join(dir, base)
	}
	for _, other := range names {
		if strings.EqualFold(other, base) {
			return path.Join(dir, other)
		}
	}
	return path.Join(dir, base)
}

func (s *speller) list(dir string) []string {
	if names, known := s.listings[dir]; known {
		return names
	}
	entries, _ := os.ReadDir(filepath.Join(s.root, dir)) // What cannot be read keeps its spelling.
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	s.listings[dir] = names
	return names
}

// ignoresCase reports whether a folder's entries answer to their names in another case.
func ignoresCase(dir string) bool {
	names := newSpeller(dir).list(".")
	for _, name := range names {
		if other := otherCase(name); !slices.Contains(names, other) {
			return exists(filepath.Join(dir, other))
		}
	}
	return false
}

func otherCase(name string) string {
	if strings.ContainsFunc(name, unicode.IsLower) {
		return strings.ToUpper(name)
	}
	return strings.ToLower(name)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
