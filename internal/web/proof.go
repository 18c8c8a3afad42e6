package web

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/testrun"
)

// What Proof holds at once. Each task costs a reading of its steps' evidence.
const (
	tasksAtOnce    = 12
	testsOfAnItem  = 12
	failuresOfCode = 3 // of the cases that one piece of test code makes
)

// proofItem is an item of the report's Proof, with what it opens to.
type proofItem struct {
	report.Item
	ID        string
	Code      []testCode
	MoreCode  int // pieces that are left out
	Pictures  []report.Picture
	Dispute   string
	Elsewhere string // the link to a page on which it can be opened, if it cannot here
	Open      bool
	Children  []proofItem
}

// Opens reports whether there is anything behind the item.
func (p proofItem) Opens() bool { return len(p.Tests) > 0 }

// Outcome and Reason are the two halves of a status such as "unproven (its tests are flaky)".
func (p proofItem) Outcome() string {
	outcome, _, _ := strings.Cut(p.Status, " (")
	return outcome
}

func (p proofItem) Reason() string {
	_, reason, _ := strings.Cut(p.Status, " (")
	return strings.TrimSuffix(reason, ")")
}

// proofView draws the report's Proof. It takes each picture that belongs to a criterion out of its own.
type proofView struct {
	*Board
	head     runHead
	steps    []store.Step
	pictures []report.Picture
	shown    map[report.Picture]bool
	wanted   string // the ID of an item that a link has opened
}

func (v *proofView) items(ctx context.Context, items []report.Item) (all []proofItem) {
	for i, item := range items {
		drawn := proofItem{Item: item, ID: fmt.Sprint("proof-", i+1)}
		for k, child := range item.Items {
			drawn.Children = append(drawn.Children, proofItem{Item: child, ID: fmt.Sprint(drawn.ID, "-", k+1)})
		}
		switch item.Kind {
		case report.OfTask:
			v.openTask(ctx, &drawn, i < tasksAtOnce || strings.HasPrefix(v.wanted+"-", drawn.ID+"-"))
		case report.OfReview:
			v.openFindings(drawn.Children)
		}
		all = append(all, drawn)
	}
	return all
}

func (v *proofView) openTask(ctx context.Context, task *proofItem, now bool) {
	parts, names := []*proofItem{task}, slices.Clone(task.Tests)
	for i, child := range task.Children {
		parts, names = append(parts, &task.Children[i]), append(names, child.Tests...)
	}
	var known map[string][]testCode
	if now && len(names) > 0 {
		known = v.provingTests(ctx, v.head.ID, stepsOf(task.Text, v.steps), names)
	}
	for _, part := range parts {
		if !now {
			part.Elsewhere = v.link("runs", v.head.ID) + "&open=" + part.ID + "#" + part.ID
			continue
		}
		part.Open = part.ID == v.wanted
		part.setCode(known)
		part.Pictures = v.takePictures(task.Text, part.Code)
	}
}

// stepsOf returns a task's accepted steps. Where steps do not go by the task's title, the run's latest stand in.
func stepsOf(task string, all []store.Step) []store.Step {
	const latest = 30
	accepted := slices.DeleteFunc(slices.Clone(all), func(step store.Step) bool {
		return step.Undone || step.Ruling == nil || step.Role == store.Reviewer || step.Ruling.Verdict == string(referee.Rejected)
	})
	own := slices.DeleteFunc(slices.Clone(accepted), func(step store.Step) bool { return step.Task != task })
	if len(own) > 0 {
		return own
	}
	return accepted[max(0, len(accepted)-latest):]
}

// setCode lists each piece of code once, however many of the item's tests it makes.
func (p *proofItem) setCode(known map[string][]testCode) {
	for _, name := range p.Tests {
		found := known[name]
		if len(found) == 0 {
			found = []testCode{{Names: []string{name}}}
		}
		for _, code := range found {
			if i := slices.IndexFunc(p.Code, code.sameCode); i >= 0 {
				p.Code[i] = p.Code[i].with(code)
			} else {
				p.Code = append(p.Code, code)
			}
		}
	}
	if len(p.Code) > testsOfAnItem {
		p.Code, p.MoreCode = p.Code[:testsOfAnItem], len(p.Code)-testsOfAnItem
	}
}

func (v *proofView) takePictures(task string, codes []testCode) (taken []report.Picture) {
	for _, picture := range v.pictures {
		if picture.Task == task && slices.ContainsFunc(codes, func(c testCode) bool { return slices.Contains(c.Names, picture.Test) }) {
			taken, v.shown[picture] = append(taken, picture), true
		}
	}
	return taken
}

// otherPictures returns those that no criterion has taken.
func (v *proofView) otherPictures() []report.Picture {
	return slices.DeleteFunc(slices.Clone(v.pictures), func(p report.Picture) bool { return v.shown[p] })
}

// openFindings gives each of the review's findings its test.
func (v *proofView) openFindings(items []proofItem) {
	for i, item := range items {
		k := slices.IndexFunc(v.head.Report.Findings, func(f report.ReviewFinding) bool { return slices.Contains(item.Tests, f.Test) && f.Why == item.Text })
		if k < 0 {
			continue
		}
		finding := v.head.Report.Findings[k]
		items[i].Dispute, items[i].Open = finding.Dispute, finding.Confirmed && !finding.Mended
		items[i].Code = v.findingCode(finding)
	}
}

func (v *proofView) findingCode(f report.ReviewFinding) []testCode {
	codes, _ := v.findings.get(v.head.ID+anchor("", f.Path, f.Test, f.Source), func() ([]testCode, error) {
		tests := f.Failing
		if len(tests) == 0 {
			tests = []testrun.Test{{Name: f.Test, File: f.Path}}
		}
		item := proofItem{Item: report.Item{Tests: []string{f.Test}}}
		item.setCode(map[string][]testCode{f.Test: v.codeOf(f.Path, f.Source, tests)})
		return item.Code, nil
	})
	return codes
}
