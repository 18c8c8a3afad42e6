package checkout

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"pear/internal/workspace"
)

// Conceal keeps some blobs out of the checkout's repository until the next Load.
// Its history stays if they lie loose in the user's repository and in no commit. If
// not, it gets a repository of its own with the present files alone.
func (p *Private) Conceal(ctx context.Context, blobs []string) error {
	if len(blobs) == 0 {
		return nil
	}
	_, common := p.ws.GitDirs()
	objects, view := filepath.Join(common, "objects"), p.file("objects")
	var loose []string
	for _, blob := range blobs {
		loose = append(loose, filepath.Join(objects, blob[:2], blob[2:]))
	}
	alternates := filepath.Join(p.Dir, ".git", "objects", "info", "alternates")
	if err := errors.Join(removeAll(view), linkAllBut(objects, view, loose), os.WriteFile(alternates, []byte(view+"\n"), 0o644)); err != nil {
		return err
	}
	committed, err := p.ws.Files(ctx, p.source.Head.Tree)
	if err != nil {
		return err
	}
	own := &workspace.Workspace{Root: p.Dir}
	inHistory := slices.ContainsFunc(committed, func(f workspace.File) bool { return slices.Contains(blobs, f.Blob) })
	inPack := slices.ContainsFunc(blobs, func(blob string) bool {
		_, absent := own.Git(ctx, "cat-file", "-e", blob)
		return absent == nil
	})
	if !inHistory && !inPack {
		p.hiddenObjects = loose
		return nil
	}
	p.hiddenObjects = []string{objects}
	return errors.Join(removeAll(view), p.dropHistory(ctx))
}

// linkAllBut makes a folder that shows all of another but some files, given by their absolute paths.
func linkAllBut(dir, view string, concealed []string) error {
	if err := os.Mkdir(view, 0o700); err != nil {
		return err
	}
	for _, name := range children(dir, ".") {
		original, link := filepath.Join(dir, name), filepath.Join(view, name)
		var err error
		switch {
		case slices.Contains(concealed, original):
		case slices.ContainsFunc(concealed, func(file string) bool { return filepath.Dir(file) == original }):
			err = linkAllBut(original, link, concealed)
		default:
			err = os.Symlink(original, link)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// dropHistory gives the checkout a repository that borrows nothing, with its files in one commit.
func (p *Private) dropHistory(ctx context.Context) error {
	draft := workspace.Draft{Parent: workspace.Head{Branch: p.source.Head.Branch}, Tree: p.scan.Tree, Message: "Work so far"}
	head, err := p.ws.CommitAsPear(ctx, draft)
	if err != nil {
		return err
	}
	bare := *p.Checkout
	bare.source.Head, bare.source.Refs = head, ""
	dir := filepath.Join(p.Dir, ".git")
	err = errors.Join(bare.makeRepository(dir, ""), os.Remove(filepath.Join(dir, "objects", "info", "alternates")), os.RemoveAll(filepath.Join(dir, "shallow")))
	if err != nil {
		return err
	}
	return p.ws.CopyObjects(ctx, head.Commit, dir)
}
