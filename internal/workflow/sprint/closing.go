package sprint

import (
	"cmp"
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
	// These three are set only by the person. Otherwise they follow the stories.
	Title       string       `json:"title,omitempty"`
	Description *string      `json:"description,omitempty"`
	Message     string       `json:"message,omitempty"`
	Scope       engine.Scope `json:"scope,omitempty"`
	Basis       basis        `json:"basis,omitzero"` // of the evidence
}

// beginClosing starts the close afresh. An abandoned sprint goes straight there, so it needs no test runner.
func (w *Workflow) beginClosing() engine.Phase {
	w.Closing = closing{}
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
	r.Present(strings.TrimSpace(assessment(w.sprint)))
	if r.Options.Yes && !w.sound() {
		return "", w.errUnsound()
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

func (w *Workflow) errUnsound() error {
	return fault.New(fault.NotDone, "the sprint was not closed. %s", w.Closing.Recommendation).
		Hint("To close it anyway, leave out --yes. --allow-failing tolerates tests that failed before the sprint.")
}

// title is what the sprint is archived under.
func (w *Workflow) title() string { return cmp.Or(w.Closing.Title, w.sprint.Title) }

func (w *Workflow) description() string {
	if own := w.Closing.Description; own != nil {
		return *own
	}
	return strings.TrimSpace(paragraph("Completed: ", titles(Delivered(w.sprint))) + paragraph("Returned to the backlog: ", titles(returned(w.sprint))))
}

// message is the closing commit's.
func (w *Workflow) message() string {
	return cmp.Or(w.Closing.Message, "Close the sprint: "+w.title()+"\n"+paragraph("", w.description()))
}

func (w *Workflow) describe(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	c := &w.Closing
	r.Preface(ctx, "# "+text.Inline(w.title())+"\n"+paragraph("", w.description()))
	answer, err := r.Ask(ctx, event.Gate{Question: "Archive the sprint under this title and description?", Choices: []event.Choice{
		engine.Approve,
		{Name: "title", Help: "change the title", Asks: "The title"},
		{Name: "description", Help: "change the description", Asks: "The description", Optional: true},
		engine.Quit,
	}}, engine.Approve.Name)
	switch answer.Choice {
	case "title":
		if title, refused := checkTitle(answer.Text); refused != nil {
			r.WarnInPassing("Not changed: %v.", refused)
		} else {
			c.Title = title
		}
	case "description":
		c.Description = new(prose(answer.Text))
	default:
		return record, err
	}
	return describe, nil
}

// record writes the evidence. It judges again, since the person may have mended things at a gate.
func (w *Workflow) record(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if _, err := w.renewEvidence(ctx, r); err != nil {
		return "", err
	}
	r.Say("Evidence: %s", r.Workspace.Display(r.Referee.EvidencePath(ctx, r.Workspace.Root)))
	return offer, nil
}

func (w *Workflow) archive(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	p := w.sprint
	p.Title, p.Description, p.Closing = w.title(), w.description(), &w.Closing.Closing
	if err := r.Retitle(ctx, p.Title); err != nil {
		return "", err
	}
	if err := r.Store.ArchiveSprint(ctx, p); err != nil {
		return "", err
	}
	r.Say("Sprint %d is archived: %s completed, %d back in the backlog.", p.ID, text.Count(len(Delivered(p)), "story"), len(returned(p)))
	return engine.Done, nil
}
