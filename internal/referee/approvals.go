package referee

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// ApprovalCheck names the warning that an approval matches nothing.
const ApprovalCheck = "approval"

// approve marks the edits that the claim's approvals cover, given the base's tests if they are known.
// Nothing approves, for an implementer, an edit of a test that it was to make pass.
func (q *inquiry) approve(all *edits, reported []testrun.Test) {
	for _, e := range all.list {
		e.proves = slices.ContainsFunc(e.old, func(test testrun.Test) bool {
			awaited := failed(test) && !e.shared && !q.demands.authors && !q.demands.everything
			return awaited || slices.Contains(q.MustPass, test.ID)
		})
		covered := slices.ContainsFunc(q.change().unlock, func(a approval.Approval) bool { return approves(a, e, all, reported) })
		e.approved = covered && (!e.proves || q.demands.withTests)
	}
	all.unlocked = unlockedBy(all.list)
}

func unlockedBy(edits []*edit) (files []string) {
	for _, e := range edits {
		if e.approved && e.Reading != locked.Same && !slices.Contains(files, e.Path) {
			files = append(files, e.Path)
		}
	}
	return files
}

// approves reports whether an approval covers an edit. It may name the test as it is written, or as its runner does.
func approves(a approval.Approval, e *edit, all *edits, reported []testrun.Test) bool {
	switch {
	case !a.Covers(e.Path):
		return false
	case a.Digest != "":
		return strings.TrimSpace(a.Test) == strings.TrimSpace(e.Test) && a.Digest == e.Digest
	case a.Test == "":
		return true
	case a.Test == e.Test, approval.FullName(a.Test) == approval.FullName(e.FullName):
		return true
	}
	inFile := filter(reported, func(test testrun.Test) bool { return test.File == e.Path })
	if picked := a.Picks(fullNames(append(inFile, e.old...))); picked != "" {
		return e.Test != "" && slices.Contains(fullNames(e.old), picked)
	}
	var written []string
	for _, other := range all.list {
		if other.Path == e.Path {
			written = append(written, approval.FullName(other.FullName))
		}
	}
	picked := a.Picks(append(written, fullNames(inFile)...))
	return picked != "" && picked == approval.FullName(e.FullName)
}

func fullNames(tests []testrun.Test) (names []string) {
	for _, test := range tests {
		names = append(names, approval.FullName(WithoutCase(test)))
	}
	return names
}

// approvesByName reports whether an approval names one of the base's tests, or just that case of it.
func (q *inquiry) approvesByName(test testrun.Test) bool {
	return slices.ContainsFunc(q.change().unlock, func(a approval.Approval) bool {
		if a.Test == "" || a.Digest != "" || !a.Covers(test.File) {
			return false
		}
		inFile := filter(q.runs().base.Tests, func(other testrun.Test) bool { return other.File == test.File })
		return a.Picks(caseNames(inFile)) == approval.FullName(test.Name)
	})
}

func caseNames(tests []testrun.Test) (names []string) {
	for _, test := range tests {
		names = append(names, approval.FullName(test.Name))
	}
	return names
}

// frees reports whether the claim unlocks a file, and made use of its freedom.
func (q *inquiry) frees(path string) bool { return q.freesWith(q.edits(), path) }

func (q *inquiry) freesWith(edits *edits, path string) bool {
	if q.change().unlock.Frees(path) && (q.changed(path) || len(edits.unlocked) > 0) {
		return true
	}
	return slices.ContainsFunc(edits.unlocked, func(source string) bool { return CompiledFrom(path, source) })
}

// checkApprovals names the approvals that match nothing, which are likely to be mistyped.
func checkApprovals(q *inquiry) (findings []Finding) {
	for _, a := range q.Unlock {
		var problem string
		switch {
		case a.Digest != "": // Pear wrote it.
		case slices.Contains(q.change().Unmatched, a):
			problem = "matches no file"
		case a.Test != "" && !q.namesOneTest(a):
			problem = "matches no test, or several"
		}
		if problem != "" {
			f := Finding{Check: ApprovalCheck, Message: "the approval of " + a.String() + " " + problem, Fix: "Give a path from the repository's root. For one test, add :: and its whole name, as in FILE::TEST."}
			findings = append(findings, f.as(warning))
		}
	}
	return findings
}

func (q *inquiry) namesOneTest(a approval.Approval) bool {
	r, all := q.runs(), q.edits()
	if slices.ContainsFunc(all.list, func(e *edit) bool { return approves(a, e, all, r.base.Tests) }) {
		return true
	}
	covered := filter(slices.Concat(r.base.Tests, r.head.Tests), func(test testrun.Test) bool { return a.Covers(test.File) })
	return a.Picks(fullNames(covered)) != "" || a.Picks(caseNames(covered)) != ""
}

// approvalCode sums up both versions of the files whose tests a change edits, so
// that an approval which quotes it lapses when one of them changes again.
func approvalCode(edits []Edit, changes []workspace.Change) (code string, paths []string) {
	sum := sha256.New()
	for _, change := range changes {
		if slices.ContainsFunc(edits, func(e Edit) bool { return e.Path == change.Path && e.Reading != locked.Same }) {
			paths = append(paths, change.Path)
			fmt.Fprintf(sum, "%q %s %s\n", change.Path, change.Old.Blob, change.New.Blob)
		}
	}
	return fmt.Sprintf("pear-%.16x", sum.Sum(nil)), paths
}

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

// flag spells an approval for a shell.
func flag(a approval.Approval) string {
	if plainWord.MatchString(a.String()) {
		return "--unlock " + a.String()
	}
	return "--unlock " + text.ShellQuote(a.String())
}
