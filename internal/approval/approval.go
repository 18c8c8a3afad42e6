// Package approval is a person's leave to change existing tests.
package approval

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Approval lets some tests change. It is written FILES or FILES::TEST.
type Approval struct {
	Files string // a glob or a folder, from the repository's root
	Test  string // one test in those files; if it is empty, all that they hold
	// Digest, if set, is that of the one change that the person saw. No other change is approved.
	Digest string
}

var digestSuffix = regexp.MustCompile(`::@([0-9a-f]{16})$`)

// Parse reads an approval as a person writes it, or as String does.
func Parse(written string) (Approval, error) {
	var a Approval
	if match := digestSuffix.FindStringSubmatch(written); match != nil {
		written, a.Digest = strings.TrimSuffix(written, match[0]), match[1]
	}
	files, test, one := strings.Cut(written, "::")
	a.Files, a.Test = strings.TrimSpace(files), strings.TrimSpace(test)
	switch {
	case a.Files == "":
		return Approval{}, errors.New("it names no file")
	case one && a.Test == "":
		return Approval{}, errors.New("it names no test after the two colons")
	case !doublestar.ValidatePattern(a.Files):
		return Approval{}, fmt.Errorf("%s is not a glob", a.Files)
	}
	return a, nil
}

// Name is the approval as a person would write it, without its digest.
func (a Approval) Name() string {
	if a.Test == "" {
		return a.Files
	}
	return a.Files + "::" + a.Test
}

func (a Approval) String() string {
	if a.Digest == "" {
		return a.Name()
	}
	return a.Name() + "::@" + a.Digest
}

// MarshalText stores an approval as String writes it.
func (a Approval) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads a stored approval. One that cannot be read approves nothing.
func (a *Approval) UnmarshalText(written []byte) error {
	*a, _ = Parse(string(written))
	return nil
}

// Covers reports whether a path is among the approval's files.
func (a Approval) Covers(file string) bool {
	if a.Files == "" {
		return false
	}
	folder := path.Clean(a.Files)
	if folder == "." || file == folder || strings.HasPrefix(file, folder+"/") {
		return true
	}
	return doublestar.MatchUnvalidated(strings.TrimPrefix(a.Files, "./"), file)
}

// Picks returns the test that the approval names, of the full names of a file's tests. The name
// may leave out the suites around the test, if it then fits no other. It returns "" if there is none.
func (a Approval) Picks(names []string) string {
	wanted := FullName(a.Test)
	var fitting []string
	for _, name := range names {
		if name == wanted {
			return name
		}
		if strings.HasSuffix(name, " > "+wanted) && !slices.Contains(fitting, name) {
			fitting = append(fitting, name)
		}
	}
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

// FullName spells a test's name, with the suites around it, in the one way that Picks compares.
func FullName(name string) string { return strings.ReplaceAll(name, "::", " > ") }

var globEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// Escape turns a path into a glob that matches only that path.
func Escape(file string) string { return globEscaper.Replace(file) }

// Set is all the approvals that hold for a change.
type Set []Approval

// OfFiles approves any change to some files.
func OfFiles(paths []string) Set {
	var set Set
	for _, file := range paths {
		set = append(set, Approval{Files: Escape(file)})
	}
	return set
}

// Frees reports whether a file may change in any way.
func (s Set) Frees(file string) bool {
	return slices.ContainsFunc(s, func(a Approval) bool { return a.Test == "" && a.Digest == "" && a.Covers(file) })
}

// Picks reports whether an approval without a digest names a test, among the full names of its file's tests.
func (s Set) Picks(file, test string, names []string) bool {
	return test != "" && slices.ContainsFunc(s, func(a Approval) bool {
		return a.Test != "" && a.Digest == "" && a.Covers(file) && a.Picks(names) == test
	})
}

// same compares approvals as they are once stored, which drops the space around a title.
func (a Approval) same(b Approval) bool {
	return a.Files == b.Files && a.Digest == b.Digest && strings.TrimSpace(a.Test) == strings.TrimSpace(b.Test)
}

// With returns a new set that also holds some more, each once.
func (s Set) With(more ...Approval) Set {
	s = slices.Clone(s)
	for _, a := range more {
		if !slices.ContainsFunc(s, a.same) {
			s = append(s, a)
		}
	}
	return s
}

// Names lists the approvals as a person would write them, each once.
func (s Set) Names() []string {
	var names []string
	for _, a := range s {
		if !slices.Contains(names, a.Name()) {
			names = append(names, a.Name())
		}
	}
	return names
}
