package engine

import (
	"cmp"
	"context"
	"errors"

	"pear/internal/referee"
	"pear/internal/workspace"
)

// A lone step is one that no Task takes, such as writing a design or stubs:
//
//	Study ─▶ JudgeStep ─▶ commit it with its Documents, or Refuse it

// Study is Step for an agent that should know the project: its prompt opens with a survey.
func (r *Run) Study(ctx context.Context, s Step) (Reply, error) {
	survey, err := r.survey(ctx)
	if err != nil {
		return Reply{}, err
	}
	s.Prompt.Sections = append(survey, s.Prompt.Sections...)
	return r.Step(ctx, s)
}

// JudgeStep judges a step's own change. What failed before it may go on failing.
func (r *Run) JudgeStep(ctx context.Context, reply Reply, claim referee.Claim) (j referee.Judgement, err error) {
	if reply.Failure != "" {
		Reject(&j, "the step failed: "+reply.Failure, "")
		return j, nil
	}
	claim.Base, claim.Head, claim.AllowFailing = reply.Before, reply.After, true
	return r.Judge(ctx, claim)
}

// Refuse records a step's rejection and rolls it back. It returns what to tell the next attempt.
func (r *Run) Refuse(ctx context.Context, reply Reply, title string, j referee.Judgement) (findings []string, err error) {
	return append(Describe(j.Findings), "Your last attempt was rolled back."), cmp.Or(r.Rule(ctx, reply, title, j), r.Revert(ctx, reply))
}

// Documents turns texts that hold agents' words, by path from the root, into
// what Commit takes, without control sequences or keys.
func (r *Run) Documents(texts map[string]string) map[string][]byte {
	files := make(map[string][]byte, len(texts))
	for path, contents := range texts {
		files[r.Workspace.Abs(path)] = []byte(r.keys.Safe(contents))
	}
	return files
}

// WriteDocument is Write for one of Documents.
func (r *Run) WriteDocument(ctx context.Context, path, contents string) error {
	return r.Write(ctx, r.Workspace.Abs(path), []byte(r.keys.Safe(contents)))
}

// Declined reports whether a commit failed only because a hook or the person said no.
func Declined(err error) bool {
	_, hook := errors.AsType[*workspace.HookError](err)
	return hook || errors.Is(err, ErrDiscard)
}
