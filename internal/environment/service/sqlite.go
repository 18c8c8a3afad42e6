package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pear/internal/environment/address"
	"pear/internal/environment/database"
	"pear/internal/environment/migration"
	"pear/internal/project"
	"pear/internal/workspace"
)

// An ignored SQLite file is copied into a checkout like any other. But it has the user's schema,
// and not the tree's, so it is built afresh too. Its template is a folder in Pear's state.

// movedFolder takes the files that lie outside the project. It is in the checkout, and in no snapshot of that.
const movedFolder = ".git/pear-databases"

var (
	sqliteName = regexp.MustCompile(`\.(db3?|sqlite3?)$`)
	// sqliteValue matches a URL or a path. Its group is the path, if that may be absolute.
	sqliteValue = regexp.MustCompile(`^(?:(?:jdbc:)?sqlite3?(?:\+\w+)?:|file:)?(?:/*(/[^?:]*)|[^?:]*)\.(?:db3?|sqlite3?)(?:\?.*)?$`)
	// journals are the endings of the files that are a part of a database.
	journals = []string{"", "-wal", "-shm", "-journal"}
)

// sqliteVariables lists the variables that name a SQLite file of the application's.
func (f *findings) sqliteVariables() (variables []*address.Variable) {
	for _, layer := range f.layers() {
		for _, v := range layer.Variables {
			isURL := strings.HasPrefix(v.Value, "sqlite") || strings.HasPrefix(v.Value, "file:")
			isNamed := strings.Contains(v.Name, "DB") || strings.Contains(v.Name, "DATABASE") || strings.Contains(v.Name, "SQLITE")
			if (isURL || isNamed) && sqliteValue.MatchString(v.Value) && !deployed.MatchString(path.Base(layer.Label)) {
				variables = append(variables, v)
			}
		}
	}
	return variables
}

// outsideFile returns the file that a variable names by its absolute path, if that is outside a folder.
func outsideFile(v *address.Variable, dir string) string {
	stem := sqliteValue.FindStringSubmatch(v.Value)[1]
	if stem == "" {
		return ""
	}
	_, rest, _ := strings.Cut(v.Value, stem)
	file, _, _ := strings.Cut(stem+rest, "?")
	if !isSQLite(file) || workspace.Within(dir, file) {
		return ""
	}
	return file
}

// moveSQLite gives the checkout a copy of each file outside it that a variable names.
func (p *provision) moveSQLite() error {
	for _, v := range p.sqliteVariables() {
		file := outsideFile(v, p.Site.Dir)
		if file == "" || v.Changed() || matchesAny(p.Settings.Shared, v.Name) {
			continue
		}
		moved := filepath.Join(p.Site.Dir, movedFolder, file)
		if err := copyDatabase(file, moved); err != nil {
			return err
		}
		v.Set(strings.Replace(v.Value, file, moved, 1))
	}
	return nil
}

// sqliteSteps returns the steps of the tools that build a SQLite file which the checkout has a use for.
func (p *provision) sqliteSteps(ctx context.Context) []migration.Step {
	variables := p.sqliteVariables()
	if len(variables) == 0 && !slices.ContainsFunc(untrackedFiles(p.Site.Dir, p.Ignored), sqliteName.MatchString) {
		return nil
	}
	if slices.ContainsFunc(variables, func(v *address.Variable) bool { return matchesAny(p.Settings.Shared, v.Name) }) {
		return nil
	}
	// A tool would change a database that is in the tree.
	if slices.ContainsFunc(p.recipe.Files, func(f workspace.File) bool { return sqliteName.MatchString(f.Path) && !project.IsTest(f.Path) }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.recipe.steps()), func(step migration.Step) bool {
		obeyed := slices.ContainsFunc(variables, func(v *address.Variable) bool { return p.recipe.obeys(ctx, step, v.Name) })
		return step.Fixed != "" || !step.SQLite && !obeyed
	})
}

// migrateSQLite runs some steps where there is no database on a server. If they make no
// SQLite file either, nothing can stand for their work, and they run every time.
func (p *provision) migrateSQLite(ctx context.Context, steps []migration.Step) error {
	template := filepath.Join(sqliteTemplates(p.Workspace), p.sqliteKey())
	if files := sqliteFiles(template, nil); len(files) > 0 && p.copyIn(template, files) == nil {
		return os.Chtimes(template, time.Now(), time.Now())
	}
	root, aside := p.Site.Dir, filepath.Join(p.Slot, "set-aside")
	defer os.RemoveAll(aside)
	before := sqliteFiles(root, p.recipe.Files)
	for _, name := range before {
		if err := errors.Join(copyDatabase(filepath.Join(root, name), filepath.Join(aside, name)), removeDatabase(filepath.Join(root, name))); err != nil {
			return err
		}
	}
	ok, err := p.migrate(ctx, steps, p.exported())
	built := sqliteFiles(root, p.recipe.Files)
	for _, name := range built {
		if !slices.Contains(before, name) {
			p.made = append(p.made, filepath.Join(root, name))
		}
	}
	if ok && len(built) > 0 {
		saveSQLite(root, built, template)
	}
	unbuilt := slices.DeleteFunc(before, func(name string) bool { return ok && slices.Contains(built, name) })
	for _, name := range unbuilt {
		err = errors.Join(err, copyDatabase(filepath.Join(aside, name), filepath.Join(root, name)))
	}
	return err
}

// sqliteKey names a template by the migrations, and by where the variables have them put the files.
func (p *provision) sqliteKey() string {
	sum := sha256.New()
	fmt.Fprintln(sum, p.recipe.key())
	for _, v := range p.sqliteVariables() {
		fmt.Fprintln(sum, v.Name, strings.ReplaceAll(v.New(), p.Site.Dir, ""))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// copyIn copies some databases from a folder into the checkout.
func (p *provision) copyIn(from string, names []string) error {
	for _, name := range names {
		to := filepath.Join(p.Site.Dir, name)
		if !workspace.Reachable(p.Site.Dir, name) {
			return fs.ErrPermission
		}
		if !isSQLite(to) {
			p.made = append(p.made, to)
		}
		if err := copyDatabase(filepath.Join(from, name), to); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) removeMade() (err error) {
	for _, file := range s.made {
		err = errors.Join(err, removeDatabase(file))
	}
	s.made = nil
	return err
}

func sqliteTemplates(ws *workspace.Workspace) string {
	return filepath.Join(ws.StateDir(), "databases")
}

// saveSQLite keeps some files as a template, and drops the oldest others. Without a template only time is lost.
func saveSQLite(root string, names []string, template string) {
	home := filepath.Dir(template)
	_ = os.MkdirAll(home, 0o700) // MkdirTemp says if it failed.
	draft, err := os.MkdirTemp(home, "draft")
	if err != nil {
		return
	}
	defer os.RemoveAll(draft)
	for _, name := range names {
		err = errors.Join(err, copyDatabase(filepath.Join(root, name), filepath.Join(draft, name)))
	}
	if err != nil || os.Rename(draft, template) != nil {
		return
	}
	used := func(entry fs.DirEntry) time.Time {
		if info, err := entry.Info(); err == nil {
			return info.ModTime()
		}
		return time.Time{}
	}
	entries, _ := os.ReadDir(home)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return used(b).Compare(used(a)) })
	for _, entry := range entries[min(len(entries), database.KeptTemplates):] {
		_ = os.RemoveAll(filepath.Join(home, entry.Name()))
	}
}

// sqliteFiles lists the databases in a folder, apart from those of a tree and of installed packages.
func sqliteFiles(root string, tree []workspace.File) (names []string) {
	for _, top := range []string{".", movedFolder} {
		_ = fs.WalkDir(os.DirFS(root), top, func(name string, entry fs.DirEntry, err error) error { // What cannot be listed, no tool has built.
			if err != nil || name == top {
				return nil
			}
			if entry.IsDir() && (name == ".git" || top == "." && (project.IsInstalled(name+"/") || workspace.IsPackages(filepath.Join(root, name)))) {
				return fs.SkipDir
			}
			if _, tracked := workspace.Find(tree, name); !tracked && sqliteName.MatchString(name) && isSQLite(filepath.Join(root, name)) {
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}

func isSQLite(file string) bool {
	const header = "SQLite format 3"
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	opened, err := os.Open(file)
	if err != nil {
		return false
	}
	defer opened.Close()
	start, _ := io.ReadAll(io.LimitReader(opened, int64(len(header)))) // What cannot be read is not one.
	return string(start) == header
}

func removeDatabase(file string) (err error) {
	for _, ending := range journals {
		err = errors.Join(err, os.RemoveAll(file+ending))
	}
	return err
}

func copyDatabase(from, to string) error {
	if err := errors.Join(removeDatabase(to), os.MkdirAll(filepath.Dir(to), 0o755)); err != nil {
		return err
	}
	for _, ending := range journals {
		if err := copyFile(from+ending, to+ending); err != nil && (ending == "" || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	copied, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, original)
	return errors.Join(err, copied.Close())
}
