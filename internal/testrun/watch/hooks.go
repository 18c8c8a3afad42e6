package watch

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pear/internal/process"
)

//go:embed hooks
var hooks embed.FS

// homeVariable tells the file in a virtual environment that its Python is watched.
const homeVariable = "PEAR_WATCH"

// install writes the hooks to a new folder.
func (w Watcher) install() (home string, remove func(), err error) {
	var made []string
	remove = func() {
		for _, name := range made {
			_ = os.RemoveAll(name) // What stays is inert without the variables.
		}
	}
	if home, err = os.MkdirTemp("", "pear-watch-"); err != nil {
		return "", remove, err
	}
	made = append(w.hookVenv(), home)
	if home, err = filepath.EvalSymlinks(home); err != nil { // Node knows its hook by the real path.
		return "", remove, err
	}
	for _, dir := range []string{"bin", "calls", "python"} {
		err = errors.Join(err, os.Mkdir(filepath.Join(home, dir), 0o700))
	}
	for _, name := range []string{"meet.sh", "shim.sh", "hook.cjs", "python/pear_watch.py", "python/sitecustomize.py"} {
		source, unread := hooks.ReadFile("hooks/" + filepath.Base(name))
		source = bytes.ReplaceAll(source, []byte("HOME_PATH"), []byte(Quote(home)))
		err = errors.Join(err, unread, os.WriteFile(filepath.Join(home, name), source, 0o700))
	}
	for _, program := range slices.Compact(slices.Sorted(slices.Values(w.Programs))) {
		err = errors.Join(err, os.Symlink("../shim.sh", filepath.Join(home, "bin", program)))
	}
	return home, remove, err
}

// hookVenv returns the files that it made.
func (w Watcher) hookVenv() (made []string) {
	if w.Venv == "" {
		return nil
	}
	line := fmt.Sprintf("import os, sys; home = os.environ.get(%q); home and (sys.path.append(home + '/python'), __import__('pear_watch'))\n", homeVariable)
	folders, _ := filepath.Glob(filepath.Join(w.Venv, "lib", "*", "site-packages")) // The pattern is sound.
	for _, folder := range folders {
		name := filepath.Join(folder, "pear_watch.pth")
		if os.WriteFile(name, []byte(line), 0o644) == nil { // The other hooks serve most commands.
			made = append(made, name)
		}
	}
	return made
}

func nodeOption(home string) string { return `--require "` + home + `/hook.cjs"` }

func withHooks(env []string, home string) []string {
	before := func(name, dir string) string {
		return name + "=" + strings.TrimSuffix(filepath.Join(home, dir)+":"+process.Getenv(env, name), ":")
	}
	options := strings.TrimSpace(process.Getenv(env, "NODE_OPTIONS") + " " + nodeOption(home))
	return append(slices.Clip(env), before("PATH", "bin"), before("PYTHONPATH", "python"), "NODE_OPTIONS="+options, homeVariable+"="+home)
}

// withoutHooks returns an environment in which nothing is watched: a test may start a runner of its own.
func withoutHooks(env []string, home string) (plain []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		switch name {
		case homeVariable, "PEAR_TRIED":
			continue
		case "NODE_OPTIONS":
			value = strings.TrimSpace(strings.ReplaceAll(value, nodeOption(home), ""))
		case "PATH", "PYTHONPATH":
			dirs := slices.DeleteFunc(filepath.SplitList(value), func(dir string) bool { return filepath.Dir(dir) == home })
			value = strings.Join(dirs, ":")
		default:
			plain = append(plain, entry)
			continue
		}
		if value != "" {
			plain = append(plain, name+"="+value)
		}
	}
	return plain
}
