package spiral

import (
	"context"
	"path"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/testrun"
	"pear/internal/workspace"
)

// red has domain tests written by an agent that cannot see the code, sees them fail, and locks them.
func (s *Spiral) red(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	s.announce(r)
	blind, err := s.blindfold(ctx, r)
	if err != nil {
		return "", err
	}
	unlock := unlocked(s.pass().Settlements)
	reply, err := s.step(ctx, r, engine.Step{Role: domainTester, Blind: blind}, prompt.Section{Title: "Unlocked tests, which you may correct", Body: prompt.List(unlock)})
	if err != nil {
		return "", err
	}
	changes, err := r.Workspace.Changes(ctx, reply.Before, reply.After)
	if err != nil {
		return "", err
	}
	written := workspace.Paths(changes)
	if strays := slices.DeleteFunc(slices.Concat(written, reply.Refused, reply.Restored), s.inDomain); len(strays) > 0 {
		return "", s.breach(ctx, r, reply, strays)
	}
	j, err := r.JudgeStep(ctx, reply, referee.Claim{Red: true, Unlock: engine.Literal(unlock)})
	switch {
	case err != nil:
		return "", err
	case j.Verdict == referee.Rejected:
	case len(j.Red) == 0:
		engine.Reject(&j, "no new domain test ran and failed", "Test what this pass adds, at the accuracy that it promises, where the runner finds it.")
	default:
		j.Verdict = engine.Red
	}
	if j.Verdict == referee.Rejected {
		return s.reject(ctx, r, reply, j)
	}
	s.Domain = slices.Compact(slices.Sorted(slices.Values(append(s.Domain, written...))))
	return s.land(ctx, r, reply, j, building, "add domain tests that fail", nil)
}

func (s *Spiral) inDomain(file string) bool { return testrun.Within(s.settings.domain, file) }

// blindfold shows the references, the domain tests and the manifests, and hides all else.
func (s *Spiral) blindfold(ctx context.Context, r *engine.Run) (*engine.Blind, error) {
	files, err := filesIn(ctx, r, ".")
	hidden := func(file string) bool {
		manifest := path.Dir(file) == "." && (file == ".gitignore" || locked.IsSetting(file))
		return !manifest && !s.inDomain(file) && !testrun.Within(s.path(referencesDir), file)
	}
	return &engine.Blind{Show: engine.Literal(slices.DeleteFunc(files, hidden)), Hide: []string{"**"}}, err
}

// breach ends the run: tests from an author who reached for the code are not independent of it.
func (s *Spiral) breach(ctx context.Context, r *engine.Run, reply engine.Reply, strays []string) error {
	var j referee.Judgement
	message := "Red changed " + strings.Join(strays[:min(len(strays), 5)], ", ") + ", outside " + s.settings.domain
	engine.Reject(&j, message, "")
	if _, err := r.Refuse(ctx, reply, s.task(), j); err != nil {
		return err
	}
	return fault.New(fault.NotDone, "%s", message).Hint("The whole step was rolled back. `pear resume` asks for the tests again.")
}
