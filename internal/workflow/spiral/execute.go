package spiral

import (
	"context"
	"fmt"

	"pear/internal/engine"
	"pear/internal/process"
	"pear/internal/referee"
	"pear/internal/step"
	"pear/internal/task"
	"pear/internal/testrun"
	"pear/internal/text"
)

// execute has the program assembled, and takes the pass's numbers from running it.
func (s *Spiral) execute(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	s.announce(r)
	pass, output := s.pass(), ""
	claim := referee.Claim{
		Unlock: []string{referee.Literal([]string{s.settings.integration})[0] + "/**"},
		Demands: []referee.Demand{{
			Of: func(test testrun.Test) bool { return s.kind(test) == integrationTests }, Holds: referee.OnePasses,
			Else: referee.Fault("no integration test ran and passed", "Add one in "+s.settings.integration+", where the runner finds it."),
		}},
		Program: func(ctx context.Context, site process.Command) (_ []referee.Finding, err error) {
			var problem string
			if _, problem, err = run(ctx, r, site, s.scope.Commands.Build); err == nil && problem == "" {
				output, problem, err = run(ctx, r, site, s.scope.Commands.Run)
			}
			if problem == "" {
				pass.Values, problem = readValues(output, s.scope.Quantities)
			}
			if problem == "" {
				return nil, err
			}
			return []referee.Finding{referee.Fault(problem, "The program must print one JSON object with a finite number for each quantity, and send all else to standard error.")}, err
		},
	}
	next, _, err := s.try(ctx, r, task.Attempt{
		Step:  step.Step{Role: executor},
		Claim: func(context.Context, engine.Reply) (referee.Claim, error) { return claim, nil },
		Commit: func(context.Context) (task.Commit, error) {
			r.Say("The program gives %s.", s.summary(*pass))
			return s.commit(r, "run the program\n\n"+s.summary(*pass), map[string]string{
				s.passFile(*pass, resultFile): fmt.Sprintf("# Result of pass %d\n\nPear ran the program, and read its output.\n\n%s\n", pass.Number,
					text.Fence("console", "$ "+s.scope.Commands.Run+"\n"+text.Clip(output, 8000))),
			}), nil
		},
	}, validating)
	return next, err
}
