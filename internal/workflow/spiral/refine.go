package spiral

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/step"
	"pear/internal/task"
	"pear/internal/text"
)

// Refinement is how a pass goes about the problem.
type Refinement struct {
	Aim         string       `json:"aim" jsonschema:"what this pass adds, in one short line"`
	Method      []Choice     `json:"method" jsonschema:"the whole method as it stands in this pass, not only what changed"`
	Assumptions []string     `json:"assumptions" jsonschema:"all that still hold"`
	Interface   string       `json:"interface" jsonschema:"all that a test needs to call the code: import paths, signatures, units and the accuracy promised; no bodies"`
	Settlements []Settlement `json:"settlements,omitempty" jsonschema:"one for each dispute, in their order"`
}

// Settlement is the outcome of a dispute over a test.
type Settlement struct {
	Reason string   `json:"reason" jsonschema:"who is right, by the references, and what the test should say"`
	Unlock []string `json:"unlock,omitempty" jsonschema:"only if a domain test is wrong: its file, which its author may then correct"`
}

// refineAnswer is the refiner's answer.
type refineAnswer struct {
	Refinement
	Tasks []plan.DraftTask `json:"tasks" jsonschema:"small tasks in the order they should run"`
}

func (a *refineAnswer) Validate() error {
	if strings.TrimSpace(a.Aim) == "" || strings.TrimSpace(a.Interface) == "" {
		return errors.New("the pass needs an aim and an interface")
	}
	_, err := plan.Parse("the plan", a.plan(), "")
	return cmp.Or(err, checkMethod(a.Method))
}

func (a *refineAnswer) plan() []byte { return plan.Draft{Title: a.Aim, Tasks: a.Tasks}.Markdown() }

// refine updates the method and the plan, and adds the stubs that Red's tests will load.
func (s *Spiral) refine(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	s.announce(r)
	var sections []prompt.Section
	last := s.previous()
	if last.Number > 0 {
		sections = append(sections,
			read(ctx, r, "The last pass's method", s.passFile(last, methodFile), prompt.Essential),
			read(ctx, r, "The last pass's validation", s.passFile(last, validationFile), prompt.Essential),
			prompt.Section{Title: "Disputes to settle", Body: prompt.List(last.Disputes)})
	}
	var answer refineAnswer
	next, _, err := s.try(ctx, r, task.Attempt{
		Step: step.Step{Role: refiner, Answer: &answer},
		Claim: func(ctx context.Context, reply engine.Reply) (referee.Claim, error) {
			faults, err := s.refinementFaults(ctx, r, answer.Settlements)
			claim := referee.Claim{Kind: referee.Harmless, Base: reply.Before, Head: r.Work.Tree(), Failing: referee.MayFail, Faults: faults}
			if len(faults) > 0 {
				claim.Kind = referee.Unrun
			}
			return claim, err
		},
		Commit: func(ctx context.Context, _ referee.Judgement) (task.Commit, error) {
			pass := s.pass()
			pass.Refinement = answer.Refinement
			method, err := s.methodTable(ctx, r, pass.Method)
			return s.commit(r, "refine the method\n\n"+text.Line(pass.Aim, 500), map[string]string{
				s.passFile(*pass, planFile): string(answer.plan()),
				s.passFile(*pass, methodFile): fmt.Sprintf("# Pass %d: %s\n", pass.Number, text.Inline(pass.Aim)) +
					text.Section("Method", method) + text.Section("Assumptions", text.Bullets(pass.Assumptions)) +
					text.Section("Interface", text.Fence("text", pass.Interface)) +
					text.Section("Disputes settled", settled(last, *pass)),
			}), err
		},
	}, red, append(sections, prompt.Section{Title: "Now", Body: fmt.Sprintf("Refine pass %d.", s.pass().Number)})...)
	return next, err
}

// refinementFaults checks the settlements, and then runs the set-up command.
func (s *Spiral) refinementFaults(ctx context.Context, r *engine.Run, settlements []Settlement) ([]referee.Finding, error) {
	if disputes := s.previous().Disputes; len(settlements) != len(disputes) {
		return []referee.Finding{referee.Fault(fmt.Sprintf("the answer has %s for %s", text.Count(len(settlements), "settlement"), text.Count(len(disputes), "dispute")), "Give one for each, in their order.")}, nil
	}
	for _, file := range unlocked(settlements) {
		if !slices.Contains(s.Domain, file) {
			return []referee.Finding{referee.Fault(file+" is not a file of domain tests", "Those are: "+strings.Join(s.Domain, ", "))}, nil
		}
	}
	problem, err := setUp(ctx, r, s.scope.Commands.Setup)
	if problem == "" {
		return nil, err
	}
	return []referee.Finding{referee.Fault(problem, "")}, err
}

func unlocked(settlements []Settlement) (files []string) {
	for _, settlement := range settlements {
		files = append(files, settlement.Unlock...)
	}
	return files
}

// settled tabulates one pass's disputes with how the next settled them.
func settled(disputing, settling Pass) string {
	var rows [][]string
	for i, settlement := range settling.Settlements {
		rows = append(rows, []string{disputing.Disputes[i], settlement.Reason, cmp.Or(strings.Join(settlement.Unlock, ", "), "none")})
	}
	if rows == nil {
		return ""
	}
	return text.Table([]string{"Dispute", "Settlement", "Tests unlocked"}, rows)
}
