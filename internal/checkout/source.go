package checkout

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/process"
	"pear/internal/workspace"
)

// Source is where a checkout gets what no tree holds: the user's tree, or another checkout.
type Source struct {
	Dir     string
	Ignored []string // as workspace.Scan has it
	Env     []string // for programs that run in Dir
	Earlier []string // the folders that Dir is a copy of, to which installed packages may still point

	Head workspace.Head // for the checkout's own repository
	Refs string
}

// UsersTree returns the work tree as a source.
func UsersTree(ctx context.Context, ws *workspace.Workspace) (s Source, err error) {
	s = Source{Dir: ws.Root, Env: process.Environ()}
	if s.Ignored, err = ws.Ignored(ctx); err != nil {
		return s, err
	}
	if s.Head, err = ws.Head(ctx); err != nil {
		return s, err
	}
	s.Refs, err = ws.Refs(ctx)
	return s, err
}

// move says that a copy of one folder is at another.
type move struct{ from, to string }

func movePath(name string, moves []move) string {
	for _, m := range moves {
		if rest, found := strings.CutPrefix(name, m.from); found && (rest == "" || rest[0] == '/') {
			return m.to + rest
		}
	}
	return name
}

var nameByte = regexp.MustCompile(`[\w.-]|[^[:ascii:]]`)

// moveInText rewrites the whole paths in a text file, such as a script's interpreter or an editable install's folder.
func moveInText(text []byte, moves []move) []byte {
	if bytes.IndexByte(text, 0) >= 0 {
		return text
	}
	inName := func(i int) bool { return i >= 0 && i < len(text) && nameByte.Match(text[i:i+1]) }
	for _, m := range moves {
		for done := 0; ; {
			i := bytes.Index(text[done:], []byte(m.from))
			if i < 0 {
				break
			}
			if start, end := done+i, done+i+len(m.from); inName(start-1) || inName(end) {
				done = end
			} else {
				text, done = slices.Concat(text[:start], []byte(m.to), text[end:]), start+len(m.to)
			}
		}
	}
	return text
}

// moveEnviron points the variables that say where programs and packages are at the copies that exist.
func moveEnviron(environ []string, moves []move) []string {
	moved := slices.Clone(environ)
	for i, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if !strings.HasSuffix(name, "PATH") && !slices.Contains([]string{"VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT"}, name) {
			continue
		}
		dirs := filepath.SplitList(value)
		for j, dir := range dirs {
			if copied := movePath(dir, moves); copied != dir && exists(copied) {
				dirs[j] = copied
			}
		}
		moved[i] = name + "=" + strings.Join(dirs, string(filepath.ListSeparator))
	}
	return moved
}

var pnpmStore = regexp.MustCompile(`(?m)^\s*"?storeDir"?: ["']?(.*?)(?:/v\d+)?["']?,?$`)

//go:embed sitecustomize.py
var siteCustomize string

// Environ returns the environment, without model keys, in which programs use the checkout's code and packages.
func (c *Checkout) Environ() []string {
	environ := append(moveEnviron(c.source.Env, c.moves), "PWD="+c.Dir)
	// Left to itself, pnpm picks a store by the folder's file system, and then refuses the packages
	// from another. It and uv would also make hard links, through which a write reaches the user's packages.
	installed, _ := os.ReadFile(filepath.Join(c.Dir, "node_modules", ".modules.yaml"))
	if store := pnpmStore.FindSubmatch(installed); store != nil {
		for _, prefix := range []string{"npm_config_", "pnpm_config_"} {
			environ = append(environ, prefix+"store_dir="+string(store[1]), prefix+"package_import_method=clone-or-copy")
		}
	}
	if !c.hasPython {
		return environ
	}
	return append(environ, "UV_LINK_MODE=copy", "PYTHONPATH="+strings.TrimSuffix(c.file("python")+":"+process.Getenv(environ, "PYTHONPATH"), ":"))
}

// redirectPython has every Python, even one that Pear did not copy, import the
// checkout's code where an editable install points at the source's.
func (c *Checkout) redirectPython(files []workspace.File) error {
	c.hasPython = slices.ContainsFunc(files, func(f workspace.File) bool { return strings.HasSuffix(f.Path, ".py") })
	if !c.hasPython {
		return nil
	}
	folders, _ := json.Marshal(append([]string{c.Dir, c.source.Dir}, c.source.Earlier...)) // Strings always have a JSON form.
	script := fmt.Appendf(nil, "FOLDERS = %s\n%s", folders, siteCustomize)
	if written, _ := os.ReadFile(c.file("python/sitecustomize.py")); bytes.Equal(written, script) {
		return nil
	}
	return errors.Join(os.RemoveAll(c.file("python")), os.Mkdir(c.file("python"), 0o755), os.WriteFile(c.file("python/sitecustomize.py"), script, 0o644))
}

// Installed lists what is directly in the source's folders of packages, and changes when any is installed or removed.
func (s Source) Installed() (entries []string) {
	for _, name := range s.Ignored {
		places, _ := fs.Glob(os.DirFS(s.Dir), path.Join(name, "lib/*/site-packages"))
		if path.Base(name) == "node_modules" {
			places = []string{name}
		}
		for _, place := range places {
			entries = append(entries, slices.DeleteFunc(children(s.Dir, place), func(child string) bool { return isPackageCache(child) || path.Base(child) == "__pycache__" })...)
		}
	}
	return entries
}
