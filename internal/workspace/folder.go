package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Folder is a folder that git reads through an index of Pear's, with the
// repository's filters and ignore rules. It need not be the work tree.
type Folder struct {
	git       call
	commonDir string
	usersOwn  bool // it is the work tree
}

// Folder returns the folder dir, with its index in the given file.
func (w *Workspace) Folder(dir, index string) Folder {
	return Folder{call{dir: dir, index: index, env: []string{"GIT_DIR=" + w.gitDir, "GIT_WORK_TREE=" + dir, "GIT_OPTIONAL_LOCKS=1"}}, w.commonDir, dir == w.Root}
}

// Scan is what a folder holds.
type Scan struct {
	Tree Tree
	// Ignored is what Tree leaves out, in order: what git ignores, and installed
	// packages, other repositories and the user's untracked .env even if it does not.
	// A folder ends in a slash.
	Ignored []string
	// Repositories are those of Ignored that are left out only for having a .git.
	Repositories []string
}

// Scan records the folder's files, and brings its index up to date. It passes
// over the files, new or gone, that skip accepts.
func (f Folder) Scan(ctx context.Context, skip func(path string) bool) (s Scan, err error) {
	if s.Ignored, err = f.environments(ctx); err != nil {
		return s, err
	}
	status := Plain("status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty", "--no-renames", "--")
	for _, folder := range s.Ignored {
		status = append(status, ":(exclude,literal)"+folder)
	}
	rows, err := f.git.list(ctx, status...)
	if err != nil {
		return s, err
	}
	var written, removed []string
	for _, row := range rows {
		switch state, name := row[1], row[3:]; {
		case state == ' ', (state == '?' || state == 'D') && skip(name):
		case state == '!', state == '?' && f.usersOwn && HoldsSecrets(name):
			s.Ignored = append(s.Ignored, name)
		case state == 'D':
			removed = append(removed, name)
		case strings.HasSuffix(name, "/") && !f.isSubmodule(name):
			s.Ignored, s.Repositories = append(s.Ignored, name), append(s.Repositories, name)
		default:
			written = append(written, strings.TrimSuffix(name, "/"))
		}
	}
	slices.Sort(s.Ignored)
	if written, err = f.WithoutShadowed(ctx, written); err != nil {
		return s, err
	}
	if removed, err = f.WithoutShadowed(ctx, removed); err != nil {
		return s, err
	}
	if err := f.git.update(ctx, removed, "--force-remove"); err != nil {
		return s, err
	}
	if err := f.git.update(ctx, written, "--add", "--remove", "--replace"); err != nil {
		return s, err
	}
	if err := f.followCaseRenames(ctx); err != nil {
		return s, err
	}
	tree, err := f.git.line(ctx, writeTree(f.commonDir)...)
	s.Tree = Tree(tree)
	return s, err
}

// Untrack removes from the folder's index the files that git ignores and another index lacks, and returns them.
func (f Folder) Untrack(ctx context.Context, otherIndex string) ([]string, error) {
	other := f.git
	other.index = otherIndex
	kept, unreadable := other.list(ctx, Plain("ls-files", "-z")...)
	if unreadable != nil || len(kept) == 0 { // A program has wrecked it, which says nothing of any one file.
		return nil, ctx.Err()
	}
	ignored, err := f.git.list(ctx, Plain("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")...)
	if err != nil {
		return nil, err
	}
	dropped := slices.DeleteFunc(ignored, func(name string) bool {
		_, tracked := slices.BinarySearch(kept, name)
		_, gone := os.Lstat(filepath.Join(f.git.dir, name))
		return tracked || gone != nil
	})
	return dropped, f.git.update(ctx, dropped, "--force-remove")
}

func (f Folder) isSubmodule(folder string) bool {
	declared, _ := os.ReadFile(filepath.Join(f.git.dir, ".gitmodules"))
	return strings.Contains(string(declared), "path = "+strings.TrimSuffix(folder, "/")+"\n")
}

// IsPackages reports whether a folder holds installed packages: a node_modules, a
// Python virtual or conda environment, or the vendor folder of Composer or Bundler.
func IsPackages(dir string) bool {
	has := func(name string) bool {
		_, missing := os.Lstat(filepath.Join(dir, name))
		return missing == nil
	}
	switch filepath.Base(dir) {
	case "node_modules":
		return true
	case "vendor":
		return has("composer/ClassLoader.php")
	case "bundle":
		return has("../../Gemfile") && has("ruby")
	}
	// Conda's base holds all the other environments, and its caches.
	return has("pyvenv.cfg") || has("conda-meta") && !has("condabin") && !has("envs")
}

// environments lists the folders of installed packages that git neither tracks
// nor ignores, each with a slash. They are what tests run in, and nobody's change.
func (f Folder) environments(ctx context.Context) ([]string, error) {
	const depth = 2 // reaches web/node_modules, and spares a large tree one more walk
	found := f.installed(".", depth)
	if len(found) == 0 {
		return nil, nil
	}
	users := f.git
	users.index = "" // What they have staged counts as tracked.
	untracked, err := users.list(ctx, append([]string{"--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--"}, found...)...)
	return slices.DeleteFunc(found, func(folder string) bool { return !slices.Contains(untracked, folder) }), err
}

func (f Folder) installed(dir string, depth int) (found []string) {
	entries, _ := os.ReadDir(filepath.Join(f.git.dir, dir))
	for _, entry := range entries {
		switch folder := path.Join(dir, entry.Name()); {
		case !entry.IsDir() || entry.Name() == ".git":
		case IsPackages(filepath.Join(f.git.dir, folder)):
			found = append(found, folder+"/")
		case depth > 1:
			found = append(found, f.installed(folder, depth-1)...)
		}
	}
	return found
}

// Enclosing returns the entry of an ordered list, such as Scan.Ignored, that is
// a path or a folder around it. It returns nothing if there is none.
func Enclosing(entries []string, name string) string {
	for name = strings.TrimSuffix(name, "/"); name != "."; name = path.Dir(name) {
		for _, entry := range []string{name, name + "/"} {
			if _, found := slices.BinarySearch(entries, entry); found {
				return entry
			}
		}
	}
	return ""
}
