package cli

import (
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
	"pear/internal/workflow/build"
	"pear/internal/workspace"
)

// prepareWorktree makes or finds the plan's own worktree, points the plan at its
// copy there, and returns the folder.
func (a *app) prepareWorktree(ctx context.Context, plan *build.File) (string, error) {
	ws, err := workspace.Open(ctx, a.dir)
	if err != nil {
		return "", err
	}
	defer ws.Close()
	if _, err := plan.Read(); err != nil {
		return "", err
	}
	rel, inside := ws.Rel(plan.Path)
	stem := strings.ToLower(strings.TrimSuffix(filepath.Base(plan.Path), filepath.Ext(plan.Path)))
	name := fmt.Sprintf("%s-%.2x", regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(stem, "-"), sha256.Sum256([]byte(rel)))
	dir, err := ws.WorktreeDir(name)
	if err != nil {
		return "", err
	}
	branch, ready := "pear/"+name, dir+".ready" // Without the second, a kill cut the set-up short.
	_, missing := os.Stat(filepath.Join(dir, ".git"))
	if _, err := os.Stat(ready); err != nil || missing != nil {
		if err := makeWorktree(ctx, ws, dir, branch, rel, inside); err != nil {
			return "", err
		}
		if err := os.WriteFile(ready, nil, 0o600); err != nil {
			return "", err
		}
	}
	if inside {
		*plan = build.File{Path: filepath.Join(dir, rel), Tag: plan.Tag}
	}
	fmt.Fprintf(a.human(), "Working on the branch %s, in %s.\nWhen it is done: git merge %[1]s\n", branch, dir)
	return dir, nil
}

func makeWorktree(ctx context.Context, ws *workspace.Workspace, dir, branch, plan string, planInside bool) error {
	settings, err := config.Load(ws.Root)
	if err != nil {
		return err
	}
	if head, err := ws.Head(ctx); err != nil || head.Commit == "" {
		return fault.New(fault.Input, "--worktree needs a commit to branch from").Hint("Make a first commit, or leave the flag out.")
	}
	_, unknown := ws.Resolve(ctx, "refs/heads/"+branch)
	if err := ws.RemoveWorktree(ctx, dir); err != nil {
		return err
	}
	if _, err := ws.AddWorktree(ctx, dir, branch); err != nil {
		return err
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
