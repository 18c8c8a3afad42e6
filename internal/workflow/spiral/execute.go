package spiral

import (
	"context"
	"fmt"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/referee"
	"pear/internal/step"
	"pear/internal/task"
	"pear/internal/text"
)

// execute has the program assembled, and takes the pass's numbers from running it.
func (s *Spiral) execute(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	s.announce(r)
	pass := s.pass()
	program := &referee.Program{Build: s.scope.Commands.Build, Run: s.scope.Commands.Run}
	for _, q := range s.scope.Quantities {
		program.Numbers = append(program.Numbers, q.Name)
	}
	claim := referee.Claim{
		Kind: referee.Harmless, Program: program,
		Unlock: approval.Set{{Files: approval.Escape(s.settings.integration) + "/**"}},
		Demands: []referee.Demand{{
			Under: s.settings.integration, Holds: referee.OnePasses,
			Else: referee.Fault("no integration test ran and passed", "Add one in "+s.settings.integration+", where the runner finds it."),
		}},
	}
	next, _, err := s.try(ctx, r, task.Attempt{
		Step:  step.Step{Role: executor},
		Claim: func(context.Context, engine.Reply) (referee.Claim, error) { return claim, nil },
		Commit: func(_ context.Context, j referee.Judgement) (task.Commit, error) {
			pass.Values = j.Numbers
			r.Say("The program gives %s.", s.summary(*pass))
			return s.commit(r, "run the program\n\n"+s.summary(*pass), map[string]string{
				s.passFile(*pass, resultFile): fmt.Sprintf("# Result of pass %d\n\nPear ran the program, and read its output.\n\n%s\n", pass.Number,
					text.Fence("console", "$ "+s.scope.Commands.Run+"\n"+text.Clip(j.Printed, 8000))),
			}), nil
		},
	}, validating)
	return next, err
}
