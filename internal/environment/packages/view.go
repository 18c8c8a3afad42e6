package packages

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pear/internal/text"
	"pear/internal/workspace"
)

// view is one version of the project's files: a tree's, or those on the user's disk.
type view struct {
	files []workspace.File // in order
	bytes func(workspace.File) []byte
}

func (v view) raw(name string) []byte {
	i, found := workspace.Find(v.files, name)
	if !found {
		return nil
	}
	return v.bytes(v.files[i])
}

// read returns a file's text, or "" if there is no such file.
func (v view) read(dir, name string) string {
	return text.Newlines(text.Decode(v.raw(path.Join(dir, name))))
}

func (v view) has(dir, name string) bool {
	_, found := workspace.Find(v.files, path.Join(dir, name))
	return found
}

// under lists the files in a folder, at any depth.
func (v view) under(dir string) []workspace.File {
	if dir == "." {
		return v.files
	}
	first, _ := workspace.Find(v.files, dir+"/")
	last, _ := workspace.Find(v.files, dir+"0") // The byte after the slash.
	return v.files[first:last]
}

// members lists the folders below dir that have a manifest, and that a workspace's patterns take in.
func (v view) members(dir, manifest string, patterns []string) (dirs []string) {
	if len(patterns) == 0 {
		return nil
	}
	for _, file := range v.under(dir) {
		member, isManifest := strings.CutSuffix(file.Path, "/"+manifest)
		if isManifest && member != dir && takesIn(patterns, strings.TrimPrefix(member, dir+"/")) {
			dirs = append(dirs, member)
		}
	}
	return dirs
}

func takesIn(patterns []string, dir string) (taken bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if matched, _ := doublestar.Match(path.Clean(pattern), dir); matched { // A bad pattern matches nothing.
			taken = !negated
		}
	}
	return taken
}

// upward lists a folder and those around it, the nearest first.
func upward(dir string) []string {
	dirs := []string{path.Clean(dir)}
	for dir = dirs[0]; dir != path.Dir(dir); dir = path.Dir(dir) {
		dirs = append(dirs, path.Dir(dir))
	}
	return dirs
}

func within(dir, name string) bool { return slices.Contains(upward(name), dir) }

// treeView reads a tree. Most files are on the user's disk as they are in the tree, which spares asking git.
func (c *Catalog) treeView(ctx context.Context, tree workspace.Tree, files []workspace.File) view {
	return view{files: files, bytes: func(file workspace.File) []byte {
		if known, found := c.blobs.Load(file.Blob); found {
			return known.([]byte)
		}
		data, err := os.ReadFile(c.ws.Abs(file.Path))
		if err != nil || !isBlob(data, file.Blob) {
			data, err = c.ws.ReadFile(ctx, tree, file.Path)
		}
		if err == nil {
			c.blobs.Store(file.Blob, data)
		}
		return data
	}}
}

func isBlob(data []byte, id string) bool {
	sum := sha256.New()
	if len(id) == 2*sha1.Size {
		sum = sha1.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", len(data))
	sum.Write(data)
	return fmt.Sprintf("%x", sum.Sum(nil)) == id
}

// diskView reads some paths as the user has them. One that they lack is empty.
func (c *Catalog) diskView(files []workspace.File) view {
	return view{files: files, bytes: func(file workspace.File) []byte {
		data, _ := os.ReadFile(c.ws.Abs(file.Path))
		return data
	}}
}

// before returns a tree's files as they were before some changes.
func before(files []workspace.File, changes []workspace.Change) []workspace.File {
	if len(changes) == 0 {
		return files
	}
	files = slices.Clone(files)
	for _, change := range changes {
		old := workspace.File{Path: change.Path, Entry: change.Old}
		switch i, found := workspace.Find(files, change.Path); {
		case !found && old.Exists():
			files = slices.Insert(files, i, old)
		case found && old.Exists():
			files[i] = old
		case found:
			files = slices.Delete(files, i, i+1)
		}
	}
	return files
}
