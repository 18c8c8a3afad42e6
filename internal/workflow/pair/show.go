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
