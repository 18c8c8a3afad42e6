package task

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/project"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// holdOut notes the files that the author wants kept from the implementer, where that can work.
func (t *Task) holdOut(ctx context.Context, r *engine.Run, report testrun.Report) error {
	if len(t.HeldOut) == 0 {
		return nil
	}
	changes, err := r.Work.Changed(ctx, Start)
	if err != nil {
		return err
	}
	var files []string
	for _, named := range t.HeldOut {
		i := slices.IndexFunc(changes, func(c workspace.Change) bool { return c.Path == named })
		if i < 0 {
			i = slices.IndexFunc(changes, func(c workspace.Change) bool {
				return strings.HasSuffix(named, "/"+c.Path) || strings.HasSuffix(c.Path, "/"+named)
			})
		}
		switch {
		case i < 0 && slices.ContainsFunc(report.Tests, func(test testrun.Test) bool { return test.File == named }):
			files = append(files, named) // An earlier task's author wrote it.
		case i < 0 || changes[i].Old.Exists() || !project.IsTest(changes[i].Path):
			r.WarnInPassing("%s is not held out, as it is not a new test file.", named)
		case usedByOthers(ctx, r, changes[i].Path, changes):
			r.WarnInPassing("%s is not held out, as other tests need it.", named)
		default:
			files = append(files, changes[i].Path)
		}
	}
	t.HeldOut = slices.Compact(slices.Sorted(slices.Values(files)))
	if len(t.HeldOut) > 0 && len(t.Targets) > 0 && len(t.visible(report).Failing()) == 0 {
		r.WarnInPassing("%s is not held out, as the implementer would have no failing test to work to.", text.Some(t.HeldOut))
		t.HeldOut = nil
	}
	return nil
}

var goDeclaration = regexp.MustCompile(`(?m)^(?:func|var|const|type) (\w+)`)

// usedByOthers reports whether another of the author's files imports a file, or in Go, uses a name that it declares.
func usedByOthers(ctx context.Context, r *engine.Run, file string, changes []workspace.Change) bool {
	read := func(name string) []byte {
		source, _ := r.Workspace.ReadCode(ctx, r.Work.Tree(), name) // A file that is gone uses nothing.
		return source
	}
	uses := []string{`(import|from|require)\b.*\b` + regexp.QuoteMeta(strings.TrimSuffix(path.Base(file), path.Ext(file))) + `\b`}
	if path.Ext(file) == ".go" {
		for _, declared := range goDeclaration.FindAllSubmatch(read(file), -1) {
			uses = append(uses, `(?m)^[^/\n]*\b`+string(declared[1])+`\b`)
		}
	}
	use := regexp.MustCompile(strings.Join(uses, "|"))
	return slices.ContainsFunc(changes, func(c workspace.Change) bool {
		return c.Path != file && project.IsTest(c.Path) && use.Match(read(c.Path))
	})
}

// namedFiles reads the paths in a reply's HOLDOUT lines.
func namedFiles(reply engine.Reply) (files []string) {
	for _, line := range said(reply, step.Holdout) {
		line, _, _ = strings.Cut(line, " (")
		for file := range strings.SplitSeq(line, ", ") {
			files = append(files, path.Clean(strings.Trim(file, " `\"'")))
		}
	}
	return files
}

// visible returns a report without the held-out tests.
func (t *Task) visible(report testrun.Report) testrun.Report {
	report.Tests = slices.DeleteFunc(slices.Clone(report.Tests), func(test testrun.Test) bool { return slices.Contains(t.HeldOut, test.File) })
	return report
}

// doubtedTests opens the dispute that Pear raises for the implementer, who cannot see the tests.
const doubtedTests = "the visible tests pass, and held-out ones keep failing"

// doubtHeldOut follows an attempt that failed only held-out tests. The second
// such goes to their author, since they may be wrong, and later ones to a person.
func (t *Task) doubtHeldOut(ctx context.Context, r *engine.Run, j referee.Judgement) (engine.Phase, error) {
	const patience = 2
	t.Doubts++
	switch {
	case t.Doubts > patience && t.Block != nil:
		t.Dispute = doubtedTests
		t.block(Disputed, doubtedTests+": "+report.Gist(t.Findings))
		return green, nil
	case t.Doubts > patience, t.Doubts < patience && t.Block == nil:
		return green, nil
	}
	r.WarnInPassing("Held-out tests keep failing, so their author looks at them again.")
	failing := slices.DeleteFunc(j.Report.Failing(), func(test testrun.Test) bool { return !slices.Contains(t.HeldOut, test.File) })
	t.Doubts, t.Dispute, t.Block = patience, doubtedTests, nil
	t.Findings = append(report.Describe(j.Findings), "On the implementer's code, which is not in your tree, these fail:\n"+DescribeTests(failing))
	t.Attempts.Renew()
	r.Work.Pin(triedPin, r.Work.Tree())
	return red, r.Work.RollBack(ctx, r.Work.Pinned(lockedPin))
}

// lock makes the author's tests those that the implementer is held to, and gives it back any work that was put by.
func (t *Task) lock(ctx context.Context, r *engine.Run) error {
	before, tried := r.Work.Pinned(lockedPin), r.Work.Pinned(triedPin)
	r.Work.Pin(lockedPin, r.Work.Tree())
	r.Work.Unpin(triedPin)
	if tried == "" {
		return nil
	}
	tree, err := r.Workspace.Overlay(ctx, before, tried, r.Work.Tree())
	if err != nil {
		return err
	}
	return r.Work.Set(ctx, tree)
}
