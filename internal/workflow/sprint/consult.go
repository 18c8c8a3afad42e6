package sprint

import (
	"context"

	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/step"
	"pear/internal/store"
	"pear/internal/text"
)

// maxNotes bounds the branch's notes in a prompt.
const maxNotes = 20

// history returns what has been settled so far: by the person, and in the branch's earlier stories.
func (w *Workflow) history(ctx context.Context, r *engine.Run) ([]prompt.Section, error) {
	notes, err := r.Store.Notes(ctx, r.Work.Head().Branch, maxNotes)
	var decisions []string
	for _, note := range notes {
		decisions = append(decisions, note.Story+": "+text.Clip(note.Text, 1500))
	}
	return []prompt.Section{
		{Title: "Notes from earlier stories on this branch", Body: prompt.List(decisions), Rank: prompt.Background},
		{Title: "Questions and feedback so far", Body: prompt.List(conversation(w.sprint))},
	}, err
}

// consult has the planner fill in an answer, knowing the project and the history.
func (w *Workflow) consult(ctx context.Context, r *engine.Run, template, title string, answer any, check func(answer any) error, own ...prompt.Section) (engine.Reply, error) {
	history, err := w.history(ctx, r)
	if err != nil {
		return engine.Reply{}, err
	}
	return step.Take(ctx, r, step.Step{Survey: true, Role: step.Planner, Task: title, ReadOnly: true, Answer: answer, Check: check, Prompt: prompt.Prompt{Template: template, Sections: append(history, own...)}})
}

func storiesSection(title string, entries []store.Entry) prompt.Section {
	section := prompt.Section{Title: title}
	for _, e := range entries {
		section.Body += "### " + name(e) + "\n" + wish(e.Story) + "\n"
	}
	return section
}
