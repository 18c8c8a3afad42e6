package task

import (
	"context"
	"path"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// This file is about the implementer's part in a review: the confirmed tests join those that it is held to.
// Each method may be called on a nil Review, as most tasks have none.

func (v *Review) hasOpen() bool { return v != nil && v.HasOpen() }

func (v *Review) hasConfirmed() bool { return v != nil && len(v.Confirmed()) > 0 }

// lockReviewTests adds the tests of the open findings to the task's, once.
func (t *Task) lockReviewTests(ctx context.Context, r *engine.Run, v *Review) error {
	if t.HasReviewTests || !v.hasOpen() {
		return nil
	}
	t.HasReviewTests = true
	return rewriteTests(ctx, r, func(tree workspace.Tree) (workspace.Tree, error) { return r.Workspace.With(ctx, tree, v.Tests) })
}

// rewriteTests makes the same change to the run's tree and to the tests that the implementer is held to.
func rewriteTests(ctx context.Context, r *engine.Run, change func(workspace.Tree) (workspace.Tree, error)) error {
	tests, err := change(r.Work.Pinned(lockedPin))
	if err != nil {
		return err
	}
	tree, err := change(r.Work.Tree())
	if err != nil {
		return err
	}
	if err := r.Referee.Carry(ctx, r.Work.Pinned(lockedPin), tests); err != nil {
		return err
	}
	r.Work.Pin(lockedPin, tests)
	return r.Work.Set(ctx, tree)
}

// section tells the implementer of the open findings.
func (v *Review) section() prompt.Section {
	var items []string
	for _, f := range v.Findings {
		if f.Open() {
			items = append(items, f.Test+" ("+f.Path+") "+f.Why+"\n"+text.Fence("", text.Clip(f.Failing[0].Output, 1000)))
		}
	}
	return prompt.Section{
		Title: "What a review found",
		Body: "The work so far is in the tree. A reviewer then wrote these, and Pear saw them fail. Make them pass too. " +
			"If one demands what the request rules out, or only a guess at what it leaves open, mend the others and dispute that one by name.\n\n" + prompt.List(items),
	}
}

// demand adds to the implementer's claim.
func (v *Review) demand(claim *referee.Claim) {
	if v == nil {
		return
	}
	claim.MustPass = slices.Clone(claim.MustPass)
	for _, test := range testsOf(v.Findings, report.ReviewFinding.Open) {
		claim.MustPass = append(claim.MustPass, test.ID)
	}
	claim.MadeAlready = claim.MadeAlready || len(v.Confirmed()) > 0 // The tests say whether more is needed.
	claim.Doubt(v.HasDisputed(), disputedDoubt)
}

const disputedDoubt = "the implementer disputes a finding of the review"

// disputeIn returns a reply's dispute, unless the review has taken that in.
func (v *Review) disputeIn(reply engine.Reply) (reason string, disputes bool) {
	if v != nil && v.DisputeStep == reply.Step {
		return "", false
	}
	return reply.Signal(step.Dispute)
}

// takeDispute takes the tests of the findings that a reply disputes out of the tree. It reports false
// if the dispute is about one of the other tests. A dispute that names no test is about every finding.
func (v *Review) takeDispute(ctx context.Context, r *engine.Run, reply engine.Reply, all testrun.Report) (bool, error) {
	if !v.hasOpen() {
		return false, nil
	}
	reasons := said(reply, step.Dispute)
	before := slices.Clone(v.Findings)
	for _, reason := range reasons {
		v.dispute(reason, func(f report.ReviewFinding) bool { return names(reason, f) })
	}
	if len(v.newlyDisputed(before)) == 0 {
		if slices.ContainsFunc(reasons, func(reason string) bool { return len(all.Named(reason)) > 0 }) {
			return false, nil
		}
		v.dispute(reasons[0], report.ReviewFinding.Open)
	}
	v.DisputeStep = reply.Step
	for _, reason := range reasons {
		r.WarnInPassing("The implementer disputes a finding of the review: %s", reason)
	}
	unwanted, wanted := v.newlyDisputed(before), testsOf(v.Findings, report.ReviewFinding.Open)
	return true, rewriteTests(ctx, r, func(tree workspace.Tree) (workspace.Tree, error) {
		tree, uncut, err := v.cutTests(ctx, r, tree, unwanted, wanted)
		if err != nil {
			return "", err
		}
		v.dispute("its test shares a file with a disputed one", func(f report.ReviewFinding) bool { return slices.Contains(uncut, f.Path) })
		return v.withoutFiles(ctx, r, tree, func(file string) bool {
			return !v.HasOpen() || hasTestIn(unwanted, file) && !hasTestIn(testsOf(v.Findings, report.ReviewFinding.Open), file)
		})
	})
}

// dispute marks some of the open findings.
func (v *Review) dispute(reason string, concerns func(report.ReviewFinding) bool) {
	for i, f := range v.Findings {
		if f.Open() && concerns(f) {
			v.Findings[i].Dispute = text.Line(reason, 1000)
		}
	}
}

func (v *Review) newlyDisputed(before []report.ReviewFinding) (tests []testrun.Test) {
	for i, f := range v.Findings {
		if f.Dispute != before[i].Dispute {
			tests = append(tests, f.Failing...)
		}
	}
	return tests
}

// names reports whether a dispute's words name a finding's test.
func names(words string, f report.ReviewFinding) bool {
	opening, _, _ := strings.Cut(words, " ")
	return len(testrun.Report{Tests: f.Failing}.Named(words)) > 0 || strings.HasPrefix(words, f.Test+" ") || path.Base(strings.Trim(opening, "`,:")) == path.Base(f.Path)
}

// settle notes which findings the accepted work has mended. It takes out the reviewer's files in which
// another test still fails, as that test could not be cut. It reports whether the work must be judged again.
func (v *Review) settle(ctx context.Context, r *engine.Run, accepted testrun.Report) (again bool, err error) {
	if !v.hasOpen() {
		return false, nil
	}
	results := accepted.ByID()
	for i, f := range v.Findings {
		unseen := func(test testrun.Test) bool { return results[test.ID].Status != testrun.Passed }
		if f.Open() && !slices.ContainsFunc(f.Failing, unseen) {
			v.Findings[i].Mended = true
		}
	}
	again = v.HasOpen()
	v.dispute("its test was taken out of the tree", report.ReviewFinding.Open)
	stillFails := func(file string) bool { return hasTestIn(accepted.Failing(), file) }
	if !slices.ContainsFunc(workspace.Paths(v.Tests), stillFails) {
		return again, nil
	}
	r.Warn("A file of the reviewer's is left out, as it also holds a failing test that shows nothing.")
	return true, rewriteTests(ctx, r, func(tree workspace.Tree) (workspace.Tree, error) { return v.withoutFiles(ctx, r, tree, stillFails) })
}

// withoutFiles puts some of the reviewer's files back as they were before the review.
func (v *Review) withoutFiles(ctx context.Context, r *engine.Run, tree workspace.Tree, drop func(file string) bool) (workspace.Tree, error) {
	return r.Workspace.WithOnly(ctx, tree, v.Reviewed, func(file string) bool { return slices.Contains(workspace.Paths(v.Tests), file) && drop(file) })
}

// cutTests takes the reviewer's unwanted tests out of the files that also hold wanted ones. It lists the files where it cannot.
func (v *Review) cutTests(ctx context.Context, r *engine.Run, tree workspace.Tree, unwanted, wanted []testrun.Test) (_ workspace.Tree, uncut []string, err error) {
	shorter := map[string][]byte{}
	for _, test := range unwanted {
		file := test.File
		if shorter[file] != nil || slices.Contains(uncut, file) || !hasTestIn(wanted, file) {
			continue
		}
		// A file that is missing has no tests.
		older, _ := r.Workspace.ReadText(ctx, v.Reviewed, file)
		source, _ := r.Workspace.ReadText(ctx, tree, file)
		if cut, ok := locked.CutNewTests(file, older, source, testsIn(unwanted, file), testsIn(wanted, file)); ok {
			shorter[file] = []byte(cut)
		} else {
			uncut = append(uncut, file)
		}
	}
	tree, err = r.Workspace.WithFiles(ctx, tree, shorter)
	return tree, uncut, err
}

// strays lists the reviewer's tests that do not pass, and confirm nothing. A test that fails for a case of its own is none.
func strays(ran testrun.Report, confirming []testrun.Test) []testrun.Test {
	return slices.DeleteFunc(slices.Clone(ran.Tests), func(test testrun.Test) bool {
		explains := func(other testrun.Test) bool { return other.ID == test.ID || strings.HasPrefix(other.ID, test.ID+"/") }
		return test.Status == testrun.Passed || slices.ContainsFunc(confirming, explains)
	})
}

// mendedList names the findings that a commit mends, and those that its implementer disputes.
func (v *Review) mendedList() string {
	if v == nil {
		return ""
	}
	var lines []string
	for _, f := range v.Confirmed() {
		lines = append(lines, "- "+text.Line(f.String(), 200))
	}
	if len(lines) == 0 {
		return ""
	}
	return "What a review found in the work before this:\n" + strings.Join(lines, "\n")
}

func testsOf(findings []report.ReviewFinding, which func(report.ReviewFinding) bool) (tests []testrun.Test) {
	for _, f := range findings {
		if which(f) {
			tests = append(tests, f.Failing...)
		}
	}
	return tests
}

func testsIn(tests []testrun.Test, file string) []testrun.Test {
	return slices.DeleteFunc(slices.Clone(tests), func(test testrun.Test) bool { return test.File != file })
}

func hasTestIn(tests []testrun.Test, file string) bool { return len(testsIn(tests, file)) > 0 }
