package workspace

import (
	"cmp"
	"context"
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

// Setting returns one of git's settings, or "" if it is not set.
func (w *Workspace) Setting(ctx context.Context, key string) string {
	value, _ := w.Git(ctx, "config", "--get", key)
	return value
}

// Remotes lists the names of the remotes.
func (w *Workspace) Remotes(ctx context.Context) []string {
	names, _ := w.Git(ctx, "remote")
	return strings.Fields(names)
}

// RemoteBranches is what a remote holds at this moment.
type RemoteBranches struct {
	Default string
	Tips    map[string]string // commits, by the branch's short name
}

// ListRemote asks a remote, given by name or address, for its branches.
func (w *Workspace) ListRemote(ctx context.Context, remote string) (RemoteBranches, error) {
	answer, err := call{dir: w.Root, slow: true}.run(ctx, "ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*")
	branches := RemoteBranches{Tips: map[string]string{}}
	for line := range strings.Lines(answer) {
		value, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: refs/heads/"); symbolic {
			if ref == "HEAD" {
				branches.Default = target
			}
		} else if name, isBranch := strings.CutPrefix(ref, "refs/heads/"); isBranch {
			branches.Tips[name] = value
		}
	}
	return branches, err
}

// Fetch gets the commit at which a remote's branch was seen. It moves no remote-tracking
// branch, since the user's `git push --force-with-lease` takes those for what they have seen.
func (w *Workspace) Fetch(ctx context.Context, remote, branch, commit string) error {
	if _, missing := w.Git(ctx, "rev-list", "--quiet", commit, "--not", "--all"); missing == nil {
		return nil
	}
	_, err := call{dir: w.Root, slow: true}.run(ctx,
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--refmap=",
		"--", remote, "refs/heads/"+branch)
	return err
}

// PushTo pushes a commit to a remote's branch, without force and without the user's tags.
func (w *Workspace) PushTo(ctx context.Context, remote, source, branch string) error {
	_, err := call{dir: w.Root, slow: true}.run(ctx, "push", "--quiet", "--no-follow-tags", "--", remote, source+":refs/heads/"+branch)
	return err
}
