package referee

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/testrun"
)

var (
	literals = regexp.MustCompile("\\d+|\"[^\"\n]*\"|'[^'\n]*'|`[^`\n]*`")
	// excerpt is a line of source that a compiler or a linter quotes.
	excerpt = regexp.MustCompile(`(?m)^[\s>]*\d+\s*[|│].*$`)
)

// censor takes the inputs and results of the hidden tests out of findings that go to the implementer.
func censor(e *evidence, j *Judgement) {
	if j.Unshown {
		return
	}
	tests := map[[2]string]testrun.Test{}
	for _, test := range slices.Concat(e.base.Tests, e.head.Tests) {
		if slices.Contains(e.Hidden, test.File) {
			tests[[2]string{test.File, test.Name}] = test
		}
	}
	var findings []Finding
	j.HiddenOnly = len(j.Findings) > 0
	for _, f := range j.Findings {
		test, hidden := tests[[2]string{f.Path, f.Test}]
		mentioned := slices.ContainsFunc(e.Hidden, func(file string) bool { return f.Path == file || strings.Contains(f.Detail, path.Base(file)) })
		switch {
		case hidden:
			name := literals.ReplaceAllString(behaviour(test), "…")
			f = Finding{Check: "holdout", Path: f.Path, Test: name, Message: "the held-out test " + name + " does not pass", Fix: generalFix, tampered: f.tampered}
		case mentioned:
			f.Detail = literals.ReplaceAllString(excerpt.ReplaceAllString(f.Detail, ""), "…")
		}
		j.HiddenOnly = j.HiddenOnly && (hidden || mentioned) && !f.tampered
		if !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	j.Findings = findings
}
