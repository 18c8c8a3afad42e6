package referee

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// This file is about a person's leave to change tests. An unlock is a glob or a
// folder from the repository's root, or one of those, "::" and a test's name.

// Unlocks reports whether some unlocks name a test or its file.
func Unlocks(unlocks []string, test testrun.Test) bool {
	return matches(unlocks, test.File) || namesTest(unlocks, test.File, test.Name)
}

// namesTest reports whether an unlock names a test, with or without the suites around it.
func namesTest(unlocks []string, path, name string) bool {
	name = strings.ReplaceAll(name, "::", " > ")
	return name != "" && slices.ContainsFunc(unlocks, func(unlock string) bool {
		glob, wanted, found := strings.Cut(unlock, "::")
		wanted = strings.ReplaceAll(wanted, "::", " > ")
		return found && matches([]string{glob}, path) && (name == wanted || strings.HasSuffix(name, " > "+wanted))
	})
}

// approve marks the edits that the claim unlocks. Nothing unlocks, for an implementer, a test that it was to make pass.
func (e *evidence) approve() {
	e.unlocked = nil
	for _, edit := range e.edits {
		named := func(test testrun.Test) bool {
			return edit.Test != "" && namesTest(e.Unlock, edit.Path, withoutCase(test))
		}
		edit.proves = slices.ContainsFunc(edit.old, func(test testrun.Test) bool {
			return slices.Contains(e.MustPass, test.ID) || failed(test) && !kinds[e.Kind].authors && !kinds[e.Kind].everything && !edit.loose
		})
		edit.approved = !edit.proves && (matches(e.Unlock, edit.Path) || namesTest(e.Unlock, edit.Path, edit.FullName()) || slices.ContainsFunc(edit.old, named))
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

// Unlock returns the narrowest unlock that approves a change.
func (c TestChange) Unlock() string {
	if c.Test == "" {
		return Literal([]string{c.Path})[0]
	}
	return Literal([]string{c.Path})[0] + "::" + c.Test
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
	return matches(e.Unlock, path) && (e.changed(path) || len(e.unlocked) > 0) ||
		slices.ContainsFunc(e.unlocked, func(source string) bool { return compiledFrom(path, source) })
}

// matches reports whether a glob names a path, or a folder around it.
func matches(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return testrun.Within(glob, path) || doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "./"), path)
	})
}

// Literal turns paths into globs that match only themselves.
func Literal(paths []string) (globs []string) {
	escape := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)
	for _, path := range paths {
		globs = append(globs, escape.Replace(path))
	}
	return globs
}
