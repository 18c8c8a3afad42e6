package build

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/report"
	"pear/internal/task"
	"pear/internal/text"
	"pear/internal/workspace"
)

// MoveToWorktree makes or finds the build's own worktree, points it at its plan's
// copy there, and returns the folder and the branch.
func (b *Build) MoveToWorktree(ctx context.Context, ws *workspace.Workspace) (dir, branch string, err error) {
	f := &b.File
	rel, inside := ws.Rel(f.Path)
	stem := strings.TrimSuffix(filepath.Base(f.Path), filepath.Ext(f.Path))
	if b.Job != nil {
		rel, inside, stem = b.Job.Title+b.Job.Text, false, text.Shorten(b.Job.Title, 40)
	} else if _, err := f.Read(); err != nil {
		return "", "", err
	}
	name := fmt.Sprintf("%s-%.2x", regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(stem), "-"), sha256.Sum256([]byte(rel)))
	if dir, err = ws.WorktreeDir(name); err != nil {
		return "", "", err
	}
	// The file holds the plan that the worktree was made for. Without it, a kill cut the set-up short.
	branch, ready := "pear/"+name, dir+".ready"
	madeFor, unready := os.ReadFile(ready)
	if unready == nil && inside && !bytes.Equal(madeFor, f.Bytes()) {
		if err := retireWorktree(ctx, ws, dir, branch, rel); err != nil {
			return "", "", err
		}
	}
	if _, missing := os.Stat(filepath.Join(dir, ".git")); unready != nil || missing != nil {
		if err = makeWorktree(ctx, ws, dir, branch, rel, inside); err == nil {
			err = os.WriteFile(ready, f.Bytes(), 0o600)
		}
	}
	if inside {
		*f = task.PlanFile{Path: filepath.Join(dir, rel), Tag: f.Tag}
	}
	return dir, branch, err
}

// retireWorktree removes the worktree of an earlier version of a plan, if that loses nothing.
func retireWorktree(ctx context.Context, ws *workspace.Workspace, dir, branch, plan string) error {
	if _, gone := ws.Resolve(ctx, "refs/heads/"+branch); gone != nil {
		return ws.RemoveWorktree(ctx, dir)
	}
	edits, _ := ws.Git(ctx, "-C", dir, "status", "--porcelain", "--", ".", ":(exclude,literal)"+plan, ":(exclude).pear", ":(exclude)*"+report.EvidenceFile)
	if !ws.Contains(ctx, "HEAD", branch) || edits != "" {
		return fault.New(fault.Input, "%s has changed since the branch %s was made for it, and that holds work which you have not merged", plan, branch).
			Hint("Merge the branch first, or go on with the plan in %s.", dir)
	}
	if err := ws.RemoveWorktree(ctx, dir); err != nil {
		return err
	}
	_, err := ws.Git(ctx, "branch", "--delete", "--force", branch)
	return err
}

func makeWorktree(ctx context.Context, ws *workspace.Workspace, dir, branch, plan string, planInside bool) error {
	settings, err := config.Load(ws.Root)
	if err != nil {
		return err
	}
	head, err := ws.Head(ctx)
	if err != nil || head.Commit == "" {
		return fault.New(fault.Input, "--worktree needs a commit to branch from").Hint("Make a first commit, or leave the flag out.")
	}
	_, unknown := ws.Resolve(ctx, "refs/heads/"+branch)
	if err := ws.RemoveWorktree(ctx, dir); err != nil {
		return err
	}
	if err := ws.AddWorktree(ctx, dir, branch); err != nil {
		return err
	}
	if unknown != nil && head.Branch != "" { // Its pull request is against the branch that it starts from.
		if _, err := ws.Git(ctx, "config", "branch."+branch+".gh-merge-base", head.Name()); err != nil {
			return err
		}
	}
	// The plan and Pear's settings come as they are, committed or not; but a
	// branch from an earlier run has its own ticks.
	wanted, _ := filepath.Glob(filepath.Join(ws.Abs(prompt.Dir), "*.md"))
	wanted = append(wanted, ws.Abs(config.Path))
	if _, absent := os.Stat(filepath.Join(dir, plan)); planInside && (unknown != nil || absent != nil) {
		wanted = append(wanted, ws.Abs(plan))
	}
	for _, path := range wanted {
		contents, err := os.ReadFile(path)
		if os.IsNotExist(err) {
			continue
		}
		rel, _ := ws.Rel(path)
		to := filepath.Join(dir, rel)
		if err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, contents, 0o644)); err != nil {
			return err
		}
	}
	return engine.SetUp(ctx, settings.Worktree.Setup, dir, ws.Root)
}
