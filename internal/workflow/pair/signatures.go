package pair

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/prompt"
	"pear/internal/referee/locked"
	"pear/internal/syntax"
	"pear/internal/text"
)

// changedFiles lists the files that the feature has added or changed: its tests, or its code.
func (p *Pair) changedFiles(ctx context.Context, r *engine.Run, since string, tests bool) (paths []string, err error) {
	changes, err := r.Changed(ctx, since)
	for _, change := range changes {
		if change.New.Regular() && locked.IsTest(change.Path) == tests && r.Workspace.Abs(change.Path) != p.file(r, designFile) {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}

func (p *Pair) sourceFiles(ctx context.Context, r *engine.Run) ([]string, error) {
	return p.changedFiles(ctx, r, engine.Origin, false)
}

// eachSource calls visit with each file of the feature's code.
func (p *Pair) eachSource(ctx context.Context, r *engine.Run, visit func(path string, source []byte)) error {
	paths, err := p.sourceFiles(ctx, r)
	for _, path := range paths {
		source, err := r.Workspace.Read(ctx, r.Tree(), path)
		if err != nil {
			return err
		}
		visit(path, source)
	}
	return err
}

// types returns the feature's code without its bodies, so a blind author may see it too.
func (p *Pair) types(ctx context.Context, r *engine.Run) (prompt.Section, error) {
	var b strings.Builder
	err := p.eachSource(ctx, r, func(path string, source []byte) {
		if skeleton, ok := syntax.Skeleton(path, source); ok {
			b.WriteString(path + ":\n" + text.Fence("", string(skeleton)) + "\n\n")
		}
	})
	return prompt.Section{Title: "The types", Body: b.String(), Rank: prompt.Important}, err
}

func (p *Pair) signatures(ctx context.Context, r *engine.Run) (map[string]string, error) {
	all := map[string]string{}
	return all, p.eachSource(ctx, r, func(path string, source []byte) { maps.Copy(all, syntax.Signatures(path, source)) })
}

// backToInterface leaves the work as it is, and remembers the signatures that it was written against.
func (p *Pair) backToInterface(ctx context.Context, r *engine.Run) (_ engine.Phase, err error) {
	for _, u := range p.Units {
		if u.Status == event.InProgress || u.Status == event.AwaitingApproval {
			u.Status = event.NeedsReview
		}
	}
	for _, t := range p.Tests {
		if t.Status == event.InProgress || t.Status == event.AwaitingApproval {
			t.Status = event.NeedsReview
		}
	}
	p.Task, p.Subject, p.ApproveAll = nil, "", false
	p.Signatures, err = p.signatures(ctx, r)
	r.Heading("2 of 4: Interface")
	return typesGate, err
}

var identifier = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)

// bare is a declared name without the type that it is a method of.
func bare(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// noteUses records which of the feature's names the current unit's code mentions.
func (p *Pair) noteUses(ctx context.Context, r *engine.Run) error {
	diff, err := r.Workspace.Diff(ctx, r.Pinned(engine.TaskStart), r.Tree())
	if err != nil {
		return err
	}
	var words []string
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "+++") {
			words = append(words, identifier.FindAllString(line, -1)...)
		}
	}
	signatures, err := p.signatures(ctx, r)
	u := p.Units[p.Subject]
	for _, name := range slices.Sorted(maps.Keys(signatures)) {
		if slices.Contains(words, bare(name)) && !slices.Contains(u.Uses, bare(name)) {
			u.Uses = append(u.Uses, bare(name))
		}
	}
	return err
}

// impactGate follows a return to Interface: it marks the units that use a
// changed signature, and lets the person confirm.
func (p *Pair) impactGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	now, err := p.signatures(ctx, r)
	if err != nil {
		return "", err
	}
	var changed []string
	var report strings.Builder
	for _, name := range slices.Sorted(maps.Keys(p.Signatures)) {
		if was := p.Signatures[name]; now[name] != was {
			changed = append(changed, bare(name))
			fmt.Fprintf(&report, "- %s\n+ %s\n", text.Line(was, 400), text.Line(cmp.Or(now[name], "(removed)"), 400))
		}
	}
	affected := p.unitsUsing(changed)
	if len(changed) > 0 {
		r.Present("## Changed signatures\n\n" + text.Fence("diff", report.String()))
		answer, err := r.Ask(ctx, event.Gate{Question: "These units will need review: " + cmp.Or(strings.Join(affected, ", "), "none") + ". Confirm?", Choices: []event.Choice{
			engine.Approve, {Name: "modify", Help: "choose the units yourself", Asks: "The units to review, with commas between", Suggestions: p.Outline.unitNames()}, back("the order"), engine.Quit,
		}}, "approve")
		if err != nil || answer.Choice == "back" {
			return orderGate, err
		} else if answer.Choice == "modify" {
			affected = strings.Split(answer.Text, ",")
		}
	}
	if i := slices.IndexFunc(affected, func(name string) bool { return p.Outline.unit(name) < 0 }); i >= 0 {
		r.Warn("There is no unit %q.", affected[i])
		return impactGate, nil
	}
	for _, name := range affected {
		p.reopenUnit(name, "These signatures changed: "+strings.Join(changed, ", "))
	}
	// Any written test may call what changed, and only its author may follow that.
	for _, t := range p.Tests {
		if len(changed) > 0 && t.Status == event.Approved {
			t.Status = event.NeedsReview
		}
	}
	p.Signatures = nil
	r.Heading("3 of 4: Implementation")
	return next, nil
}

// unitsUsing lists the begun units that implement or mention one of the names, or whose own signatures do.
func (p *Pair) unitsUsing(names []string) (units []string) {
	for _, u := range p.Outline.Units {
		mentions := slices.Clone(p.Units[u.Name].Uses)
		for declared, signature := range p.Signatures {
			if slices.ContainsFunc(u.Symbols, func(symbol string) bool { return bare(symbol) == bare(declared) }) {
				mentions = append(mentions, identifier.FindAllString(declared+" "+signature, -1)...)
			}
		}
		if p.Units[u.Name].Status != event.Pending && slices.ContainsFunc(names, func(name string) bool { return slices.Contains(mentions, name) }) {
			units = append(units, u.Name)
		}
	}
	return units
}

// reopenUnit marks a unit that has code as needing review.
func (p *Pair) reopenUnit(name, why string) {
	if u := p.Units[p.Outline.Units[p.Outline.unit(name)].Name]; u.Status != event.Pending {
		u.Status, u.Note = event.NeedsReview, why
	}
}
