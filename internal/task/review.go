package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Review is a fresh agent's one attempt to break finished work. Only the findings that the
// referee confirms count, and of all that the agent writes, only their tests are kept.
type Review struct {
	report.Review
	// Tests adds the tests of the confirmed findings to the tree that was reviewed.
	Tests    []workspace.Change `json:"tests,omitempty"`
	Reviewed workspace.Tree     `json:"reviewed,omitempty"`
	// DisputeStep is the implementer's step whose dispute has been taken in.
	DisputeStep int `json:"dispute_step,omitempty"`
}

// Subject is what a review is about. The change is from Base to the run's tree.
type Subject struct {
	Base     workspace.Tree
	Request  prompt.Section
	Earlier  Earlier
	Criteria []referee.Criterion
	Untested []string // changed code that no test runs
	Asked    bool     // a person asks for the review, whatever the settings say
}

// due reports whether a reviewer has yet to see the work.
func (v *Review) due() bool { return v.State == "" || v.State == report.ReviewLeftOut }

// take has the work reviewed, and leaves the run's tree as it is. Its only error is an interruption.
func (v *Review) take(ctx context.Context, r *engine.Run, s Subject) error {
	if !r.Config.Checks.Review && !s.Asked {
		v.State, v.Problem = report.ReviewLeftOut, "it is turned off"
		return nil
	}
	earlier := len(v.Findings)
	v.State, v.Problem, v.Reviewed, v.Tests = report.ReviewDone, "", r.Work.Tree(), nil
	err := v.takeParts(ctx, r, s)
	if ctx.Err() != nil || fault.KindOf(err) == fault.Waiting {
		return cmp.Or(err, ctx.Err())
	}
	if err != nil {
		v.State, v.Problem = report.ReviewFailed, text.Line(err.Error(), 400)
	}
	if v.State == report.ReviewFailed {
		r.Warn("%s", v.Outline())
	} else {
		r.Say("%s", v.Outline())
	}
	for _, f := range v.Findings[earlier:] {
		r.Say("%s", text.Line(f.String(), 400))
	}
	return nil
}

func (v *Review) takeParts(ctx context.Context, r *engine.Run, s Subject) error {
	diff, err := readDiff(ctx, r, s.Base)
	if err != nil {
		return err
	}
	if !diff.hasCode {
		v.State, v.Problem = report.ReviewLeftOut, "the change has no code in it"
		return nil
	}
	if limit := r.Budget.Reached(); limit != nil && !r.Replays(step.Reviewer) {
		v.State, v.Problem = report.ReviewLeftOut, limit.Error()
		return nil
	}
	r.Heading("Review")
	var problem error
	for i := range min(len(diff.parts), mostParts) {
		err := v.takePart(ctx, r, s, diff, i)
		if err != nil && len(diff.parts) > 1 {
			err = fmt.Errorf("in part %d of %d, %w", i+1, len(diff.parts), err)
		}
		problem = cmp.Or(problem, err)
		if err != nil && (ctx.Err() != nil || fault.KindOf(err) != fault.Input) {
			break // The other parts would meet the same limit or outage.
		}
	}
	if problem == nil && len(diff.parts) > mostParts {
		return fmt.Errorf("only the first %d of the diff's %d parts were read", mostParts, len(diff.parts))
	}
	return problem
}

// takePart takes one reviewer's step, and has its findings tried.
func (v *Review) takePart(ctx context.Context, r *engine.Run, s Subject, diff reviewDiff, part int) error {
	reply, err := reviewerStep(ctx, r, s, diff, part)
	if err != nil {
		return err
	}
	if reply.Failure != "" {
		return fault.New(fault.Input, "%s", reply.Failure)
	}
	claim := referee.Claim{Base: s.Base, Start: v.Reviewed, Criteria: s.Criteria, Review: findingsIn(reply, len(s.Criteria))}
	if len(claim.Review) == 0 {
		return nil
	}
	written, err := v.testsWritten(ctx, r, reply)
	if err != nil {
		return err
	}
	if claim.Head, err = r.Workspace.With(ctx, v.Reviewed, written); err != nil {
		return err
	}
	j, err := r.Referee.JudgeReview(ctx, reply.Step, claim)
	if err != nil {
		return err
	}
	return v.keep(ctx, r, claim.Head, j)
}

// findingsIn reads a reviewer's lines.
func findingsIn(reply engine.Reply, criteria int) (findings []referee.ReviewFinding) {
	const most = 50
	for _, line := range reply.Lines(step.Breaks) {
		findings = append(findings, referee.ReviewFinding{Kind: referee.Breaks, Test: text.Line(line.Text, 400)})
	}
	for _, line := range reply.Lines(step.Misses) {
		f := referee.ReviewFinding{Kind: referee.Misses, Test: text.Line(line.Text, 400), Criterion: cmp.Or(line.Numbers...)}
		if f.Criterion == 0 && criteria == 1 {
			f.Criterion = 1
		}
		findings = append(findings, f)
	}
	return findings[:min(len(findings), most)]
}

// testsWritten picks from a reviewer's work its new tests and their data. It leaves out a file in
// which an old test is altered, and one that would change how other tests run.
func (v *Review) testsWritten(ctx context.Context, r *engine.Run, reply engine.Reply) ([]workspace.Change, error) {
	changes, err := r.Workspace.Changes(ctx, reply.Before, reply.Left)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(c workspace.Change) bool {
		ofEarlierPart := slices.Contains(workspace.Paths(v.Tests), c.Path)
		governs := project.IsSetting(c.Path) || project.LoadsByItself(c.Path) || project.IsSetUp(c.Path)
		return !c.New.Regular() || !project.IsTest(c.Path) || governs || ofEarlierPart
	})
	tests, err := r.Workspace.With(ctx, reply.Before, changes)
	if err != nil {
		return nil, err
	}
	edits, err := editsBetween(ctx, r, reply.Before, tests)
	return slices.DeleteFunc(changes, func(c workspace.Change) bool {
		alters := func(e locked.Edit) bool {
			return e.Path == c.Path && e.Reading != locked.Same && e.Reading != locked.Extended
		}
		return slices.ContainsFunc(edits, alters) || c.Old.Exists() && !project.HoldsTests(c.Path)
	}), err
}

// keep takes in the judgement of one part. Of a tree with the reviewer's tests, it keeps the files
// that confirm a finding, less their other tests that fail, and the data that those may need.
func (v *Review) keep(ctx context.Context, r *engine.Run, tree workspace.Tree, j referee.Judgement) error {
	var findings []report.ReviewFinding
	for _, f := range j.Review {
		findings = append(findings, report.ReviewFinding{ReviewFinding: f})
	}
	confirming := testsOf(findings, report.ReviewFinding.Open)
	written := tree
	tree, _, err := v.cutTests(ctx, r, tree, strays(j.Report, confirming), confirming)
	if err != nil {
		return err
	}
	changes, err := r.Workspace.Changes(ctx, v.Reviewed, tree)
	if err != nil {
		return err
	}
	for i, f := range findings {
		holder := written // The test of a finding that does not count has just been cut.
		if f.Confirmed {
			holder = tree
		}
		if f.Path != "" {
			source, _ := r.Workspace.ReadText(ctx, holder, f.Path) // Its tests have just run.
			findings[i].Source = r.Workspace.Secrets().Safe(text.Clip(source, 16<<10))
		}
	}
	v.Findings = append(v.Findings, findings...)
	for _, c := range changes {
		isData := !project.HoldsTests(c.Path) && !hasTestIn(j.Report.Tests, c.Path)
		if hasTestIn(confirming, c.Path) || isData && len(confirming) > 0 {
			v.Tests = append(v.Tests, c)
		}
	}
	return nil
}
