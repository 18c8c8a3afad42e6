package checkout

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"pear/internal/workspace"
)

// Partial is a temporary folder with some of a project's files, and neither its history nor its ignored files.
type Partial struct {
	Dir   string
	Given workspace.Tree // what it held at first

	folder workspace.Folder
}

// Partial copies what a step may see. Given a file's path and a way to read it,
// show returns the contents to copy, and whether to copy any.
func (p *Private) Partial(ctx context.Context, show func(path string, read func() []byte) ([]byte, bool)) (part Partial, err error) {
	home, err := os.MkdirTemp("", "pear-blind-")
	if err != nil {
		return part, err
	}
	part.Dir = filepath.Join(home, filepath.Base(p.Dir))
	part.folder, err = p.ws.Folder(part.Dir, part.Dir+".index"), os.Mkdir(part.Dir, 0o755)
	for _, file := range p.files {
		if err != nil || !file.Regular() {
			continue
		}
		contents, shown := show(file.Path, func() (contents []byte) {
			contents, err = os.ReadFile(filepath.Join(p.Dir, file.Path))
			return contents
		})
		mode := map[string]os.FileMode{"100644": 0o644, "100755": 0o755}[file.Mode]
		if to := filepath.Join(part.Dir, file.Path); shown {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, contents, mode))
		}
	}
	if err == nil {
		part.Given, err = part.Snapshot(ctx)
	}
	if err != nil {
		part.Remove()
	}
	return part, err
}

// Snapshot records the folder as it is.
func (p Partial) Snapshot(ctx context.Context) (workspace.Tree, error) {
	scan, err := p.folder.Scan(ctx, func(string) bool { return false })
	return scan.Tree, err
}

// Remove deletes the folder.
func (p Partial) Remove() { _ = removeAll(filepath.Dir(p.Dir)) }
