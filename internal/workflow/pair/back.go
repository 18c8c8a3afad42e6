package pair

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// backToInterface leaves the work as it is, and remembers the tree that holds
// it. A pin would not do, since the person's edits are carried into those.
func (p *Pair) backToInterface(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if p.Subject != "" {
		p.needsReview(p.Subject, "The person went back to the interface before approving it. Check that it still fits.")
	}
	p.mark(p.cases(event.InProgress, event.AwaitingApproval), event.NeedsReview)
	p.Task, p.Subject, p.Feedback, p.ApproveAll, p.Left = nil, "", "", false, r.Work.Tree()
	return typesGate, cmp.Or(p.writeOutline(r), r.Workspace.KeepSnapshots(ctx, r.Work.Head().Tree, map[string]workspace.Tree{r.ID + "/left": p.Left}))
}

// impactGate follows a return to Interface: it compares the signatures, and
// marks for review what uses a changed one.
func (p *Pair) impactGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if p.Left == "" {
		return next, nil
	}
	edits, err := r.Workspace.Changes(ctx, p.Left, r.Work.Tree())
	if err != nil {
		return "", err
	}
	was, now := signatures(ctx, r, p.Left, workspace.Paths(edits)), signatures(ctx, r, r.Work.Tree(), workspace.Paths(edits))
	if changed, diff := compare(was, now); len(changed) > 0 {
		r.Preface(ctx, "## Changed signatures\n\n"+text.Fence("diff", diff))
		if onward, err := p.confirmImpact(ctx, r, changed); err != nil || onward != next {
			return onward, err
		}
	}
	p.Left = ""
	if p.started() && !maps.Equal(was, now) {
		r.Work.Unpin(stubsPin)
	}
	return next, nil
}

// compare lists the names whose signatures changed or went, and writes that as a diff.
func compare(was, now map[string]string) (changed []string, diff string) {
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if now[name] != was[name] {
			changed = append(changed, bare(name))
			diff += fmt.Sprintf("- %s\n+ %s\n", text.Line(was[name], 400), text.Line(cmp.Or(now[name], "(removed)"), 400))
		}
	}
	return changed, diff
}

func (p *Pair) confirmImpact(ctx context.Context, r *engine.Run, changed []string) (engine.Phase, error) {
	sources, err := p.sourceFiles(ctx, r)
	if err != nil {
		return "", err
	}
	units := p.unitsUsing(changed, signatures(ctx, r, r.Work.Tree(), sources))
	question := "These units will need review: " + strings.Join(units, ", ") + ". Confirm?"
	if len(units) == 0 {
		question = "No unit that has code uses what changed, so none needs another review. Confirm?"
	}
	answer, err := r.Ask(ctx, event.Gate{Question: question, Choices: []event.Choice{
		engine.Approve,
		{Name: "modify", Help: "choose the units yourself", Asks: "The units to review, separated by commas", Optional: true, Suggestions: p.Outline.unitNames()},
		back("the order"),
		engine.Quit,
	}}, "approve")
	if err != nil || answer.Choice == "back" {
		return orderGate, err
	} else if answer.Choice == "modify" {
		units = slices.DeleteFunc(strings.Split(answer.Text, ","), func(name string) bool { return testrun.NameKey(name) == "" })
	}
	if slices.ContainsFunc(units, func(name string) bool { return !known(ctx, r, "unit", name, p.Outline.unitNames()) }) {
		return impactGate, nil
	}
	for _, name := range units {
		p.needsReview(name, "These signatures changed: "+strings.Join(changed, ", "))
	}
	return next, p.reviewTestsUsing(ctx, r, changed)
}

// reviewTestsUsing hands the tests back to their author, who alone may follow a changed signature.
func (p *Pair) reviewTestsUsing(ctx context.Context, r *engine.Run, changed []string) error {
	files, err := p.changedFiles(ctx, r, engine.Origin, true)
	if err != nil {
		return err
	}
	words, err := added(ctx, r, engine.Origin, files)
	if overlap(changed, words) {
		p.mark(p.cases(event.Approved), event.NeedsReview)
	}
	return err
}

// needsReview sends a unit that has code back to its implementer, and then to the person.
func (p *Pair) needsReview(name, why string) {
	if u := p.Units[p.Outline.Units[p.Outline.unit(name)].Name]; u.Status != event.Pending {
		u.Status, u.Note, p.ApproveAll = event.NeedsReview, why, false
	}
}
