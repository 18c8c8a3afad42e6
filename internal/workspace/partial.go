package workspace

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file is about the contents that a clone does without, and that Pear must not download.

// NoDownloads is the variable under which git writes LFS files as pointers. Folder.Hydrate fills them in.
const NoDownloads = "GIT_LFS_SKIP_SMUDGE=1"

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\S+\n(?:ext-.*\n)*oid sha256:(..)(..)([0-9a-f]{60})\n`)

// Hydrate replaces the LFS pointers among a folder's files by their contents, where the repository has those.
func (f Folder) Hydrate(ctx context.Context, files []File) error {
	usesLFS := slices.ContainsFunc(files, func(file File) bool {
		if path.Base(file.Path) != ".gitattributes" {
			return false
		}
		attributes, _ := os.ReadFile(filepath.Join(f.git.dir, file.Path)) // What cannot be read names no filter.
		return strings.Contains(string(attributes), "filter=lfs")
	})
	if !usesLFS {
		return nil
	}
	names, err := f.git.list(ctx, "ls-files", "-z", "--", ":(attr:filter=lfs)")
	if err != nil {
		return err
	}
	storage, _ := f.git.line(ctx, "config", "--default=lfs", "lfs.storage")
	if !filepath.IsAbs(storage) {
		storage = filepath.Join(f.commonDir, storage)
	}
	git := f.git
	for _, name := range names {
		file := filepath.Join(f.git.dir, name)
		id := lfsPointer.FindStringSubmatch(startOf(file))
		if id == nil {
			continue
		}
		if _, absent := os.Stat(filepath.Join(storage, "objects", id[1], id[2], id[1]+id[2]+id[3])); absent != nil {
			continue
		}
		if err := os.Remove(file); err != nil { // Git would take it for up to date.
			return err
		}
		git.input += name + "\x00"
	}
	if git.input == "" {
		return nil
	}
	git.env = append(slices.Clip(git.env), "GIT_LFS_SKIP_SMUDGE=0")
	_, err = git.run(ctx, Plain("checkout-index", "--index", "-z", "--stdin")...)
	return err
}

// startOf returns as much of a file as a pointer can fill.
func startOf(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 1024))
	return string(start)
}

func isPartial(commonDir string) bool {
	promised, _ := fs.Glob(os.DirFS(commonDir), "objects/pack/*.promisor") // The pattern is well formed.
	return len(promised) > 0
}

// writeTree returns the git command that makes a tree of an index, and downloads nothing for it.
func writeTree(commonDir string) []string {
	if isPartial(commonDir) {
		return []string{"write-tree", "--missing-ok"}
	}
	return []string{"write-tree"}
}

// Absent lists the files of a tree that a partial clone has not downloaded, and that its sparse checkout leaves out.
func (w *Workspace) Absent(ctx context.Context, tree Tree) ([]File, error) {
	if !isPartial(w.commonDir) {
		return nil, nil
	}
	if known, ok := w.absent.Load(tree); ok {
		return known.([]File), nil
	}
	sparse, err := w.leftOutBySparseness(ctx)
	if err != nil || len(sparse) == 0 {
		return nil, err
	}
	objects, err := w.Git(ctx, "rev-list", "--objects", "--quiet", "--missing=print", string(tree))
	if err != nil {
		return nil, err
	}
	missing := map[string]bool{}
	for line := range strings.FieldsSeq(objects) {
		missing[strings.TrimPrefix(line, "?")] = true
	}
	files, err := w.allFiles(ctx, tree)
	if err != nil {
		return nil, err
	}
	absent := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !sparse[f.Path] || !missing[f.Blob] })
	w.absent.Store(tree, absent)
	return absent, nil
}

// Local returns a tree without its Absent files.
func (w *Workspace) Local(ctx context.Context, tree Tree) (Tree, error) {
	absent, err := w.Absent(ctx, tree)
	if err != nil {
		return "", err
	}
	var removals []Change
	for _, file := range absent {
		removals = append(removals, Change{Path: file.Path, Old: file.Entry})
	}
	return w.With(ctx, tree, removals)
}

// StageAbsent adds a tree's Absent files to the index of another repository, in dir, as a sparse checkout has them.
func (w *Workspace) StageAbsent(ctx context.Context, tree Tree, dir string) error {
	absent, err := w.Absent(ctx, tree)
	if err != nil {
		return err
	}
	var additions []Change
	for _, file := range absent {
		additions = append(additions, Change{Path: file.Path, New: file.Entry})
	}
	there := call{dir: dir}
	if err := there.stage(ctx, additions); err != nil {
		return err
	}
	return there.update(ctx, Paths(additions), "--skip-worktree")
}

// CopyObjects gives the repository in gitDir all that a commit needs.
func (w *Workspace) CopyObjects(ctx context.Context, commit, gitDir string) error {
	packs := filepath.Join(gitDir, "objects", "pack")
	if err := os.MkdirAll(packs, 0o755); err != nil {
		return err
	}
	// Git writes a pack beside its own objects first, so that must be the other repository.
	env := []string{"GIT_DIR=" + gitDir, "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + filepath.Join(w.commonDir, "objects")}
	_, err := call{dir: w.Root, input: commit + "\n", env: env}.run(ctx, "pack-objects", "--revs", "--quiet", filepath.Join(packs, "pack"))
	return err
}
