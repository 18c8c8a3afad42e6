// Package removed finds the code that a change takes away, and what still uses it.
//
// A use sends work back to its agent, so it is named only where little else can be meant. In
// compiled languages none is looked for: the build that the tests need fails on it already.
package removed

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/project"
	"pear/internal/syntax"
	"pear/internal/workspace"
)

// Code is a function, a type or a whole file that is gone.
type Code struct {
	Path string `json:"path"`
	Name string `json:"name,omitempty"` // with its owner; empty for the file
	Line int    `json:"line,omitempty"` // at the base
	// Minor marks what matters only if it is still used: it has moved, is a mere value, or went with its file.
	Minor bool  `json:"minor,omitempty"`
	Uses  []Use `json:"uses,omitempty"`

	declared syntax.Declaration
	moved    bool
	from     *file // as it is now, which is empty if the file is gone
}

// Use is a place outside the tests that needs removed code.
type Use struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// Find lists what some edits, which lead to a tree, remove from the project's own files.
func Find(ctx context.Context, ws *workspace.Workspace, head workspace.Tree, edits []workspace.Edit) ([]Code, error) {
	gone := lost(edits)
	words, globs := toSearch(gone)
	if len(words) == 0 {
		return gone, nil
	}
	listing, err := ws.Files(ctx, head)
	if err != nil {
		return nil, err
	}
	names, err := ws.Grep(ctx, head, strings.Join(words, "|"), globs...)
	if err != nil {
		return nil, err
	}
	t := tree{listing: listing}
	if t.files, err = read(ctx, ws, listing, names); err != nil {
		return nil, err
	}
	for i := range gone {
		gone[i].Uses = t.usesOf(gone[i])
	}
	return gone, nil
}

// lost compares the versions of each file. It reads nothing else.
func lost(edits []workspace.Edit) (gone []Code) {
	if !slices.ContainsFunc(edits, losesLines) {
		return nil
	}
	arrived := map[string]bool{}
	for _, edit := range edits {
		if !project.IsSource(edit.Path) {
			continue
		}
		before, after := &file{path: edit.Path, text: edit.Before.Text}, &file{path: edit.Path, text: edit.After.Text}
		for _, d := range after.without(before) {
			arrived[d.Name] = true
		}
		switch {
		case !edit.Old.Exists():
		case !edit.New.Exists():
			gone = append(gone, Code{Path: edit.Path, from: after})
		case edit.After.Text != "" || edit.After.Size == 0: // Otherwise it is too large to read.
			gone = append(gone, lostFrom(before, after)...)
		}
	}
	for i, code := range gone {
		if code.Name != "" && arrived[code.declared.Name] {
			gone[i].Minor, gone[i].moved = true, true
		}
	}
	return gone
}

// losesLines spares most changes, which only add, all parsing.
func losesLines(edit workspace.Edit) bool {
	if !edit.Old.Exists() || !project.IsSource(edit.Path) {
		return false
	}
	return !edit.New.Exists() || !strings.HasPrefix(edit.After.Text, edit.Before.Text)
}

func lostFrom(before, after *file) (gone []Code) {
	if after.broken() {
		return nil // Its outline may lack what it has.
	}
	missing := before.without(after)
	for _, d := range missing {
		withOwner := slices.ContainsFunc(missing, func(other syntax.Declaration) bool { return other.Name == d.Owner })
		if withOwner && d.Owner != "" {
			continue
		}
		gone = append(gone, Code{Path: before.path, Name: d.FullName(), Line: before.lineOf(d, after), Minor: d.Sort == syntax.Value, declared: d, from: after})
	}
	if !before.language().Script() {
		return gone
	}
	for _, name := range before.outline().Exports {
		listed := slices.ContainsFunc(gone, func(code Code) bool { return code.Name == name })
		if !listed && name != "default" && !slices.Contains(after.outline().Exports, name) {
			d := syntax.Declaration{Name: name}
			gone = append(gone, Code{Path: before.path, Name: name, Line: before.lineOf(d, after), Minor: true, declared: d, from: after})
		}
	}
	return gone
}

// toSearch returns the words that a use would have, as extended regular expressions, and the files that might hold one.
func toSearch(gone []Code) (words, globs []string) {
	for _, code := range gone {
		importers := importersOf(code.Path)
		if len(importers) == 0 {
			continue
		}
		word := code.declared.Name
		if code.Name == "" {
			word = moduleName(code.Path)
		}
		words, globs = append(words, regexp.QuoteMeta(word)), append(globs, importers...)
	}
	slices.Sort(words)
	slices.Sort(globs)
	const most = 500 // A command line has its limit.
	words = slices.Compact(words)
	return words[:min(len(words), most)], slices.Compact(globs)
}

func importersOf(name string) []string {
	language := syntax.LanguageOf(name)
	switch extension := path.Ext(name); {
	case language.Script(), language == syntax.Python:
		return language.Traits().Importers
	case extension == ".rb", extension == ".php":
		return []string{"*" + extension}
	case extension == ".json", extension == ".css", extension == ".vue", extension == ".svelte":
		return syntax.JavaScript.Traits().Importers
	}
	return nil
}

// moduleName is the word by which a file is imported.
func moduleName(name string) string { return path.Base(modulePath(name)) }

// modulePath is a file's path as an import gives it.
func modulePath(name string) string {
	module := strings.TrimSuffix(name, path.Ext(name))
	if base := path.Base(module); base == "index" || base == "__init__" {
		return path.Dir(module)
	}
	return module
}

func read(ctx context.Context, ws *workspace.Workspace, listing []workspace.File, names []string) (files []*file, err error) {
	var found []workspace.File
	var entries []workspace.Entry
	for _, name := range names {
		if i, exists := workspace.Find(listing, name); exists && project.IsSource(name) {
			found, entries = append(found, listing[i]), append(entries, listing[i].Entry)
		}
	}
	blobs, err := ws.Blobs(ctx, entries)
	for _, each := range found {
		files = append(files, &file{path: each.Path, text: blobs[each.Blob].Text})
	}
	return files, err
}
