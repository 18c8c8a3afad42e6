package pair

import (
	"context"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
)

// orient says which of the four stages the run is in, and how far each unit and
// test has come, whenever that is news.
func (p *Pair) orient(ctx context.Context, r *engine.Run) {
	number, _, _ := strings.Cut(string(p.Phase), "-")
	stage, ok := map[string]string{"1": "Planning", "2": "Interface", "3": "Implementation", "4": "Testing"}[number]
	if !ok || r.Answered(ctx) {
		return
	}
	if stage != p.stage {
		p.stage = stage
		r.Heading("%s of 4: %s", number, stage)
	}
	if items := p.items(); !slices.Equal(items, p.progress) {
		p.progress = items
		r.Progress(items)
	}
}

// items lists the units with their tests, once work on them has begun.
func (p *Pair) items() (items []event.Item) {
	if !p.started() && !p.hasBodies() {
		return nil
	}
	for _, u := range p.Outline.Units {
		items = append(items, event.Item{Title: u.Name, Status: p.Units[u.Name].Status})
		for _, c := range p.Outline.casesOf(u.Name) {
			status := p.Tests[c.Name].Status
			if status == event.Approved { // A locked test is red until its unit is done, and must not look otherwise.
				status = p.Units[u.Name].Status
			}
			items = append(items, event.Item{Title: c.Name, Status: status, Depth: 1})
		}
	}
	return items
}

// present shows what the next gate is about, unless the person has answered it already.
func present(ctx context.Context, r *engine.Run, markdown string) {
	if !r.Answered(ctx) {
		r.Present(markdown)
	}
}

// showDiff is present for the changes since a pin.
func showDiff(ctx context.Context, r *engine.Run, title, since string, paths ...string) error {
	if r.Answered(ctx) {
		return nil
	}
	return r.ShowDiff(ctx, title, r.Pinned(since), paths...)
}

// approval puts the usual gate. Edit opens file, if there is one.
func approval(ctx context.Context, r *engine.Run, question, file, backTo string, more ...event.Choice) (event.Answer, error) {
	choices := slices.Concat([]event.Choice{engine.Approve}, more, []event.Choice{engine.Modify})
	if file != "" {
		edit := engine.Edit
		edit.Help = "open " + r.Display(file) + " in $EDITOR"
		choices = append(choices, edit)
	}
	return r.Ask(ctx, event.Gate{Question: question, File: file, Choices: append(choices, back(backTo), engine.Quit)}, "approve")
}

func back(to string) event.Choice {
	return event.Choice{Name: "back", Help: "to " + to + "; your work is kept"}
}

// first returns the absolute path of the first of some files, if there are any.
func first(r *engine.Run, files []string) string {
	if len(files) == 0 {
		return ""
	}
	return r.Workspace.Abs(files[0])
}

// known reports whether a name that the person typed is one of names, and lists them if not.
func known(ctx context.Context, r *engine.Run, kind, typed string, names []string) bool {
	found := slices.ContainsFunc(names, func(name string) bool { return key(name) == key(typed) })
	if !found && !r.Answered(ctx) {
		r.Warn("There is no %s %q. The %ss are: %s.", kind, strings.TrimSpace(typed), kind, strings.Join(names, ", "))
	}
	return found
}
