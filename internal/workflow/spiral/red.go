package spiral

import (
	"context"
	"path"
	"slices"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/step"
	"pear/internal/task"
	"pear/internal/testrun"
	"pear/internal/text"
	"pear/internal/workspace"
)

// red has domain tests written by an agent that cannot see the code, sees them fail, and locks them.
func (s *Spiral) red(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	s.announce(r)
	blind, err := s.blindView(ctx, r)
	if err != nil {
		return "", err
	}
	unlock := unlocked(s.pass().Settlements)
	var written []string
	var breach string // Tests from an author who reached for the code are not independent of it.
	next, o, err := s.try(ctx, r, task.Attempt{
		Step: step.Step{Role: domainTester, Blind: blind},
		Claim: func(ctx context.Context, reply engine.Reply) (referee.Claim, error) {
			changes, err := r.Workspace.Changes(ctx, reply.Before, reply.After)
			written = workspace.Paths(changes)
			if strays := slices.DeleteFunc(slices.Concat(written, reply.Refused, reply.Restored), s.inDomain); len(strays) > 0 {
				breach = "Red changed " + text.Some(strays) + ", outside " + s.settings.domain
				return referee.Claim{Kind: referee.Unrun, Faults: []referee.Finding{referee.Fault(breach, "")}}, err
			}
			return referee.Claim{Kind: referee.Scaffold, Unlock: approval.OfFiles(unlock), Demands: []referee.Demand{{
				Under: ".", Holds: referee.OneTurnsRed,
				Else: referee.Fault("no new domain test ran and failed", "Test what this pass adds, at the accuracy that it promises, where the runner finds it."),
			}}}, err
		},
		Commit: func(_ context.Context, _ referee.Judgement) (task.Commit, error) {
			return s.commit(r, "add domain tests that fail", nil), nil
		},
	}, building, prompt.Section{Title: "Unlocked tests, which you may correct", Body: prompt.List(unlock)})
	if err == nil && breach != "" {
		return "", fault.New(fault.NotDone, "%s", breach).Hint("The whole step was rolled back. `pear resume` asks for the tests again.")
	} else if o.Result == task.Accepted {
		s.Domain = slices.Compact(slices.Sorted(slices.Values(append(s.Domain, written...))))
	}
	return next, err
}

func (s *Spiral) inDomain(file string) bool { return testrun.Within(s.settings.domain, file) }

// blindView shows the references, the domain tests and the manifests, and hides all else.
func (s *Spiral) blindView(ctx context.Context, r *engine.Run) (*step.Blind, error) {
	files, err := filesIn(ctx, r, ".")
	hidden := func(file string) bool {
		manifest := path.Dir(file) == "." && (file == ".gitignore" || project.IsSetting(file))
		return !manifest && !s.inDomain(file) && !testrun.Within(s.path(referencesDir), file)
	}
	return &step.Blind{Show: approval.OfFiles(slices.DeleteFunc(files, hidden)).Names(), Hide: []string{"**"}}, err
}
