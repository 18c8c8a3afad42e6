package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Link is a commit's place in the history.
type Link struct {
	ID      string
	Parents []string
	// Authorship is the author, the date and the subject, which a rebase or a cherry-pick leaves as they are.
	Authorship string
	Authored   string // the date, in seconds since 1970
}

// Walk lists the history of tips, less that of others, with parents before their children.
// Commits that git does not have count for nothing.
func (w *Workspace) Walk(ctx context.Context, tips, others []string, flags ...string) ([]Link, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	var revisions strings.Builder
	for _, tip := range tips {
		revisions.WriteString(tip + "\n")
	}
	for _, other := range others {
		revisions.WriteString("^" + other + "\n")
	}
	args := []string{"rev-list", "--ignore-missing", "--topo-order", "--reverse", "--format=%P%x00%at%x00%ae %s"}
	out, err := call{dir: w.Root, input: revisions.String()}.run(ctx, slices.Concat(args, flags, []string{"--stdin"})...)
	if err != nil {
		return nil, err
	}
	var links []Link
	for lines := range slices.Chunk(slices.Collect(strings.Lines(out)), 2) {
		fields := strings.SplitN(lines[1], "\x00", 3)
		links = append(links, Link{
			ID:         strings.TrimSpace(strings.TrimPrefix(lines[0], "commit ")),
			Parents:    strings.Fields(fields[0]),
			Authored:   fields[1],
			Authorship: fields[1] + " " + fields[2],
		})
	}
	return links, nil
}

// Tips lists what the branches, remote branches, tags and HEAD point at.
func (w *Workspace) Tips(ctx context.Context) ([]string, error) {
	out, err := w.Git(ctx, "rev-parse", "--branches", "--remotes", "--tags")
	tips := strings.Fields(out)
	if head := w.CommitNamed(ctx, "HEAD"); head != "" {
		tips = append(tips, head)
	}
	slices.Sort(tips)
	return slices.Compact(tips), err
}

// CommitNamed returns the id of the commit that a revision names, or "" if it names none.
func (w *Workspace) CommitNamed(ctx context.Context, revision string) string {
	id, err := w.Git(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return ""
	}
	return id
}

// MergeBases returns the latest commits that one commit shares with some others. Merges in both directions leave several.
func (w *Workspace) MergeBases(ctx context.Context, commit string, others ...string) ([]string, error) {
	out, err := w.Git(ctx, slices.Concat([]string{"merge-base", "--all", commit}, others)...)
	if exitCode(err) == 1 {
		return nil, nil
	}
	return strings.Fields(out), err
}

// Shallow reports whether the clone lacks some of its history.
func (w *Workspace) Shallow(ctx context.Context) bool {
	answer, _ := w.Git(ctx, "rev-parse", "--is-shallow-repository") // No answer is a no.
	return answer == "true"
}

// RecordedParents returns the parents that a commit names, which a shallow clone hides from other commands.
func (w *Workspace) RecordedParents(ctx context.Context, commit string) ([]string, error) {
	object, err := w.Git(ctx, "cat-file", "commit", commit)
	headers, _, _ := strings.Cut(object, "\n\n")
	var parents []string
	for header := range strings.SplitSeq(headers, "\n") {
		if parent, found := strings.CutPrefix(header, "parent "); found {
			parents = append(parents, parent)
		}
	}
	return parents, err
}

// Merging returns the commits that a merge in progress brings in.
func (w *Workspace) Merging() []string { return strings.Fields(w.gitFile("MERGE_HEAD")) }

// Picking returns the commit that a cherry-pick in progress brings in, or "".
func (w *Workspace) Picking() string { return w.gitFile("CHERRY_PICK_HEAD") }

// Rebasing returns where HEAD stood before a rebase in progress, if there is one. The Head has no Tree.
func (w *Workspace) Rebasing() (Head, bool) {
	for _, folder := range []string{"rebase-merge", "rebase-apply"} {
		head := Head{Branch: w.gitFile(folder + "/head-name"), Commit: w.gitFile(folder + "/orig-head")}
		if head.Branch == "detached HEAD" {
			head.Branch = ""
		}
		if head.Commit != "" {
			return head, true
		}
	}
	return Head{}, false
}

// gitFile reads one of the files in which git keeps what is under way. One that is not there is empty.
func (w *Workspace) gitFile(name string) string {
	contents, _ := os.ReadFile(filepath.Join(w.gitDir, name))
	return strings.TrimSpace(string(contents))
}
