package sprint

import (
	"context"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/text"
)

// closing is what the archive will say, while it is being decided.
type closing struct {
	store.Closing
	Title       string       `json:"title,omitempty"`
	Description string       `json:"description,omitempty"`
	Message     string       `json:"message,omitempty"`
	Scope       engine.Scope `json:"scope,omitempty"`
	Basis       basis        `json:"basis,omitzero"` // of the evidence
}

// beginClosing proposes what the archive will say. An abandoned sprint goes straight there, so it needs no test runner.
func (w *Workflow) beginClosing() engine.Phase {
	w.Closing = closing{Title: w.sprint.Title, Description: proposeDescription(w.sprint)}
	if w.Abandon {
		w.Closing.Verdict, w.Closing.Recommendation = "not judged", "The sprint was abandoned."
		return archive
	}
	return judge
}

func (w *Workflow) judge(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	final, err := w.assess(ctx, r)
	if err != nil {
		return "", err
	}
	r.Referee.Announce(engine.WholeRun, final)
	if final.Verdict != referee.Rejected {
		if found, err := w.Queue.ReviewAll(ctx, r, w.subject(r)); found || err != nil {
			return review, err
		}
	}
	w.noteReview()
	w.Closing.Description = proposeDescription(w.sprint) // A story may have been completed at this gate.
	r.Present(strings.TrimSpace(assessment(w.sprint)))
	if r.Options.Yes && !w.sound() {
		return "", fault.New(fault.NotDone, "the sprint was not closed. %s", w.Closing.Recommendation).
			Hint("To close it as it stands, leave out --yes. --allow-failing tolerates tests that failed before the sprint.")
	}
	choices := []event.Choice{engine.Approve, engine.Quit}
	if !w.Closing.Reviewed {
		choices = slices.Insert(choices, 1, event.Choice{Name: "review", Help: "have a reviewer try to break the work first"})
	}
	answer, err := r.Ask(ctx, event.Gate{Question: w.Closing.Recommendation + " Close the sprint?", Choices: choices}, engine.Approve.Name)
	if answer.Choice != "review" {
		return describe, err
	}
	subject := w.subject(r)
	subject.Asked = true
	w.Queue.ReviewAgain()
	found, err := w.Queue.ReviewAll(ctx, r, subject)
	if w.noteReview(); found {
		return review, err
	}
	return describe, err
}

func proposeDescription(p store.Sprint) string {
	return strings.TrimSpace(paragraph("Completed: ", titles(Completed(p))) + paragraph("Returned to the backlog: ", titles(p.Unfinished())))
}

func (w *Workflow) describe(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	c := &w.Closing
	r.Preface(ctx, "# "+text.Inline(c.Title)+"\n"+paragraph("", c.Description))
	answer, err := r.Ask(ctx, event.Gate{Question: "Archive the sprint under this title and description?", Choices: []event.Choice{
		engine.Approve,
		{Name: "title", Help: "change the title", Asks: "The title"},
		{Name: "description", Help: "change the description", Asks: "The description", Optional: true},
		engine.Quit,
	}}, engine.Approve.Name)
	switch answer.Choice {
	case "title":
		if title, refused := checkTitle(answer.Text); refused != nil {
			r.Warn("Not changed: %v.", refused)
		} else {
			c.Title = title
		}
	case "description":
		c.Description = prose(answer.Text)
	default:
		return record, err
	}
	return describe, nil
}

// record writes the evidence. It judges again, since the person may have mended things at a gate.
func (w *Workflow) record(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	w.Closing.Message = "Close the sprint: " + w.Closing.Title + "\n" + paragraph("", w.Closing.Description)
	if _, err := w.renewEvidence(ctx, r); err != nil {
		return "", err
	}
	r.Say("Evidence: %s", r.Workspace.Display(r.Referee.EvidencePath(ctx, r.Workspace.Root)))
	return offer, nil
}

func (w *Workflow) archive(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	p := w.sprint
	p.Title, p.Description, p.Closing = w.Closing.Title, w.Closing.Description, &w.Closing.Closing
	if err := r.Retitle(ctx, p.Title); err != nil {
		return "", err
	}
	if err := r.Store.ArchiveSprint(ctx, p); err != nil {
		return "", err
	}
	r.Say("Sprint %d is archived: %s completed, %d back in the backlog.", p.ID, text.Count(len(Completed(p)), "story"), len(p.Unfinished()))
	return engine.Done, nil
}
