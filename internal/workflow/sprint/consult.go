package sprint

import (
	"context"
	"slices"

	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/store"
	"pear/internal/text"
)

// maxNotes bounds the branch's notes in a prompt.
const maxNotes = 20

// history returns what has been settled so far: by the person, and in the branch's earlier stories.
func (w *Workflow) history(ctx context.Context, r *engine.Run) ([]prompt.Section, error) {
	head, err := r.Workspace.Head(ctx)
	if err != nil {
		return nil, err
	}
	notes, err := r.Store().Notes(ctx, head.Branch, maxNotes)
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
func (w *Workflow) consult(ctx context.Context, r *engine.Run, template, task string, answer any, own ...prompt.Section) (engine.Reply, error) {
	history, err := w.history(ctx, r)
	if err != nil {
		return engine.Reply{}, err
	}
	sections := slices.Concat(history, own, []prompt.Section{{Title: "What was wrong with your last answer", Body: w.Complaint}})
	return r.Study(ctx, engine.Step{Role: engine.Planner, Task: task, ReadOnly: true, Answer: answer, Prompt: prompt.Prompt{Template: template, Sections: sections}})
}

// complain reports whether the planner gets another go at an answer that has a problem.
func (w *Workflow) complain(r *engine.Run, problem string) (again bool) {
	if problem == "" || w.Complaint != "" {
		w.Complaint = ""
		return false
	}
	r.Warn("The planner's answer is not usable (%s). Asking once more.", text.Line(problem, 200))
	w.Complaint = problem
	return true
}

func storiesSection(title string, entries []store.Entry) prompt.Section {
	section := prompt.Section{Title: title}
	for _, e := range entries {
		section.Body += "### " + name(e) + "\n" + wish(e.Story) + "\n"
	}
	return section
}
