package eval

import (
	"cmp"
	"context"
	"embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"pear/internal/fault"
	"pear/internal/text"
	"pear/internal/workspace"
)

// All is the name that stands for every built-in eval.
const All = "all"

//go:embed builtin/*.txtar
var builtIn embed.FS

// Find returns the evals that some names or paths stand for, in order of name.
// A relative path starts at dir.
func Find(ctx context.Context, dir string, keys text.Redactor, subjects ...string) (evals []*Eval, err error) {
	for _, subject := range subjects {
		found, err := findBuiltIn(subject)
		if err == nil && len(found) == 0 {
			found, err = findOnDisk(ctx, dir, subject)
		}
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			e.keys = keys
		}
		evals = append(evals, found...)
	}
	slices.SortFunc(evals, func(a, b *Eval) int { return cmp.Compare(a.Name, b.Name) })
	for i := 1; i < len(evals); i++ {
		if evals[i].Name == evals[i-1].Name {
			return nil, fault.New(fault.Input, "two evals are named %s", evals[i].Name).Hint("Name each eval only once. If they are different evals, name the folder that holds both.")
		}
	}
	return evals, nil
}

func builtInNames() (names []string) {
	entries, _ := builtIn.ReadDir("builtin")
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".txtar"))
	}
	return names
}

func builtInFolder(name string) (fs.FS, error) {
	data, err := builtIn.ReadFile("builtin/" + name + ".txtar")
	if err != nil {
		return nil, unknown(name)
	}
	return txtar.FS(txtar.Parse(data))
}

func unknown(name string) error {
	return fault.New(fault.Input, "there is no eval %q", name).Hint("Name a folder, %q, or one of: %s.", All, strings.Join(builtInNames(), ", "))
}

func findBuiltIn(subject string) (evals []*Eval, err error) {
	for _, name := range builtInNames() {
		if subject != name && subject != All {
			continue
		}
		folder, err := builtInFolder(name)
		if err != nil {
			return nil, err
		}
		e, err := readFolder(folder, name)
		if err != nil {
			return nil, err
		}
		evals = append(evals, e)
	}
	return evals, nil
}

// Copy writes a built-in eval to a new folder, as a start for one's own.
func Copy(name, dir string) error {
	folder, err := builtInFolder(name)
	if err != nil {
		return err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fault.New(fault.Input, "%s is not empty", dir).Hint("Name a new folder.")
	}
	return os.CopyFS(dir, folder)
}

func findOnDisk(ctx context.Context, dir, subject string) (evals []*Eval, err error) {
	top := subject
	if !filepath.IsAbs(top) {
		top = filepath.Join(dir, top)
	}
	if top, err = filepath.EvalSymlinks(top); err != nil {
		return nil, unknown(subject)
	}
	var history []string // Git holds a copy of every secret.
	if ws, err := workspace.Open(ctx, top); err == nil {
		history = []string{filepath.Dir(ws.StateDir())}
	}
	err = filepath.WalkDir(top, func(at string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type().IsRegular() {
			return cmp.Or(err, ctx.Err())
		}
		if at != top && (strings.HasPrefix(entry.Name(), ".") || isByproduct(entry.Name())) {
			return skip(entry)
		}
		e, err := read(at, nameOf(top, at))
		if e == nil {
			return err
		}
		e.secrets = append(e.secrets, history...)
		evals = append(evals, e)
		return skip(entry)
	})
	if err == nil && len(evals) == 0 {
		err = fault.New(fault.Input, "%s holds no eval", subject).Hint("%s An Exercism-style exercise has %s.", layoutHint, exerciseConfig)
	}
	return evals, err
}

// skip passes over a folder's contents. Walking never enters a link to one.
func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// read returns the eval in dir, or nil if that is not one.
func read(dir, name string) (e *Eval, err error) {
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, nil //nolint:nilerr // A dead link is no eval.
	}
	folder, secrets := os.DirFS(dir), []string{filepath.Join(dir, hiddenDir), filepath.Join(dir, referenceDir)}
	switch {
	case exists(folder, exerciseConfig):
		e, err = readExercise(folder, name)
		secrets = []string{dir}
	case isFolder(folder):
		e, err = readFolder(folder, name)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, fault.New(fault.Input, "the eval in %s: %w", dir, err).Hint("%s", cmp.Or(fault.HintOf(err), layoutHint))
	}
	e.dir, e.secrets = dir, secrets
	return e, nil
}

// nameOf names an eval by its path from top, without the part that every
// Exercism track repeats.
func nameOf(top, dir string) string {
	rel, err := filepath.Rel(top, dir)
	if err != nil || rel == "." {
		return filepath.Base(top)
	}
	return path.Clean(strings.Replace("/"+filepath.ToSlash(rel), "/exercises/practice/", "/", 1))[1:]
}
