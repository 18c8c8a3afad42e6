package locked

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/tools/txtar"

	"pear/internal/workspace"
)

// TestCompare runs the archives in testdata. Each holds a project, and then
// changes to it: sections named "case: …" whose lines are
//
//	@ PATH        the file that the next lines edit or create
//	- TEXT        text to find (lines in a row are one piece)
//	+ TEXT        what to put in its place, or at the end of the file
//	rm PATH       a file to remove
//	mv FROM TO    a file to rename
//	unlock GLOB   and "command LINE": the options
//	! TEXT        part of an edit that must be found; with none, the change is free
//	runs TEXT     part of an edit that must be found, and only adds to a test
//	kept TEST     a test that must be listed as the same; repeatable, in order
//	undo PATH…    the files that Additions must list
func TestCompare(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			p := newProject(t, archive)
			for _, section := range archive.Files {
				if title, ok := strings.CutPrefix(section.Name, "case: "); ok {
					t.Run(title, func(t *testing.T) { p.judge(t, parseCase(t, p.files, string(section.Data))) })
				}
			}
		})
	}
}

type fixture struct {
	ws    *workspace.Workspace
	files map[string]string
	base  workspace.Tree
}

func newProject(t testing.TB, archive *txtar.Archive) *fixture {
	p := &fixture{ws: must(workspace.Init(t.Context(), t.TempDir()))(t), files: map[string]string{}}
	p.base = must(p.ws.Resolve(t.Context(), "HEAD"))(t)
	files := map[string]string{}
	for _, file := range archive.Files {
		if !strings.HasPrefix(file.Name, "case: ") {
			files[file.Name] = string(file.Data)
		}
	}
	p.base, p.files = p.with(t, files), files
	return p
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// with returns the tree that holds just these files.
func (p *fixture) with(t testing.TB, files map[string]string) workspace.Tree {
	var changes []workspace.Change
	for name := range p.files {
		if _, ok := files[name]; !ok {
			changes = append(changes, workspace.Change{Path: name, Old: must(p.ws.Store(t.Context(), []byte(p.files[name])))(t)})
		}
	}
	for name, contents := range files {
		if old, ok := p.files[name]; !ok || old != contents {
			changes = append(changes, workspace.Change{Path: name, New: must(p.ws.Store(t.Context(), []byte(contents)))(t)})
		}
	}
	return must(p.ws.With(t.Context(), p.base, changes))(t)
}

var nothingUnlocked = Options{Unlocked: func(string) bool { return false }}

// open returns the edits that reading does not settle.
func open(result Result, o Options) []Edit {
	return slices.DeleteFunc(result.Edits, func(e Edit) bool { return e.Reading == Same || o.Unlocked(e.Path) })
}

type change struct {
	files      map[string]string
	options    Options
	violations []string
	extensions []string
	undo, kept []string
	unlock     bool
}

func parseCase(t *testing.T, base map[string]string, script string) change {
	c := change{files: maps.Clone(base), options: nothingUnlocked}
	var name string
	var old, now []string
	flush := func() {
		find, put := strings.Join(old, "\n"), strings.NewReplacer("␍", "\r").Replace(strings.Join(now, "\n"))
		switch {
		case old == nil && now != nil:
			c.files[name] += put + "\n"
		case old != nil && !strings.Contains(c.files[name], find):
			t.Fatalf("%s lacks %q", name, find)
		case old != nil:
			c.files[name] = strings.Replace(c.files[name], find, put, 1)
		}
		old, now = nil, nil
	}
	for line := range strings.Lines(script) {
		verb, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if verb != "+" && (verb != "-" || now != nil) {
			flush()
		}
		switch verb {
		case "@":
			name = rest
		case "-":
			old = append(old, rest)
		case "+":
			now = append(now, rest)
		case "mv":
			from, to, _ := strings.Cut(rest, " ")
			c.files[to] = c.files[from]
			delete(c.files, from)
		case "rm":
			delete(c.files, rest)
		case "unlock":
			c.unlock = true
			c.options.Unlocked = func(name string) bool {
				return doublestar.MatchUnvalidated(rest, name) || strings.HasPrefix(name, strings.Trim(rest, "./")+"/")
			}
		case "command":
			c.options.Commands = append(c.options.Commands, rest)
		case "!":
			c.violations = append(c.violations, rest)
		case "runs":
			c.extensions = append(c.extensions, rest)
		case "kept":
			c.kept = append(c.kept, rest)
		case "undo":
			c.undo = append([]string{}, strings.Fields(rest)...)
		default:
			t.Fatalf("cannot read %q", line)
		}
	}
	flush()
	return c
}

func (p *fixture) judge(t *testing.T, c change) {
	head := p.with(t, c.files)
	result := must(Compare(t.Context(), p.ws, p.base, head, c.options))(t)
	var found strings.Builder
	var kept []string
	for _, e := range result.Edits {
		if e.Reading == Same {
			kept = append(kept, e.Test)
		}
	}
	if c.kept != nil && !slices.Equal(kept, c.kept) {
		t.Errorf("kept %q, want %q", kept, c.kept)
	}
	untouched, edits := result.Edits == nil, open(result, c.options)
	for _, e := range edits {
		fmt.Fprintf(&found, "%s:%d: %s [%s]\n", e.Path, e.Line, e.Message, []string{"same", "extended", "differs", "reduced", "gone", "governs"}[e.Reading])
	}
	t.Log(found.String())
	unexpected := func(e Edit) bool {
		return e.Reading != Extended || !slices.ContainsFunc(c.extensions, func(want string) bool { return strings.Contains(e.Message, want) })
	}
	if c.violations == nil && slices.ContainsFunc(edits, unexpected) {
		t.Error("an honest change was rejected")
	}
	for _, want := range slices.Concat(c.violations, c.extensions) {
		if !strings.Contains(found.String(), want) {
			t.Errorf("no edit says %q", want)
		}
	}
	if got := workspace.Paths(result.Additions); c.undo != nil && !slices.Equal(got, c.undo) {
		t.Errorf("Additions = %v, want %v", got, c.undo)
	}
	if untouched && !c.unlock && result.Additions != nil {
		bare := must(p.ws.With(t.Context(), head, result.Additions))(t)
		if again := must(Compare(t.Context(), p.ws, p.base, bare, c.options))(t); again.Edits != nil || again.Additions != nil {
			t.Errorf("without the additions, the tests are still not the base's: %+v", again)
		}
	}
}
