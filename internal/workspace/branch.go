package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Move takes a branch from where it stands to a commit, or to before its
// first. It fails if the branch has moved since, and it touches no file.
func (w *Workspace) Move(ctx context.Context, from Head, commit, why string) error {
	args := []string{cmp.Or(from.Branch, "HEAD"), commit, from.Commit}
	if commit == "" {
		args = []string{"-d", from.Branch, from.Commit}
	}
	_, err := w.Git(ctx, append([]string{"update-ref", "-m", why}, args...)...)
	return err
}

// Follow brings the user's index along after HEAD moved between two trees.
// What they had staged stays staged.
func (w *Workspace) Follow(ctx context.Context, from, to Tree) error {
	// Writing a tree rewrites the index that it reads, so it reads a copy.
	copied, err := w.newIndex()
	if err != nil {
		return err
	}
	defer os.Remove(copied.index)
	if err := os.Link(filepath.Join(w.gitDir, "index"), copied.index); err != nil && !os.IsNotExist(err) {
		return err
	}
	staged, err := copied.line(ctx, "write-tree")
	if err != nil {
		return err
	}
	clean, conflicts, err := w.Merge(ctx, from, to, Tree(staged))
	if err != nil {
		return err
	}
	return w.git().stage(ctx, append(clean, conflicts...))
}

// Trailers returns the value of a trailer in each commit from one to another,
// newest first, and an empty value for a commit without it.
func (w *Workspace) Trailers(ctx context.Context, since, until, key string) ([]string, error) {
	if since != "" {
		until = since + ".." + until
	}
	values, err := w.git().list(ctx, "log", "-z", "--first-parent", "--no-show-signature", "--format=%(trailers:valueonly,key="+key+")", until, "--")
	for i, value := range values {
		values[i] = strings.TrimSpace(value)
	}
	return values, err
}

// Push sends a branch to its remote, under its own name.
func (w *Workspace) Push(ctx context.Context, branch string) error {
	remote, err := w.Git(ctx, "for-each-ref", "--format=%(push:remotename)", branch)
	if err == nil {
		_, err = call{dir: w.Root, slow: true}.run(ctx, "push", "--quiet", cmp.Or(remote, "origin"), cmp.Or(branch, "HEAD"))
	}
	return err
}
