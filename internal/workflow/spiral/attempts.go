package spiral

import (
	"context"
	"fmt"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/text"
)

// reject rolls a step back and goes round again, until the attempts are spent.
func (s *Spiral) reject(ctx context.Context, r *engine.Run, reply engine.Reply, j referee.Judgement) (_ engine.Phase, err error) {
	s.Findings, err = r.Refuse(ctx, reply, s.task(), j)
	if s.Attempts++; s.Attempts < r.Config.Limits.MaxAttempts {
		return s.Phase, err
	}
	s.Then = s.Phase
	return stuck, err
}

// land commits an accepted step with its documents, by path from the root. A
// commit that is refused rejects the step after all.
func (s *Spiral) land(ctx context.Context, r *engine.Run, reply engine.Reply, j referee.Judgement, next engine.Phase, message string, texts map[string]string) (engine.Phase, error) {
	if err := r.Rule(ctx, reply, s.task(), j); err != nil {
		return "", err
	}
	commit := r.Commit
	if s.Phase != executing {
		commit = r.CommitDocuments // A hook may well refuse stubs and failing tests, which no attempt would mend.
	}
	err := commit(ctx, fmt.Sprintf("Pass %d: %s", s.pass().Number, message), r.Documents(texts))
	if engine.Declined(err) {
		engine.Reject(&j, text.Clip(err.Error(), 3000), "")
		return s.reject(ctx, r, reply, j)
	}
	return s.proceed(next), err
}

// proceed ends a phase that went well.
func (s *Spiral) proceed(next engine.Phase) engine.Phase {
	if s.Attempts, s.Findings = 0, nil; s.settings.pausesAt(s.Phase) {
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
	reason := fmt.Sprintf("%s of pass %d is blocked: %s rejected; the last finding: %s", title(s.Then), s.pass().Number, text.Count(s.Attempts, "attempt"), engine.Gist(s.Findings))
	answer, err := r.Ask(ctx, event.Gate{Question: reason, Choices: []event.Choice{
		{Name: "fix", Help: "try again, with your guidance", Asks: "Guidance", Optional: true},
		{Name: "abort", Help: "end the run"}, engine.Quit,
	}}, "abort")
	if err != nil || answer.Choice == "abort" {
		return s.giveUp(s.Then, reason), err
	}
	s.hear(answer.Text)
	s.Attempts = 0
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
