package migration

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pear/internal/project"
	"pear/internal/workspace"
)

// This file says which of a tree's files its database is built from. To count
// a file too many costs a little time; to miss one would test an old schema.

var (
	// The packages may bring migrations of their own.
	lockFile = regexp.MustCompile(`(^|/)([\w-]+\.lockb?|[\w-]+-lock\.(json|yaml)|requirements[\w-]*\.txt)$`)
	// ownInput matches what a command of the project's own is likely to read.
	ownInput = regexp.MustCompile(`(?i)migrat|schema\b|seed|(^|/)(db|database|sql|fixtures)/`)

	token       = regexp.MustCompile(`(["'` + "`" + `]|=\s*)?(?:%\(here\)s/|\$\{?\w+\}?/)?([\w@./-]+)`)
	comment     = regexp.MustCompile(`(?m)^\s*(#|//|;).*`)
	changesDir  = regexp.MustCompile(`(?:\bcd|--prefix|--directory|--cwd|--dir|-C)[ =]["']?([\w./-]+)`)
	runsScripts = regexp.MustCompile(`\b(npm|pnpm|yarn|bun)\b`)
)

// Key is the same for two trees of which some steps build the same database.
func Key(p Project, steps []Step) string {
	in := inputs{Project: p, files: map[string]bool{}}
	own := false
	for _, step := range steps {
		if step.Tool == "" {
			own = true
			in.addCommand(step.Command, ".", 3)
		}
	}
	for _, step := range Detect(p) { // The project's own command is likely to start one of these.
		for _, name := range step.Settings {
			in.addSettings(name, step)
		}
	}
	// Without migrations, a command builds the database from the code, such as its models.
	fromCode := own && !slices.ContainsFunc(p.Files, func(f workspace.File) bool { return project.IsMigration(f.Path) || path.Ext(f.Path) == ".sql" })
	sum := sha256.New()
	fmt.Fprintln(sum, steps)
	for _, file := range p.Files {
		if in.counts(file.Path, own, fromCode) {
			fmt.Fprintln(sum, file.Path, file.Blob)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// inputs gathers the files that commands and settings name.
type inputs struct {
	Project
	files map[string]bool
}

func (in inputs) counts(name string, own, fromCode bool) bool {
	switch extension := path.Ext(name); {
	case extension == ".md", project.NamedAsTest(name):
		return false
	case in.files[name], project.IsMigration(name), extension == ".sql", extension == ".prisma":
		return true
	case strings.Contains(path.Base(name), "lock"), strings.Contains(name, "requirements"):
		return lockFile.MatchString(name)
	}
	return fromCode || own && ownInput.MatchString(name)
}

// addSettings adds a tool's settings, and the folders and files that they name, such as that of its migrations.
func (in inputs) addSettings(name string, step Step) {
	in.files[name] = true
	if path.Base(name) == "env.py" {
		for _, file := range in.within(path.Join(path.Dir(name), "versions")) {
			in.files[file.Path] = true
		}
	}
	if path.Ext(name) != ".py" { // Those name the whole application.
		in.addNamed(in.Read(name), step.Dir, 0)
	}
}

// addCommand adds what a command line names, through the scripts of package.json too.
func (in inputs) addCommand(line, dir string, depth int) {
	if moved := changesDir.FindStringSubmatch(line); moved != nil {
		dir, line = path.Join(dir, moved[1]), changesDir.ReplaceAllString(line, "")
	}
	words := strings.Fields(line)
	in.addNamed(`"`+strings.Join(words, ` "`), dir, depth)
	if depth == 0 {
		return
	}
	for program, file := range map[string]string{"make": "Makefile", "just": "justfile", "task": "Taskfile.yml"} {
		if slices.Contains(words, program) {
			in.addFile(path.Join(dir, file), 1)
		}
	}
	if !runsScripts.MatchString(line) {
		return
	}
	manifest := path.Join(dir, "package.json")
	in.files[manifest] = true
	for name, script := range gjson.Get(in.Read(manifest), "scripts").Map() {
		if slices.Contains(words, name) {
			in.addCommand(script.Str, dir, depth-1)
		}
	}
}

// addNamed adds the files and folders that a text names, from a folder or from one above it.
func (in inputs) addNamed(contents, dir string, depth int) {
	for _, match := range token.FindAllStringSubmatch(comment.ReplaceAllString(contents, ""), -1) {
		quoted, name := match[1] != "", match[2]
		if !quoted && !strings.ContainsAny(name, "./") || strings.Trim(name, "./") == "" {
			continue
		}
		for at := dir; ; at = path.Dir(at) {
			in.addPath(at, name, depth)
			if at == "." {
				break
			}
		}
	}
}

func (in inputs) addPath(dir, name string, depth int) {
	named := path.Join(dir, name)
	if named == "." || strings.HasPrefix(named, "..") {
		return
	}
	for _, file := range in.within(named) {
		in.files[file.Path] = true
	}
	module := path.Join(dir, strings.ReplaceAll(name, ".", "/"))
	stem := strings.TrimSuffix(named, ".js") // TypeScript is imported by that ending.
	for _, file := range []string{named, module + ".py", module + "/__init__.py", stem + ".ts", stem + ".js", stem + ".mjs", stem + ".cjs", stem + ".rb"} {
		in.addFile(file, depth)
	}
}

func (in inputs) addFile(name string, depth int) {
	if !in.has(name) || in.files[name] {
		return
	}
	in.files[name] = true
	if depth > 0 && !slices.Contains([]string{".json", ".sql", ".csv", ".toml"}, path.Ext(name)) {
		in.addNamed(in.Read(name), path.Dir(name), depth-1)
	}
}
