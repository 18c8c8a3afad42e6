package checkout

import (
	"bytes"
	"context"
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
	Limit   int64    // how many bytes of its ignored files are copied, beside packages
	top     string   // the folder that stands for "/", if Dir is a checkout

	Loans     []Loan    // see With
	Agents    *Leavings // in a run, if Dir is the user's tree
	pythonTop string    // see WithAgentsPython

	Head workspace.Head // for the checkout's own repository
	Refs string
}

// UsersTree returns the work tree as a source, given worktree.copy_limit_mb.
func UsersTree(ctx context.Context, ws *workspace.Workspace, limitMB int) (s Source, err error) {
	s = Source{Dir: ws.Root, Env: process.Environ(), Limit: int64(limitMB) << 20}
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

// distinctive reports whether a folder's path is too long to turn up in a text by chance, as /app might.
func distinctive(dir string) bool { return strings.Count(dir, "/") > 1 }

// moveEnviron points the variables that name the originals at the copies.
func moveEnviron(environ []string, moves []move) []string {
	// Where the home folder is in the tree, such a path is more likely a program's own than the project's.
	inText := slices.DeleteFunc(slices.Clone(moves), func(m move) bool {
		return !distinctive(m.from) || workspace.Within(m.from, process.Getenv(environ, "HOME"))
	})
	moved := slices.Clone(environ)
	for i, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		switch {
		case strings.HasPrefix(name, "PEAR_"), strings.HasPrefix(name, "GIT_"), name == "TMPDIR":
		case listsFolders(name):
			moved[i] = name + "=" + moveFolders(value, moves)
		default:
			moved[i] = name + "=" + string(moveInText([]byte(value), inText))
		}
	}
	return moved
}

// listsFolders reports whether a variable says where programs or packages are.
func listsFolders(variable string) bool {
	searchPaths := []string{"PATH", "PYTHONPATH", "NODE_PATH", "GOPATH", "CLASSPATH", "GEM_PATH", "LD_LIBRARY_PATH"}
	return slices.Contains(searchPaths, variable) || slices.Contains([]string{"VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT"}, variable)
}

// moveFolders moves those of a list of folders of which there are copies.
func moveFolders(list string, moves []move) string {
	dirs := filepath.SplitList(list)
	for i, dir := range dirs {
		if copied := movePath(dir, moves); exists(copied) {
			dirs[i] = copied
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

var pnpmStore = regexp.MustCompile(`(?m)^\s*"?storeDir"?: ["']?(.*?)(?:/v\d+)?["']?,?$`)

// Environ returns the environment, without model keys, in which programs use the checkout's code and packages.
func (c *Checkout) Environ() []string {
	environ := append(moveEnviron(c.source.Env, c.moves), "PWD="+c.Dir)
	// Left to itself, pnpm picks a store by the folder's file system, and then refuses the packages
	// from another. It would also make hard links, through which a write reaches the user's packages.
	installed, _ := os.ReadFile(filepath.Join(c.Dir, "node_modules", ".modules.yaml"))
	if store := pnpmStore.FindSubmatch(installed); store != nil {
		for _, prefix := range []string{"npm_config_", "pnpm_config_"} {
			environ = append(environ, prefix+"store_dir="+string(store[1]), prefix+"package_import_method=clone-or-copy")
		}
	}
	return c.withLentPython(c.withPython(environ))
}

// Installed lists what is directly in the source's folders of packages, and changes when any is installed or removed.
func (s Source) Installed() (entries []string) {
	names := s.Ignored
	if s.top != "" {
		layer, _ := filepath.Rel(s.Dir, s.top+pythonLayer) // Both are absolute.
		names = append(children(s.Dir, layer), names...)
	}
	for _, name := range names {
		places, _ := fs.Glob(os.DirFS(filepath.Join(s.Dir, name)), "lib/*/site-packages")
		for i := range places {
			places[i] = path.Join(name, places[i])
		}
		if path.Base(name) == "node_modules" {
			places = []string{name}
		}
		for _, place := range places {
			entries = append(entries, slices.DeleteFunc(children(s.Dir, place), func(child string) bool { return isPackageCache(child) || path.Base(child) == "__pycache__" })...)
		}
	}
	return entries
}
