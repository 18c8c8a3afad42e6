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
func (q *inquiry) censor(j *Judgement) {
	if j.Unshown || len(q.Hidden) == 0 {
		return
	}
	hiddenTests := map[[2]string]testrun.Test{}
	if runs := q.known.runs; runs != nil {
		for _, test := range slices.Concat(runs.base.Tests, runs.head.Tests) {
			if slices.Contains(q.Hidden, test.File) {
				hiddenTests[[2]string{test.File, test.Name}] = test
			}
		}
	}
	var findings []Finding
	j.HiddenOnly = len(j.Findings) > 0
	for _, f := range j.Findings {
		test, hidden := hiddenTests[[2]string{f.Path, f.Test}]
		mentioned := slices.ContainsFunc(q.Hidden, func(file string) bool { return f.Path == file || strings.Contains(f.Detail, path.Base(file)) })
		switch {
		case hidden:
			name := literals.ReplaceAllString(behaviour(test), "…")
			f = Finding{Check: "holdout", Path: f.Path, Test: name, Message: "the held-out test " + name + " does not pass", Fix: generalFix}.by(f.cause)
		case mentioned:
			f.Screenshot, f.Trace = "", ""
			f.Detail = literals.ReplaceAllString(excerpt.ReplaceAllString(f.Detail, ""), "…")
		default:
			j.HiddenOnly = false
		}
		if f.cause == tampering {
			j.HiddenOnly = false
		}
		if !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	j.Findings = findings
}
