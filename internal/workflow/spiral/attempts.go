package spiral

import (
	"context"
	"fmt"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/report"
	"pear/internal/task"
	"pear/internal/text"
)

// try makes an attempt at the current phase, and goes on to the next if its work has landed.
func (s *Spiral) try(ctx context.Context, r *engine.Run, at task.Attempt, next engine.Phase, own ...prompt.Section) (_ engine.Phase, o task.Outcome, err error) {
	if at.Step, err = s.prepare(ctx, r, at.Step, own...); err != nil {
		return "", o, err
	}
	o, err = s.Attempts.Try(ctx, r, at)
	s.Findings = o.Findings
	switch {
	case err != nil || o.Result == task.Accepted:
		return s.proceed(next), o, err
	case o.Block != nil:
		s.Then = s.Phase
		return stuck, o, nil
	}
	return s.Phase, o, nil
}

// commit returns the commit of the current phase, with its documents by path from the root.
func (s *Spiral) commit(r *engine.Run, message string, texts map[string]string) task.Commit {
	commit := task.WithDocuments(fmt.Sprintf("Pass %d: %s", s.pass().Number, message), task.Documents(r, texts))
	commit.Optional = s.Phase != executing // A hook may well refuse stubs and failing tests, which no attempt would mend.
	return commit
}

// proceed ends a phase that went well.
func (s *Spiral) proceed(next engine.Phase) engine.Phase {
	s.Attempts, s.Findings = task.Attempts{}, nil
	if s.settings.pausesAt(s.Phase) {
		s.Then = next
		return paused
	}
	return next
}

// pause lets a person look at a phase's commit, and change what they like.
func (s *Spiral) pause(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	return s.Then, r.Confirm(ctx, fmt.Sprintf("Pass %d is ready for %s. Go on?", s.pass().Number, title(s.Then)))
}

// unstick asks what to do about a phase whose attempts are spent.
func (s *Spiral) unstick(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	reason := fmt.Sprintf("%s of pass %d is blocked: %s rejected; the last finding: %s", title(s.Then), s.pass().Number, text.Count(s.Attempts.Spent, "attempt"), report.Gist(s.Findings))
	answer, err := r.Ask(ctx, event.Gate{Question: reason, Choices: []event.Choice{
		{Name: "fix", Help: "try again, with your guidance", Asks: "Guidance", Optional: true},
		{Name: "abort", Help: "end the run"}, engine.Quit,
	}}, "abort")
	if err != nil || answer.Choice == "abort" {
		return s.giveUp(s.Then, reason), err
	}
	s.hear(answer.Text)
	s.Attempts = task.Attempts{}
	return s.Then, nil
}

// hear keeps a person's words for every later step.
func (s *Spiral) hear(words string) {
	if words = strings.TrimSpace(words); words != "" {
		s.Guidance = append(s.Guidance, fmt.Sprintf("In pass %d: %s", len(s.Passes), words))
	}
}

// giveUp ends the run in a way that running it again takes up at a phase.
func (s *Spiral) giveUp(again engine.Phase, reason string) engine.Phase {
	s.Then, s.Failure = again, reason
	return failed
}

func (s *Spiral) fail(_ context.Context, r *engine.Run) (engine.Phase, error) {
	failure := fault.New(fault.NotDone, "%s", s.Failure)
	if s.Then == passGate {
		return "", failure.Hint("`pear spiral %s` goes back to the last pass's gate: with a higher --max-passes it can go on, and without --yes you decide.", s.Brief)
	}
	return "", failure.Hint("`pear log %s` shows every attempt. Running the same command again goes on from here.", r.ID)
}
