package spiral

import (
	"context"
	"fmt"
	"slices"

	"pear/internal/agent"
	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/workflow/build"
)

// The task that Pear adds when a finished plan leaves domain tests failing.
const (
	catchUpID    = "domain"
	catchUpTitle = "Make the domain tests pass"
)

// build is the build loop on the pass's plan, and then on the domain tests that still fail.
func (s *Spiral) build(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if s.Loop.Begun == nil && s.Loop.Outcomes == nil && !s.Loop.Aborted {
		s.announce(r)
	}
	work, err := s.work(ctx, r)
	if err != nil {
		return "", err
	}
	ended, err := s.Loop.Advance(ctx, r, work)
	if err != nil {
		return "", err
	}
	pass := s.pass()
	if task := s.Loop.Begun[s.Loop.Current]; task != nil && task.Dispute != "" {
		if !slices.Contains(pass.Disputes, task.Dispute) {
			pass.Disputes = append(pass.Disputes, task.Dispute)
		}
		if s.Loop.Current == catchUpID {
			r.Say("The tests stay as they are until the next pass settles that.")
			return s.proceed(executing), task.Shelve(ctx, r)
		}
	}
	if !ended {
		return building, nil
	}
	switch pass.Shortfall = s.Loop.Shortfall(work); {
	case pass.Shortfall != "" && (s.Loop.Aborted || r.Options.Yes):
		return s.giveUp(building, fmt.Sprintf("Build of pass %d ended with %s", pass.Number, pass.Shortfall)), nil
	case pass.Shortfall != "" || s.CatchUp:
		return s.proceed(executing), nil
	}
	return s.catchUp(ctx, r)
}

// work is the pass's plan, as the loop takes it.
func (s *Spiral) work(ctx context.Context, r *engine.Run) (build.Work, error) {
	background, err := s.background(ctx, r)
	if err != nil {
		return build.Work{}, err
	}
	work, err := (&build.File{Path: r.Workspace.Abs(s.passFile(*s.pass(), planFile))}).Work(r)
	if err != nil {
		return work, err
	}
	background = append(background, prompt.Section{Title: "Where things go", Body: fmt.Sprintf(
		"Code goes in %s. The tests in %s come from the references, must pass by the end of the plan, and cannot be changed by any step of it. Unit tests go elsewhere.",
		s.settings.source, s.settings.domain)})
	brief, tick := work.Brief, work.Tick
	work.Guide = "fix"
	work.Brief = func(task plan.Task) engine.Brief {
		return engine.Brief{Sections: slices.Concat(background, brief(task).Sections), Class: agent.Cheap}
	}
	work.Tick = func(ctx context.Context, task plan.Task) (map[string][]byte, error) {
		if task.ID == catchUpID {
			return nil, nil
		}
		return tick(ctx, task)
	}
	if s.CatchUp {
		work.Tasks = append(work.Tasks, plan.Task{ID: catchUpID, Title: catchUpTitle, Done: s.Loop.Landed(catchUpID),
			Text: "The plan is done, but these tests still fail. Find the fault in the code. If a test contradicts the references, dispute it."})
	}
	return work, nil
}

// catchUp gives the loop one more task, if any domain test fails.
func (s *Spiral) catchUp(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	report, err := r.Measure(ctx, r.Tree())
	if err != nil {
		return "", err
	}
	// No test author can change these tests, so a dispute does not go to one.
	task := &engine.Task{Title: catchUpTitle, NoRed: true, Disputed: true}
	for _, test := range engine.Failing(report) {
		if s.kind(test) == domainTests {
			task.Targets = append(task.Targets, test.ID)
		}
	}
	if len(task.Targets) == 0 {
		return s.proceed(executing), nil
	}
	s.CatchUp, s.Loop.Begun[catchUpID] = true, task
	return building, nil
}
