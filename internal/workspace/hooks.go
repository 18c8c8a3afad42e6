package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"pear/internal/fault"
	"pear/internal/text"
)

// beforeCommit names the hooks that git runs before it makes a commit.
var beforeCommit = []string{"pre-commit", "prepare-commit-msg", "commit-msg"}

// mendings bounds the runs of a hook that changes files and fails. One formatter may make work for the next.
const mendings = 4

// commitThroughHooks commits what is staged in dir. A hook that mends files
// and fails gets its files staged and another run, as a person would give it.
func (d Draft) commitThroughHooks(ctx context.Context, dir string, env []string) error {
	settings, err := withoutPostCommit(ctx, dir)
	if err != nil {
		return err
	}
	// Housekeeping would carry on in the background, where Pear allows nothing.
	args := slices.Concat([]string{"-c", "maintenance.auto=false", "-c", "gc.auto=0"}, settings,
		[]string{"commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-"})
	staged := d.Tree
	for round := 1; ; round++ {
		_, err := d.run(ctx, dir, env, args...)
		refusal, refused := errors.AsType[*HookError](err)
		if !refused {
			return err
		}
		// Git writes this file once the work has passed its hook.
		if _, unwritten := os.Stat(filepath.Join(dir, ".git", "COMMIT_EDITMSG")); unwritten == nil {
			refusal.Message = d.Vetted
			return refusal
		}
		mended, err := stageEdits(ctx, dir)
		switch {
		case err != nil:
			return err
		case mended == staged:
			return refusal
		case round == mendings:
			return fault.New(fault.Environment, "a git hook changed files and refused the commit %d times in a row:\n%s", mendings, text.Clip(refusal.Output, 2000)).
				Hint("Fix the hook, so that it accepts the files that it has changed. The accepted work waits, and `pear resume` lands it.")
		}
		staged = mended
	}
}

// stageEdits stages the edits of tracked files in the repository at dir, and returns all that is staged.
func stageEdits(ctx context.Context, dir string) (Tree, error) {
	git := call{dir: dir}
	edited, err := git.list(ctx, Plain("diff-files", "--name-only", "--diff-filter=M", "--ignore-submodules", "-z")...)
	if err != nil {
		return "", err
	}
	if err := git.update(ctx, edited); err != nil {
		return "", err
	}
	tree, err := git.line(ctx, "write-tree")
	return Tree(tree), err
}

// withoutPostCommit returns the options with which git, in dir, runs only the hooks that come before a commit.
// Git has no switch for that, so they name a folder of scripts that start those hooks where they are.
func withoutPostCommit(ctx context.Context, dir string) (options []string, err error) {
	hooks, err := hooksFolder(ctx, dir)
	if err != nil {
		return nil, err
	}
	starters := filepath.Join(dir, ".git", "starters")
	if err := os.MkdirAll(starters, 0o700); err != nil {
		return nil, err
	}
	for _, name := range beforeCommit {
		hook := filepath.Join(hooks, name)
		if unix.Access(hook, unix.X_OK) != nil {
			continue
		}
		// The hook must see the user's core.hooksPath, and not the last option here.
		const script = "#!/bin/sh\nGIT_CONFIG_PARAMETERS=${GIT_CONFIG_PARAMETERS%% ?core.hooksPath*}\nexec '%s' \"$@\"\n"
		if err := os.WriteFile(filepath.Join(starters, name), fmt.Appendf(nil, script, strings.ReplaceAll(hook, "'", `'\''`)), 0o700); err != nil {
			return nil, err
		}
	}
	for _, hook := range configuredPostCommit(ctx, dir) {
		options = append(options, "-c", hook+".enabled=false")
	}
	return append(options, "-c", "core.hooksPath="+starters), nil
}

func hooksFolder(ctx context.Context, dir string) (string, error) {
	hooks, err := call{dir: dir}.line(ctx, "rev-parse", "--git-path", "hooks")
	if !filepath.IsAbs(hooks) {
		hooks = filepath.Join(dir, hooks)
	}
	return hooks, err
}

// configuredPostCommit lists the post-commit hooks that are settings and not files, each as hook.NAME.
func configuredPostCommit(ctx context.Context, dir string) (hooks []string) {
	keys, _ := call{dir: dir}.list(ctx, "config", "-z", "--name-only", "--get-regexp", `^hook\..*\.event$`, "^post-commit$") // It fails if there is none.
	for _, key := range keys {
		hooks = append(hooks, strings.TrimSuffix(key, ".event"))
	}
	return hooks
}

// PostCommit runs the post-commit hook of the repository at dir, as git would after a commit there.
// It returns what went wrong with the hook, which changes nothing about the commit.
func PostCommit(ctx context.Context, dir string, env []string, limit time.Duration) (problem string, err error) {
	hooks, err := hooksFolder(ctx, dir)
	if err != nil {
		return "", err
	}
	hook := filepath.Join(hooks, "post-commit")
	// An alias gets the environment that git gives its hooks, and its shell runs a script without a #! line, as git does.
	args := []string{"-c", `alias.pear-hook=!sh -c 'exec "$0"'`, "pear-hook", hook}
	if len(configuredPostCommit(ctx, dir)) > 0 {
		args = []string{"hook", "run", "--ignore-missing", "post-commit"}
	} else if unix.Access(hook, unix.X_OK) != nil {
		return "", nil
	}
	limited := ctx
	if limit > 0 {
		var stop func()
		limited, stop = context.WithTimeout(ctx, limit)
		defer stop()
	}
	// Unlike process.Run, a call spares the background jobs that such hooks often start.
	output, err := call{dir: dir, env: append(slices.Clip(env), "GIT_EDITOR=:"), slow: true}.run(limited, args...)
	if failure, failed := errors.AsType[*gitError](err); failed {
		return "failed:\n" + text.Clip(output+failure.stderr, 2000), nil
	}
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Sprintf("was stopped after %s", limit), nil
	}
	return "", err
}
