package workspace

import (
	"context"
	"slices"
	"strings"
	"time"
)

// Commit is a commit that exists.
type Commit struct {
	ID      string
	Tree    Tree
	Parents []string
	Message string
}

// Parent returns the first parent, or nothing for a first commit.
func (c Commit) Parent() string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

// TreeOf returns a commit's tree, and the empty tree for no commit.
func (w *Workspace) TreeOf(ctx context.Context, commit string) (Tree, error) {
	if commit != "" {
		return w.Resolve(ctx, commit)
	}
	tree, err := w.Git(ctx, "mktree")
	return Tree(tree), err
}

// Mentioning lists the commits whose message holds one of some phrases, newest first.
// It searches the history of tips, less that of others. Those that git does not have count for nothing.
func (w *Workspace) Mentioning(ctx context.Context, tips, others []string, phrases ...string) ([]Commit, error) {
	args := []string{"--topo-order", "--fixed-strings"}
	for _, phrase := range phrases {
		args = append(args, "--grep="+phrase)
	}
	revisions := slices.Clone(tips)
	for _, other := range others {
		revisions = append(revisions, "^"+other)
	}
	return w.commits(ctx, revisions, args...)
}

// Commits reads those of some commits that git still has, in the order given.
func (w *Workspace) Commits(ctx context.Context, ids []string) ([]Commit, error) {
	return w.commits(ctx, ids, "--no-walk=unsorted")
}

func (w *Workspace) commits(ctx context.Context, revisions []string, flags ...string) ([]Commit, error) {
	if len(revisions) == 0 {
		return nil, nil
	}
	git := w.git()
	for _, revision := range revisions {
		if revision != "" && revision != "^" { // It stands for the time before a first commit.
			git.input += revision + "\n"
		}
	}
	args := slices.Concat([]string{"rev-list", "--ignore-missing", "--format=%T %P%n%B%x00"}, flags, []string{"--stdin"})
	records, err := git.list(ctx, args...)
	var commits []Commit
	for _, record := range records {
		header, rest, _ := strings.Cut(strings.TrimLeft(record, "\n"), "\n")
		names, message, _ := strings.Cut(rest, "\n")
		objects := strings.Fields(names)
		commits = append(commits, Commit{ID: strings.TrimPrefix(header, "commit "), Tree: Tree(objects[0]), Parents: objects[1:], Message: message})
	}
	return commits, err
}

// PushedBranches returns the commit of each remote branch, by names such as origin/main, as of the last fetch or push.
func (w *Workspace) PushedBranches(ctx context.Context) (map[string]string, error) {
	listed, err := w.Git(ctx, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2) %(symref)", "refs/remotes")
	if err != nil {
		return nil, err
	}
	branches := map[string]string{}
	for line := range strings.Lines(listed) {
		if fields := strings.Fields(line); len(fields) == 2 {
			branches[fields[1]] = fields[0]
		}
	}
	remotes, err := w.Git(ctx, "remote")
	for _, remote := range strings.Fields(remotes) {
		// A shallow clone follows one branch, and keeps no record of pushes to the others.
		if followed, _ := w.Git(ctx, "config", "--get-all", "remote."+remote+".fetch"); !strings.Contains(followed, "refs/heads/*") {
			w.askForBranches(ctx, remote, branches)
		}
	}
	return branches, err
}

// askForBranches adds a remote's branches, if it can be reached.
func (w *Workspace) askForBranches(ctx context.Context, remote string, branches map[string]string) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	listed, _ := call{dir: w.Root, slow: true}.run(ctx, "ls-remote", "--heads", "--", remote)
	for line := range strings.Lines(listed) {
		commit, name, found := strings.Cut(strings.TrimSpace(line), "\trefs/heads/")
		if _, known := branches[remote+"/"+name]; found && !known {
			branches[remote+"/"+name] = commit
		}
	}
}
