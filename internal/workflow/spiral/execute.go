package spiral

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/engine"
	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/text"
)

// execute has the program assembled, and takes the pass's numbers from running it.
func (s *Spiral) execute(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	s.announce(r)
	reply, err := s.step(ctx, r, engine.Step{Role: executor})
	if err != nil {
		return "", err
	}
	j, err := r.JudgeStep(ctx, reply, referee.Claim{Unlock: []string{engine.Literal([]string{s.settings.integration})[0] + "/**"}})
	if err != nil {
		return "", err
	}
	proves := func(test testrun.Test) bool { return s.kind(test) == integrationTests && test.Status == testrun.Passed }
	if j.Verdict != referee.Rejected && !slices.ContainsFunc(j.Report.Tests, proves) {
		engine.Reject(&j, "no integration test ran and passed", "Add one in "+s.settings.integration+", where the runner finds it.")
	}
	if j.Verdict == referee.Rejected {
		return s.reject(ctx, r, reply, j)
	}
	pass := s.pass()
	output, problem, err := runProgram(ctx, r, reply.After, s.scope.Commands)
	if err != nil {
		return "", err
	}
	if problem == "" {
		pass.Values, problem = readValues(output, s.scope.Quantities)
	}
	if problem != "" {
		engine.Reject(&j, problem, "The program must print one JSON object with a finite number for each quantity, and send all else to standard error.")
		return s.reject(ctx, r, reply, j)
	}
	r.Say("The program gives %s.", s.summary(*pass))
	return s.land(ctx, r, reply, j, validating, "run the program\n\n"+s.summary(*pass), map[string]string{
		s.passFile(*pass, resultFile): fmt.Sprintf("# Result of pass %d\n\nPear ran the program, and read its output.\n\n%s\n", pass.Number,
			text.Fence("console", "$ "+s.scope.Commands.Run+"\n"+text.Clip(output, 8000))),
	})
}
