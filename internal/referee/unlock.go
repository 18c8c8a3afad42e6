package referee

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pear/internal/approval"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file is about a person's leave to change tests.

// namesTest reports whether an approval picks a test of the base's, by the name that its runner gives it.
func (e *evidence) namesTest(test testrun.Test, name func(testrun.Test) string) bool {
	var names []string
	for _, other := range e.base.Tests {
		if other.File == test.File {
			names = append(names, approval.FullName(name(other)))
		}
	}
	return e.Unlock.Picks(test.File, approval.FullName(name(test)), names)
}

// namesEdit reports whether an approval picks an edited test, by its name in the source.
func (e *evidence) namesEdit(edited *edit) bool {
	var names []string
	for _, other := range e.edits {
		if other.Path == edited.Path {
			names = append(names, approval.FullName(other.FullName()))
		}
	}
	for _, test := range e.base.Tests {
		if test.File == edited.Path && e.editOf(test) == nil {
			names = append(names, approval.FullName(test.Name))
		}
	}
	return e.Unlock.Picks(edited.Path, approval.FullName(edited.FullName()), names)
}

// approve marks the edits that the claim unlocks. Nothing unlocks, for an implementer, a test that it was to make pass.
func (e *evidence) approve() {
	e.unlocked = nil
	for _, edit := range e.edits {
		named := func(test testrun.Test) bool {
			return edit.Test != "" && e.namesTest(test, withoutCase)
		}
		edit.proves = slices.ContainsFunc(edit.old, func(test testrun.Test) bool {
			return slices.Contains(e.MustPass, test.ID) || failed(test) && !kinds[e.Kind].authors && !kinds[e.Kind].everything && !edit.loose
		})
		exact := TestChange{Path: edit.Path, Test: edit.Test, Digest: edit.Digest}.Exactly()
		// Finished work that is judged again holds its author's changes too, which may be to the very tests that prove it.
		mayApprove := !edit.proves || e.Kind == Harmless && len(e.SeenRed) > 0
		edit.approved = mayApprove && (e.Unlock.Frees(edit.Path) || e.Unlock.Has(exact) || e.namesEdit(edit) || slices.ContainsFunc(edit.old, named))
		if edit.approved && edit.Reading != locked.Same && !slices.Contains(e.unlocked, edit.Path) {
			e.unlocked = append(e.unlocked, edit.Path)
		}
	}
}

// withoutCase returns a test's name without the part that tells its cases apart.
func withoutCase(test testrun.Test) string {
	if name, _, _ := strings.Cut(test.Name, "["); strings.HasSuffix(test.File, ".py") {
		return name
	}
	return outermost(test)
}

// approvalCode sums up both versions of the files whose tests a change edits, so
// that an approval which quotes it lapses when one of them changes again.
func approvalCode(edits []locked.Edit, changes []workspace.Change) (code string, paths []string) {
	sum := sha256.New()
	for _, change := range changes {
		if slices.ContainsFunc(edits, func(e locked.Edit) bool { return e.Path == change.Path && e.Reading != locked.Same }) {
			paths = append(paths, change.Path)
			fmt.Fprintf(sum, "%q %s %s\n", change.Path, change.Old.Blob, change.New.Blob)
		}
	}
	return fmt.Sprintf("pear-%.16x", sum.Sum(nil)), paths
}

// Unlock returns the narrowest approval of any change to the test.
func (c TestChange) Unlock() approval.Approval {
	return approval.Approval{Files: approval.Escape(c.Path), Test: c.Test}
}

// Exactly returns the approval of this change and no other.
func (c TestChange) Exactly() approval.Approval {
	exact := c.Unlock()
	exact.Digest = c.Digest
	return exact
}

// flag spells an unlock for a shell.
func flag(unlock string) string {
	if !regexp.MustCompile(`^[\w./:-]+$`).MatchString(unlock) {
		unlock = "'" + strings.ReplaceAll(unlock, "'", `'\''`) + "'"
	}
	return "--unlock " + unlock
}

// frees reports whether the claim unlocks a file, and made use of its freedom.
func (e *evidence) frees(path string) bool {
	return e.Unlock.Frees(path) && (e.changed(path) || len(e.unlocked) > 0) ||
		slices.ContainsFunc(e.unlocked, func(source string) bool { return compiledFrom(path, source) })
}

// matches reports whether a glob names a path, or a folder around it.
func matches(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return testrun.Within(glob, path) || doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "./"), path)
	})
}
