package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed scripts
var scripts embed.FS

// lab is a temporary folder with a HOME and a PATH of its own, so that no
// measure can reach a real agent, a key or the user's settings.
type lab struct {
	options
	dir string
	env []string
}

func openLab(ctx context.Context, o options) (_ *lab, err error) {
	if o.pear, err = program(o.pear); err != nil {
		return nil, err
	}
	goEnv, err := exec.CommandContext(ctx, "go", "env", "GOROOT", "GOCACHE").Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	goRoot, goCache, _ := strings.Cut(strings.TrimSpace(string(goEnv)), "\n")
	dir, err := os.MkdirTemp("", "pear-bench-")
	if err != nil {
		return nil, err
	}
	bin := filepath.Join(dir, "bin")
	l := &lab{options: o, dir: dir, env: []string{
		"HOME=" + dir, "TMPDIR=" + dir, "PATH=" + bin + ":" + filepath.Join(goRoot, "bin"), "GOCACHE=" + goCache, "GOPROXY=off", "GIT_CONFIG_NOSYSTEM=1",
	}}
	// Git's housekeeping would otherwise carry on behind the next measure.
	const gitConfig = "[user]\nname = Bench\nemail = bench@example.com\n[maintenance]\nauto = false\n[gc]\nauto = 0\n"
	if err := errors.Join(stock(bin), os.WriteFile(filepath.Join(dir, ".gitconfig"), []byte(gitConfig), 0o600)); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *lab) close() { _ = os.RemoveAll(l.dir) }

// stock fills the lab's PATH with the scripts and the few programs that they and Pear need.
func stock(bin string) error {
	if err := os.Mkdir(bin, 0o700); err != nil {
		return err
	}
	for _, name := range []string{"agent", "suite"} {
		source, err := scripts.ReadFile("scripts/" + name)
		if err = errors.Join(err, os.WriteFile(filepath.Join(bin, name), source, 0o700)); err != nil {
			return err
		}
	}
	for _, name := range []string{"bwrap", "cat", "git", "head", "sed", "sh", "sleep", "tr", "true"} {
		path, err := program(name)
		if err != nil && name == "bwrap" {
			continue // Pear then runs without its sandbox, as it would for the user.
		}
		if err = errors.Join(err, os.Symlink(path, filepath.Join(bin, name))); err != nil {
			return err
		}
	}
	return nil
}

// program returns the absolute path of a program.
func program(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
