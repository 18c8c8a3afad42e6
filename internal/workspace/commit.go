package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pear/internal/fault"
	"pear/internal/process"
	"pear/internal/text"
)

// HookError is a commit that one of the user's hooks refused.
type HookError struct {
	Output  string
	Message bool // it refused the message, and not the work
}

func (e *HookError) Error() string { return "a git hook refused the commit:\n" + e.Output }

// Habits is how the user's commits are made.
type Habits struct {
	Signed     bool
	Hooked     bool // a hook runs before a commit
	Vetted     bool // one reads its message
	PostCommit bool // one runs after it
	// HookFiles are the hooks' folder and the files that they are links to, as absolute paths.
	HookFiles []string
}

// Habits reads git's settings and looks at the hooks.
func (w *Workspace) Habits(ctx context.Context) (h Habits, err error) {
	dir := filepath.Join(w.commonDir, "hooks")
	settings, _ := w.Git(ctx, "config", "--type=bool-or-str", "--get-regexp", `^(commit\.gpgsign|core\.hookspath|hook\..*\.event)$`) // It fails if none is set.
	for line := range strings.Lines(settings) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "commit.gpgsign":
			h.Signed = value == "true"
		case "core.hookspath":
			dir, err = w.Git(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
		default:
			h.note(value)
		}
	}
	if filepath.Base(dir) == "_" { // Husky's hooks only start the scripts in the folder above.
		h.HookFiles = append(h.HookFiles, filepath.Dir(dir))
	} else if dir != w.Root {
		h.HookFiles = append(h.HookFiles, dir)
	}
	for _, name := range append([]string{"post-commit"}, beforeCommit...) {
		if target, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil {
			h.note(name)
			h.HookFiles = append(h.HookFiles, target)
		}
	}
	return h, err
}

// note records that there is a hook for an event.
func (h *Habits) note(event string) {
	switch event {
	case "pre-commit":
		h.Hooked = true
	case "prepare-commit-msg", "commit-msg":
		h.Hooked, h.Vetted = true, true
	case "post-commit":
		h.PostCommit = true
	}
}

// Draft is a commit to make.
type Draft struct {
	Parent  Head
	Merges  string // a second parent, for CommitTree
	Tree    Tree
	Message string
	Signed  bool
	Vetted  bool          // a hook may refuse its message
	Limit   time.Duration // for the hooks and the signing program
}

// CommitTree makes a commit without hooks, and moves no branch.
func (w *Workspace) CommitTree(ctx context.Context, d Draft) (Head, error) {
	commit, err := d.run(ctx, w.Root, nil, d.arguments()...)
	return Head{d.Parent.Branch, strings.TrimSpace(commit), d.Tree}, err
}

// CommitAsPear is CommitTree for a commit that is not the user's, and needs no identity of theirs.
func (w *Workspace) CommitAsPear(ctx context.Context, d Draft) (Head, error) {
	env := []string{"GIT_AUTHOR_NAME=Pear", "GIT_AUTHOR_EMAIL=pear@pear.invalid", "GIT_COMMITTER_NAME=Pear", "GIT_COMMITTER_EMAIL=pear@pear.invalid"}
	commit, err := call{dir: w.Root, input: d.Message, env: env}.line(ctx, d.arguments()...)
	return Head{d.Parent.Branch, commit, d.Tree}, err
}

func (d Draft) arguments() []string {
	args := []string{"commit-tree", string(d.Tree)}
	if d.Parent.Commit != "" {
		args = append(args, "-p", d.Parent.Commit)
	}
	if d.Merges != "" {
		args = append(args, "-p", d.Merges)
	}
	if d.Signed {
		args = append(args, "-S")
	}
	return args
}

// CommitIn makes a commit through the hooks of another repository, in dir, which
// borrows this one's objects and has the draft staged. It fetches that commit, which holds
// what the hooks rewrote. It moves no branch here, and so leaves post-commit to PostCommit.
func (w *Workspace) CommitIn(ctx context.Context, dir string, env []string, d Draft) (Head, error) {
	if err := d.commitThroughHooks(ctx, dir, env); err != nil {
		return Head{}, err
	}
	made, err := (&Workspace{Root: dir}).Head(ctx)
	if err != nil {
		return made, err
	}
	there, here := call{dir: dir, input: made.Commit + "\n"}, w.git()
	if d.Parent.Commit != "" {
		there.input += "^" + d.Parent.Commit + "\n"
	}
	if here.input, err = there.run(ctx, "pack-objects", "--revs", "--local", "--stdout", "--quiet"); err == nil {
		_, err = here.run(ctx, "unpack-objects", "-q")
	}
	return Head{d.Parent.Branch, made.Commit, made.Tree}, err
}

// run runs a git command that may wait on the user's programs, and returns its standard output.
func (d Draft) run(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	var stdout, stderr process.Output
	result, err := process.Run(ctx, process.Command{
		Args: append([]string{"git"}, args...), Dir: dir, Env: env, Stdin: strings.NewReader(d.Message), Stdout: &stdout, Stderr: &stderr, Timeout: d.Limit,
	})
	said := strings.TrimSpace(strings.ReplaceAll(text.Clean(stdout.String()+stderr.String()), dir+"/", ""))
	const waits = "The accepted work waits, and `pear resume` lands it."
	switch {
	case err != nil || result.OK():
		return stdout.String(), err
	case result.TimedOut:
		return "", fault.New(fault.Environment, "the commit was not made within %s: a git hook or the signing program is still waiting", d.Limit).
			Hint("Unlock your signing key, or raise tests.timeout if the hooks are slow. %s", waits)
	case result.ExitCode == 1 && slices.Contains(args, "commit"):
		return "", &HookError{Output: said}
	}
	return "", fault.New(fault.Environment, "git cannot commit: %s", said).Hint("Fix the problem that git reports. %s", waits)
}
