package workspace

import (
	"cmp"
	"context"
	"errors"
	"strings"
)

// Push sends a branch to its remote, under its own name.
func (w *Workspace) Push(ctx context.Context, branch string) error {
	remote, err := w.Git(ctx, "for-each-ref", "--format=%(push:remotename)", branch)
	if err == nil {
		_, err = call{dir: w.Root, slow: true}.run(ctx, "push", "--quiet", cmp.Or(remote, "origin"), cmp.Or(branch, "HEAD"))
	}
	return err
}

// DefaultBranch asks the remote that a branch is pushed to for its default branch.
func (w *Workspace) DefaultBranch(ctx context.Context, branch string) (remote, name string, err error) {
	remote, _ = w.Git(ctx, "for-each-ref", "--format=%(push:remotename)", "refs/heads/"+cmp.Or(branch, "HEAD")) // Most have none of their own.
	remote = cmp.Or(remote, "origin")
	answer, err := call{dir: w.Root, slow: true}.run(ctx, "ls-remote", "--symref", remote, "HEAD")
	rest, found := strings.CutPrefix(answer, "ref: refs/heads/")
	if name, _, _ = strings.Cut(rest, "\t"); err == nil && !found {
		err = errors.New("it has none")
	}
	return remote, name, err
}

// PushTo pushes a commit to a remote's branch.
func (w *Workspace) PushTo(ctx context.Context, remote, source, branch string) error {
	_, err := call{dir: w.Root, slow: true}.run(ctx, "push", "--quiet", remote, source+":refs/heads/"+branch)
	return err
}
