package spiral

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pear/internal/agent"
	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/task"
	"pear/internal/testrun"
)

// The task that Pear adds when a finished plan leaves domain tests failing.
const (
	catchUpID    = "domain"
	catchUpTitle = "Make the domain tests pass"
)

// build is the queue on the pass's plan, and then on the domain tests that still fail.
func (s *Spiral) build(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if !s.Queue.Started() {
		s.announce(r)
	}
	work, err := s.work(ctx, r)
	if err != nil {
		return "", err
	}
	ended, err := s.Queue.Advance(ctx, r, work)
	if err != nil {
		return "", err
	}
	id, current := s.Queue.InHand()
	if current != nil && current.Dispute != "" {
		return s.hearDispute(ctx, r, current, id == catchUpID)
	}
	if !ended {
		return building, nil
	}
	pass := s.pass()
	pass.Shortfall = s.Queue.Shortfall(work)
	switch {
	case pass.Shortfall != "" && (s.Queue.Aborted || r.Options.Yes):
		return s.giveUp(building, fmt.Sprintf("Build of pass %d ended with %s", pass.Number, pass.Shortfall)), nil
	case pass.Shortfall != "" || s.CatchUp:
		return s.proceed(executing), nil
	}
	return s.catchUp(ctx, r)
}

// work is the pass's plan, as the queue takes it.
func (s *Spiral) work(ctx context.Context, r *engine.Run) (task.List, error) {
	background, err := s.background(ctx, r)
	if err != nil {
		return task.List{}, err
	}
	work, err := (&task.PlanFile{Path: r.Workspace.Abs(s.passFile(*s.pass(), planFile))}).List(ctx, r)
	if err != nil {
		return work, err
	}
	background = append(background, prompt.Section{Title: "Where things go", Body: fmt.Sprintf(
		"Code goes in %s. The tests in %s come from the references, must pass by the end of the plan, and cannot be changed by any step of it; to dispute one, name it. Unit tests go elsewhere.",
		s.settings.source, s.settings.domain)})
	brief := work.Brief
	work.Guide = "fix"
	work.Brief = func(t plan.Task) task.Brief {
		return task.Brief{Sections: slices.Concat(background, brief(t).Sections), Class: agent.Cheap}
	}
	if s.CatchUp {
		work = s.Queue.With(work, plan.Task{ID: catchUpID, Title: catchUpTitle,
			Text: "The plan is done, but these tests still fail. Find the fault in the code. If a test contradicts the references, dispute it."}.WithOneCriterion())
	}
	return work, nil
}

// hearDispute keeps a dispute over a domain test for the next pass, since the
// queue's test author could not correct it. Any other stays the queue's to settle.
func (s *Spiral) hearDispute(ctx context.Context, r *engine.Run, t *task.Task, catchingUp bool) (engine.Phase, error) {
	failing, err := s.failingDomainTests(ctx, r)
	if err != nil {
		return "", err
	}
	if !catchingUp && (t.Block != nil || !slices.ContainsFunc(failing, func(test testrun.Test) bool { return mentions(t.Dispute, test) })) {
		return building, nil
	}
	s.pass().Disputes = append(s.pass().Disputes, t.Dispute)
	r.Say("The next pass settles that dispute. Until then the test stays as it is.")
	if catchingUp {
		return s.proceed(executing), nil
	}
	t.Reopen(r, "You disputed a domain test: "+t.Dispute+"\nThe next pass settles that. Do the task as the references have it, and leave that test failing.")
	return building, nil
}

// catchUp gives the queue one more task, if a domain test fails and is not in dispute.
func (s *Spiral) catchUp(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	failing, err := s.failingDomainTests(ctx, r)
	t := &task.Task{Title: catchUpTitle, Kind: task.Direct}
	for _, test := range failing {
		if !mentions(strings.Join(s.pass().Disputes, "\n"), test) {
			t.Targets = append(t.Targets, test.ID)
		}
	}
	if len(t.Targets) == 0 {
		return s.proceed(executing), err
	}
	s.CatchUp = true
	s.Queue.Prime(catchUpID, t)
	return building, nil
}

func (s *Spiral) failingDomainTests(ctx context.Context, r *engine.Run) ([]testrun.Test, error) {
	report, err := r.Referee.Measure(ctx, r.Work.Tree())
	return slices.DeleteFunc(report.Failing(), func(test testrun.Test) bool { return s.kind(test) != domainTests }), err
}

// mentions reports whether a dispute names a test, with or without its groups, parameters and subtests.
func mentions(dispute string, test testrun.Test) bool {
	name := regexp.MustCompile(`^[^[]*(::| > )|\[.*\]$`).ReplaceAllString(test.Name, "")
	if strings.HasPrefix(name, "Test") {
		name, _, _ = strings.Cut(name, "/")
	}
	named, _ := regexp.MatchString(`(^|\W)`+regexp.QuoteMeta(name)+`($|\W)`, dispute)
	return named && name != ""
}
