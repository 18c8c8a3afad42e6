package workspace

import (
	"context"
	"regexp"
	"strings"
)

// What git writes in a reflog when it has made a commit, and when it has fetched one.
var (
	madeEntry    = regexp.MustCompile(`^(commit|cherry-pick|revert|am)\b|\((pick|reword|edit|squash|fixup|continue|merge)\): |: Merge made by `)
	fetchedEntry = regexp.MustCompile(`^(fetch|pull|remote)\b.*: (storing .*|fast-forward|forced-update)$`)
)

// Provenance says where commits came from, as far as git has a record of it.
type Provenance struct {
	Made    map[string]bool // in this repository, in any of its work trees
	Fetched []string        // the tips that fetches brought, which may have been made here and pushed
}

// Provenance reads the reflogs. It finds nothing in a repository that keeps none.
func (w *Workspace) Provenance(ctx context.Context) (Provenance, error) {
	p := Provenance{Made: map[string]bool{}}
	out, err := w.Git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "--exclude=refs/pear/*", "--all", "--")
	if err != nil || out == "" {
		return p, err
	}
	for line := range strings.SplitSeq(out, "\n") {
		commit, entry, _ := strings.Cut(line, " ")
		switch {
		case madeEntry.MatchString(entry):
			p.Made[commit] = true
		case fetchedEntry.MatchString(entry):
			p.Fetched = append(p.Fetched, commit)
		}
	}
	// A fetch from an address, or of a pull request, moves no ref.
	for line := range strings.Lines(w.gitFile("FETCH_HEAD")) {
		commit, _, _ := strings.Cut(line, "\t")
		if !strings.HasSuffix(strings.TrimSpace(line), " of .") {
			p.Fetched = append(p.Fetched, commit)
		}
	}
	return p, nil
}

// Switch is a move of HEAD by `git switch` or `git checkout`.
type Switch struct {
	To     string // a branch's short name, or whatever else was given to git
	Commit string // where that stood at the time
}

// LastSwitch returns this work tree's latest Switch, or the zero Switch if git knows of none.
func (w *Workspace) LastSwitch(ctx context.Context) Switch {
	out, _ := w.Git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count=1", "--grep-reflog=^checkout: moving from ", "--format=%H %gs", "HEAD", "--")
	words := strings.Fields(out)
	if len(words) == 0 {
		return Switch{}
	}
	return Switch{To: words[len(words)-1], Commit: words[0]}
}
