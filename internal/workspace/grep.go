package workspace

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Grep lists the text files of a tree in which a line matches an extended
// regular expression. It looks only where the pathspecs say, which is nowhere
// if there are none. Of the escapes that POSIX lacks, the pattern may use \s, \w, \d and their capitals.
func (w *Workspace) Grep(ctx context.Context, tree Tree, pattern string, pathspecs ...string) ([]string, error) {
	pattern, err := inPOSIX(pattern)
	if err != nil {
		return nil, err
	}
	if tree, err = w.Local(ctx, tree); err != nil {
		return nil, err
	}
	git := w.git()
	git.env = []string{"LC_ALL=C"} // In other locales, macOS stops at a byte that is not UTF-8.
	var paths []string
	for some := range slices.Chunk(pathspecs, 1000) {
		args := []string{"-c", "grep.fullName=true", "grep", "--no-color", "--no-recurse-submodules", "-lzIE", "-e", pattern, string(tree), "--"}
		found, err := git.list(ctx, append(args, some...)...)
		if err != nil && exitCode(err) != 1 {
			return nil, err
		}
		for _, path := range found {
			paths = append(paths, strings.TrimPrefix(path, string(tree)+":"))
		}
	}
	return paths, nil
}

// bracketOrEscape matches a whole bracket expression, in which a backslash is only itself, or an escape.
var bracketOrEscape = regexp.MustCompile(`\[\^?\]?(\[:\w+:\]|[^\]])*\]|\\.`)

var gnuEscape = regexp.MustCompile("^\\\\[A-Za-z0-9<>`']$")

var posixClasses = map[string]string{
	`\s`: `[[:space:]]`, `\S`: `[^[:space:]]`,
	`\w`: `[[:alnum:]_]`, `\W`: `[^[:alnum:]_]`,
	`\d`: `[0-9]`, `\D`: `[^0-9]`,
}

// inPOSIX spells a pattern so that it means the same everywhere. Git uses the system's
// regular expressions, and those of macOS read \s as the letter s, without a word.
// An escape that POSIX cannot spell is an error on Linux too, where tests will show it.
func inPOSIX(pattern string) (spelled string, err error) {
	spelled = bracketOrEscape.ReplaceAllStringFunc(pattern, func(part string) string {
		if class, known := posixClasses[part]; known {
			return class
		}
		if gnuEscape.MatchString(part) {
			err = fmt.Errorf("the pattern %q has %s, which git lacks on macOS", pattern, part)
		}
		return part
	})
	return spelled, err
}
