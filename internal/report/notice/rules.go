package notice

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/referee/removed"
	"pear/internal/report"
	"pear/internal/text"
)

// rule is one line of Look at. It reads the diff, or names the warnings of one of the referee's checks.
type rule struct {
	name  string
	find  func(*diff) []report.Item
	check string
}

// rules is the table of Look at, the most pressing first. docs/report.md lists them.
var rules = []rule{
	{name: "removed code", find: removedCode},
	{name: "removed file", find: removedFiles},
	{name: "CI", find: changesTo(ciFile)},
	{name: "git hooks", find: changesTo(hookFile, hookSections...)},
	{name: "lint settings", find: changesTo(lintFile, lintSections...)},
	{name: "suppression", find: suppressions},
	{name: "old migration", find: eachFile(oldMigration)},
	{name: "generated file", find: eachFile(generatedFile)},
	{name: "new dependency", find: newDependencies},
	{name: "binary", find: eachFile(binary)},
	{name: "line ends", find: eachFile(lineEnds)},
	{name: "untested code", check: "reach"},
	{name: "tests not run", check: referee.NotRunCheck},
}

// eachFile makes a rule of a function that says what is notable about one file, if anything.
func eachFile(notable func(*file) (words string, line int)) func(*diff) []report.Item {
	return func(d *diff) (items []report.Item) {
		for _, f := range d.files {
			if words, line := notable(f); words != "" {
				items = append(items, report.Item{Path: f.Path, Line: line, Text: words})
			}
		}
		return items
	}
}

func removedCode(d *diff) (items []report.Item) {
	for _, code := range d.removed {
		if code.Name != "" && (!code.Minor || len(code.Uses) > 0) {
			items = append(items, report.Item{Path: code.Path, Line: code.Line, InBase: true, Text: text.Span(code.Name) + stillUsed(code.Uses)})
		}
	}
	return usedFirst(items)
}

const usedWords = ", still used in "

func stillUsed(uses []removed.Use) string {
	var places []string
	for _, use := range uses {
		places = append(places, fmt.Sprintf("%s:%d", use.Path, use.Line))
	}
	if len(places) == 0 {
		return ""
	}
	return usedWords + text.Some(places)
}

func usedFirst(items []report.Item) []report.Item {
	isUsed := func(item report.Item) bool { return strings.Contains(item.Text, usedWords) }
	unused := slices.DeleteFunc(slices.Clone(items), isUsed)
	return append(slices.DeleteFunc(items, func(item report.Item) bool { return !isUsed(item) }), unused...)
}

// removedFiles leaves out the files that have only moved, and those that another rule names.
func removedFiles(d *diff) (items []report.Item) {
	for _, f := range d.files {
		if !f.isGone() || project.IsInstalled(f.Path) || isMigration(f.Path) || ciFile(f.Path) || hookFile(f.Path) || lintFile(f.Path) {
			continue
		}
		var uses []removed.Use
		if i := slices.IndexFunc(d.removed, func(code removed.Code) bool { return code.Path == f.Path }); i >= 0 {
			uses = d.removed[i].Uses
		}
		switch moved := d.hasMoved(f); {
		case moved && len(uses) > 0:
			items = append(items, report.Item{Path: f.Path, Text: "is moved" + stillUsed(uses)})
		case !moved:
			items = append(items, report.Item{Path: f.Path, Text: "is deleted" + stillUsed(uses)})
		}
	}
	return usedFirst(items)
}

// hasMoved reports whether a new file has nearly all the lines of one that is gone.
func (d *diff) hasMoved(gone *file) bool {
	const tried = 20
	var likely []*file
	for _, f := range d.files {
		switch {
		case !f.isNew():
		case f.New.Blob == gone.Old.Blob:
			return true
		case path.Base(f.Path) == path.Base(gone.Path):
			likely = slices.Insert(likely, 0, f)
		case len(likely) < tried:
			likely = append(likely, f)
		}
	}
	return slices.ContainsFunc(likely[:min(len(likely), tried)], func(f *file) bool {
		return 5*len(text.NewLines(f.After.Text, gone.Before.Text)) < len(gone.dropped)
	})
}

// isMigration leaves out what a tool keeps beside its migrations, and writes again with each.
func isMigration(name string) bool {
	base := path.Base(name)
	switch {
	case !project.IsMigration(name), project.IsTest(name), !project.IsOwn(name):
		return false
	case strings.Contains(name, "/meta/"), strings.HasPrefix(base, "."), strings.Contains(base, "master"):
		return false
	}
	if slices.Contains([]string{".toml", ".ini", ".mako", ".sum", ".txt", ".json", ""}, path.Ext(base)) {
		return false
	}
	return !slices.Contains([]string{"env", "index", "mod", "lib", "main", "embed", "migrate", "migrations", "schema"}, strings.TrimSuffix(base, path.Ext(base)))
}

func oldMigration(f *file) (string, int) {
	switch {
	case f.isNew(), !isMigration(f.Path):
		return "", 0
	case f.isGone():
		return "is deleted", 0
	case len(f.added)+len(f.dropped) == 0:
		return "", 0
	}
	return "is edited", f.firstAdded()
}

func (f *file) firstAdded() int {
	if len(f.added) == 0 {
		return 0
	}
	return f.added[0].Number
}

func generatedFile(f *file) (string, int) {
	if !f.generated || !f.isEdited() || f.Old.Blob == f.New.Blob {
		return "", 0
	}
	return "is changed", f.firstAdded()
}

// largeFile is the size past which a person would want to know of a file before they push it.
const largeFile = 1 << 20

func binary(f *file) (string, int) {
	switch {
	case f.Old.Blob == f.New.Blob:
		return "", 0
	case f.After.Size > largeFile && (f.Before.Size <= largeFile || f.After.Text == "" || f.After.Binary()):
		return fmt.Sprintf("is %.1f MiB", float64(f.After.Size)/(1<<20)), 0
	case f.After.Binary() && f.isNew():
		return "is added", 0
	case f.After.Binary():
		return "is changed", 0
	}
	return "", 0
}

func lineEnds(f *file) (string, int) {
	before, after := endsOf(f.Before.Text), endsOf(f.After.Text)
	if before == after || before == "" || after == "" || f.After.Binary() {
		return "", 0
	}
	return "had " + before + ", and now has " + after, 0
}

func endsOf(contents string) string {
	switch all, windows := strings.Count(contents, "\n"), strings.Count(contents, "\r\n"); {
	case all == 0:
		return ""
	case windows == 0:
		return "LF"
	case windows == all:
		return "CRLF"
	}
	return "both LF and CRLF"
}
