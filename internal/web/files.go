package web

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pear/internal/fault"
	"pear/internal/report"
	"pear/internal/text"
	"pear/internal/workspace"
)

// What "Files changed" holds when it opens. The script fetches the rest as it comes into view.
const (
	maxRunDiff    = 16 << 20 // bytes; past them, the longest files lose their last lines
	mostLines     = 12_000   // of all files
	mostFileLines = 1500     // of one file, which otherwise waits for a click
	mostFileBytes = 256 << 10
	// A file's unchanged lines come along, folded, so that its colours are right and any part can be opened.
	wholeContext = 2000 // lines around each change
	wholeAtOnce  = 12   // files, beside those with remarks
	largestWhole = 128 << 10
)

// The parts of a run's work that the page can show, beside one commit.
const (
	landedPart  = ""
	waitingPart = "waiting"
)

// filesView is the tab "Files changed".
type filesView struct {
	Run       runHead
	Commit    *workspace.Logged // the one commit that is shown
	Alone     bool              // one file is shown
	Files     []*fileDiff
	Waiting   []*fileDiff // the work that has not landed
	Elsewhere remarks     // about no file of the diff
	Lost      bool        // git no longer has the trees
}

// TakesComments reports whether Files are numbered as the run left them, which a follow-up needs.
func (v filesView) TakesComments() bool { return v.Commit == nil && !v.Run.Undone }

func (b *Board) filesPage(r *http.Request) (p page, err error) {
	var v filesView
	if v.Run, err = b.findHead(r, "files"); err != nil {
		return p, err
	}
	part, only := r.FormValue("part"), r.Form["path"]
	v.Alone = len(only) > 0
	show := func(part string, from, to workspace.Tree, marks marks) []*fileDiff {
		files, err := b.filesOf(r.Context(), shownPart{b.link("runs", v.Run.ID, "files"), part, from, to}, only, marks)
		v.Lost = v.Lost || err != nil
		return files
	}
	switch part {
	case landedPart:
		all := marksOf(v.Run)
		v.Files = show(part, v.Run.Landed.From, v.Run.Landed.To, all)
		if !v.Alone {
			v.Elsewhere = all.apartFrom(v.Files)
			v.Waiting = show(waitingPart, v.Run.trees.Landed, v.Run.trees.Latest, marks{})
		}
	case waitingPart:
		v.Waiting = show(part, v.Run.trees.Landed, v.Run.trees.Latest, marks{})
	default:
		i := slices.IndexFunc(v.Run.Landed.Commits, func(c workspace.Logged) bool { return strings.HasPrefix(c.ID, part) })
		if i < 0 {
			return p, fault.New(fault.Input, "run %s has no commit %s", v.Run.ID, part).Hint("The run's page lists its commits.")
		}
		v.Commit = &v.Run.Landed.Commits[i]
		before, _ := b.ws.TreeBefore(r.Context(), *v.Commit) // The commit was just read.
		v.Files = show(part, before, v.Commit.Tree, marks{})
	}
	return page{Template: "files", Section: "runs", Title: v.Run.Title, Data: v, Still: true}, nil
}

// shownPart is a change on the page.
type shownPart struct {
	page, name string
	from, to   workspace.Tree
}

// linkTo is the way to one file of the part.
func (p shownPart) linkTo(f *fileDiff) string {
	return p.page + "&" + url.Values{"part": {p.name}, "path": f.paths()}.Encode()
}

// filesOf returns the files of a part, or only one of them, ready for the page.
func (b *Board) filesOf(ctx context.Context, part shownPart, only []string, marks marks) ([]*fileDiff, error) {
	files, err := b.changedFiles(ctx, part.from, part.to, only...)
	if err != nil {
		return nil, err
	}
	budget, whole := paintedAlone, files
	if len(only) == 0 {
		budget, whole = paintedAtOnce, firstAndMarked(files, marks)
	}
	b.addContext(ctx, part, whole)
	for _, f := range files {
		marks.placeIn(f)
	}
	if len(only) > 0 {
		b.painter.paintFiles(files, budget)
		return files, nil
	}
	whole = slices.DeleteFunc(slices.Clone(whole), isLarge)
	plain := b.painter.paintFiles(whole, budget)
	room := mostLines
	for _, f := range files {
		if slices.Contains(whole, f) && !slices.Contains(plain, f) {
			continue
		}
		f.More, f.Large = part.linkTo(f), isLarge(f)
		if f.Large || len(f.Lines) > room {
			f.dropLines()
		}
		room -= len(f.Lines)
	}
	return files, nil
}

func isLarge(f *fileDiff) bool { return f.Added+f.Removed > mostFileLines || f.size() > mostFileBytes }

// dropLines leaves a file's lines for later, but not what is said of them.
func (f *fileDiff) dropLines() {
	for _, line := range f.Lines {
		f.Notes, f.Comments = append(f.Notes, line.Notes...), append(f.Comments, line.Comments...)
	}
	f.Lines = nil
}

func (b *Board) changedFiles(ctx context.Context, from, to workspace.Tree, paths ...string) ([]*fileDiff, error) {
	if from == to {
		return nil, nil
	}
	diff, err := b.ws.Diff(ctx, from, to, paths...)
	return parseDiff(text.ClipDiff(b.withoutSecrets(diff), maxRunDiff)), err
}

// firstAndMarked picks the files that a reader comes to first: by scrolling, or by a link from the report.
func firstAndMarked(files []*fileDiff, marks marks) (picked []*fileDiff) {
	for i, f := range files {
		if i < wholeAtOnce || len(picked) < 3*wholeAtOnce && marks.concern(f) {
			picked = append(picked, f)
		}
	}
	return picked
}

// addContext gives files their unchanged lines too, unless those are very many.
func (b *Board) addContext(ctx context.Context, part shownPart, files []*fileDiff) {
	var paths []string
	for _, f := range files {
		if f.Status != "new" && f.Status != "deleted" {
			paths = append(paths, f.paths()...)
		}
	}
	if len(paths) == 0 {
		return
	}
	diff, _ := b.ws.DiffWithContext(ctx, part.from, part.to, wholeContext, paths...) // They are shown without, then.
	for _, whole := range parseDiff(b.withoutSecrets(diff)) {
		i := slices.IndexFunc(files, func(f *fileDiff) bool { return f.Path == whole.Path && f.Status == whole.Status })
		if i >= 0 && whole.size() <= largestWhole {
			*files[i] = *whole
		}
	}
}

// anchor names a place in a page after any words.
func anchor(kind string, words ...any) string {
	return fmt.Sprintf("%s-%.5x", kind, sha256.Sum256(fmt.Appendln(nil, words...)))
}

// noteAnchor names the place at which "Files changed" shows an item of the report.
func noteAnchor(item report.Item) string { return anchor("note", item.Kind, item.Place(), item.Text) }
