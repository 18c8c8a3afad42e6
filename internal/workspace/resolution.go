package workspace

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Resolution makes a merge again that somebody has made already, so that what they did beyond merging shows
// as a difference. Where the sides conflict it takes the side that they kept, and never lines of their own.
type Resolution struct {
	Workspace *Workspace
	Result    Tree // what they made of the merge
	// Contrary, if not nil, names the files in which to take the side that they did not keep.
	Contrary func(path string) bool
}

// Combine returns the tree of some commits merged, and the empty tree for none.
func (r Resolution) Combine(ctx context.Context, commits []string) (Tree, error) {
	w := r.Workspace
	if len(commits) == 0 {
		return w.TreeOf(ctx, "")
	}
	last := len(commits) - 1
	theirs, err := w.TreeOf(ctx, commits[last])
	if err != nil || last == 0 {
		return theirs, err
	}
	ours, err := r.Combine(ctx, commits[:last])
	if err != nil {
		return "", err
	}
	shared, err := w.MergeBases(ctx, commits[last], commits[:last]...)
	if err != nil {
		return "", err
	}
	ancestor, err := r.Combine(ctx, shared)
	if err != nil {
		return "", err
	}
	return r.Apply(ctx, ancestor, theirs, ours)
}

// Apply is Workspace.Apply, with every conflict settled.
func (r Resolution) Apply(ctx context.Context, from, to, onto Tree) (Tree, error) {
	tree, conflicts, err := r.Workspace.Apply(ctx, from, to, onto)
	if err != nil {
		return "", err
	}
	for i, conflict := range conflicts {
		if conflicts[i].New, err = r.settle(ctx, from, conflict); err != nil {
			return "", err
		}
	}
	return r.Workspace.With(ctx, tree, conflicts)
}

// settle returns the version of a file whose sides conflict. Ours is the change's Old, and theirs its New.
func (r Resolution) settle(ctx context.Context, from Tree, conflict Change) (Entry, error) {
	w, ours, theirs := r.Workspace, conflict.Old, conflict.New
	ancestor, err := w.File(ctx, from, conflict.Path)
	if err != nil {
		return Entry{}, err
	}
	result, err := w.File(ctx, r.Result, conflict.Path)
	if err != nil {
		return Entry{}, err
	}
	if !ours.Regular() || !theirs.Regular() {
		return nearerEntry(ours, theirs, result.Entry), nil
	}
	var texts [4]string
	for i, entry := range []Entry{ours, ancestor.Entry, theirs, result.Entry} {
		if !entry.Regular() {
			continue
		}
		if texts[i], err = w.git().run(ctx, "cat-file", "blob", entry.Blob); err != nil {
			return Entry{}, err
		}
	}
	whole := hunk{ours: texts[0], ancestor: texts[1], theirs: texts[2]}
	if strings.ContainsRune(whole.ours+whole.ancestor+whole.theirs, 0) {
		return nearerEntry(ours, theirs, result.Entry), nil
	}
	choice := chooser{kept: lineSet(texts[3]), contrary: r.Contrary != nil && r.Contrary(conflict.Path)}
	merged := choice.side(whole) // Two new files of one name do not mix.
	if ancestor.Regular() {
		if merged, err = w.mergeChoosing(ctx, whole, choice); err != nil {
			return Entry{}, err
		}
	}
	entry, err := w.Store(ctx, []byte(merged))
	entry.Mode = theirs.Mode
	return entry, err
}

// nearerEntry chooses between versions that have no lines to merge.
func nearerEntry(ours, theirs, result Entry) Entry {
	if result == ours {
		return ours
	}
	if result.Exists() && !theirs.Exists() {
		return ours
	}
	return theirs
}

// hunk is a place in a file that both sides changed.
type hunk struct{ ours, ancestor, theirs string }

// markedHunk finds a hunk between markers that are longer than any file's own.
var markedHunk = regexp.MustCompile(`(?ms)^<{41} ours\r?\n(.*?)^\|{41} ancestor\r?\n(.*?)^={41}\r?\n(.*?)^>{41} theirs\r?\n`)

func (w *Workspace) mergeChoosing(ctx context.Context, file hunk, choice chooser) (string, error) {
	dir, err := w.temporary()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	for name, contents := range map[string]string{"ours": file.ours, "ancestor": file.ancestor, "theirs": file.theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o600); err != nil {
			return "", err
		}
	}
	marked, err := call{dir: dir}.run(ctx, "merge-file", "--stdout", "--diff3", "--marker-size=41", "ours", "ancestor", "theirs")
	if err != nil && marked == "" { // The exit code alone only counts the conflicts.
		return "", err
	}
	return markedHunk.ReplaceAllStringFunc(marked, func(found string) string {
		sides := markedHunk.FindStringSubmatch(found)
		return choice.lines(hunk{ours: sides[1], ancestor: sides[2], theirs: sides[3]})
	}), nil
}

// chooser settles the hunks of one file.
type chooser struct {
	kept     map[string]bool // the lines of the file, as it was resolved
	contrary bool
}

// lines settles a hunk. Where both sides only added lines, as with a new test each, neither gives way.
func (c chooser) lines(h hunk) string {
	if h.ancestor == "" {
		return h.ours + h.theirs
	}
	return c.side(h)
}

func (c chooser) side(h hunk) string {
	keptOurs := c.support(h.ours, h.theirs) > c.support(h.theirs, h.ours)
	if keptOurs != c.contrary {
		return h.ours
	}
	return h.theirs
}

// support counts the lines that only one side has: for it if they were kept, and against it if not.
func (c chooser) support(side, other string) (count int) {
	shared := lineSet(other)
	for line := range lineSet(side) {
		switch {
		case shared[line]:
		case c.kept[line]:
			count++
		default:
			count--
		}
	}
	return count
}

func lineSet(contents string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(contents) {
		lines[strings.TrimSpace(line)] = true
	}
	return lines
}

var conflictMarkers = regexp.MustCompile(`(?ms)^<{7,} .*^>{7,} `)

// Unresolved lists the files that git left with a conflict, and that still have its markers in a snapshot.
func (w *Workspace) Unresolved(ctx context.Context, snapshot Tree) ([]string, error) {
	entries, err := w.git().list(ctx, "ls-files", "--unmerged", "-z")
	var paths []string
	for _, entry := range entries {
		_, path, _ := strings.Cut(entry, "\t")
		paths = append(paths, path)
	}
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		contents, _ := w.Read(ctx, snapshot, path) // A file that is gone has no markers.
		return !conflictMarkers.Match(contents)
	}), err
}
