// Package notice reads a diff for what tests cannot judge: what a person must do, and what they should look at.
package notice

import (
	"context"
	"slices"

	"pear/internal/environment/packages"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/referee/removed"
	"pear/internal/report"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Change is the work to be read.
type Change struct {
	Base, Head workspace.Tree
	Documents  []string // files that Pear writes itself
}

// diff is a change, with what the rules share of it.
type diff struct {
	files         []*file
	before, after packages.Tree
	removed       []removed.Code
	attributes    string // the project's .gitattributes
}

// file is one changed file.
type file struct {
	workspace.Edit
	added, dropped []text.NumberedLine
	generated      bool
}

func (f *file) isNew() bool    { return !f.Old.Exists() }
func (f *file) isGone() bool   { return !f.New.Exists() }
func (f *file) isEdited() bool { return f.Old.Exists() && f.New.Exists() }

// Read applies the rules to a change. It runs none of the project's code.
func Read(ctx context.Context, ws *workspace.Workspace, c Change) (notices report.Notices, err error) {
	d, err := read(ctx, ws, c)
	if err != nil || len(d.files) == 0 {
		return notices, err
	}
	for _, rule := range rules {
		if rule.find == nil {
			continue
		}
		for _, item := range rule.find(d) {
			item.Kind = rule.name
			notices.LookAt = append(notices.LookAt, item)
		}
	}
	variables, err := newVariables(ctx, ws, c.Base, d)
	notices.Do = slices.Concat(installs(d), variables, migrations(d))
	for _, items := range [][]report.Item{notices.Do, notices.LookAt} {
		for i := range items {
			items[i].Text = ws.Secrets().Safe(items[i].Text)
		}
	}
	return notices, err
}

func read(ctx context.Context, ws *workspace.Workspace, c Change) (*diff, error) {
	changes, err := ws.Changes(ctx, c.Base, c.Head)
	changes = slices.DeleteFunc(changes, func(change workspace.Change) bool { return slices.Contains(c.Documents, change.Path) })
	d := &diff{}
	if err != nil || len(changes) == 0 {
		return d, err
	}
	edits, err := ws.Edits(ctx, changes)
	if err != nil {
		return nil, err
	}
	if d.after, err = packages.NewCatalog(ws).Open(ctx, c.Head); err != nil {
		return nil, err
	}
	d.before, d.attributes = d.after.Before(edits), d.after.Read(".gitattributes")
	var byHand []workspace.Edit
	for _, edit := range edits {
		f := &file{Edit: edit}
		contents := edit.Before.Text
		if f.isNew() {
			contents = edit.After.Text
		}
		f.generated = project.IsGenerated(f.Path, contents, d.attributes)
		if !edit.Before.Binary() && !edit.After.Binary() {
			f.added, f.dropped = text.NewLines(edit.Before.Text, edit.After.Text), text.NewLines(edit.After.Text, edit.Before.Text)
		}
		if !f.generated || f.isGone() {
			byHand = append(byHand, edit)
		}
		d.files = append(d.files, f)
	}
	d.removed, err = removed.Find(ctx, ws, c.Head, byHand)
	return d, err
}

// OfWarning makes an item of a warning of the referee's.
func OfWarning(f referee.Finding) report.Item {
	item := report.Item{Kind: report.Warning, Line: f.Line, Text: f.Message}
	if f.Path != "." {
		item.Path = f.Path
	}
	if i := slices.IndexFunc(rules, func(r rule) bool { return r.check != "" && r.check == f.Check }); i >= 0 {
		item.Kind = rules[i].name
	}
	return item
}

// Sort puts items in the order of their rules, with those of none last.
func Sort(items []report.Item) {
	rank := func(item report.Item) int {
		if i := slices.IndexFunc(rules, func(r rule) bool { return r.name == item.Kind }); i >= 0 {
			return i
		}
		return len(rules)
	}
	slices.SortStableFunc(items, func(a, b report.Item) int { return rank(a) - rank(b) })
}
