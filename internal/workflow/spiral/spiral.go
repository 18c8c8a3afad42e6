// Package spiral solves an engineering problem in passes of growing scope and
// fidelity, until the answer converges.
//
//	scope ─▶ gate ─▶ refine ─▶ red ─▶ build ─▶ execute ─▶ validate ─▶ gate ─▶ accept
//	  ▲───────╯        ▲───────────────────────────────────────────────╯
//	   refine                         continue, or redirect
//
// Agents share no memory: each reads the Markdown that Pear wrote from the
// answers of those before it.
package spiral

import (
	"context"
	"fmt"
	"strings"

	"pear/internal/engine"
	"pear/internal/fault"
	"pear/internal/step"
	"pear/internal/task"
)

// Spiral is the state of pear spiral.
type Spiral struct {
	Brief        string `json:"brief"`                // from the repository's root
	MaxPasses    int    `json:"max_passes,omitempty"` // zero leaves it to the configuration
	AllowFailing bool   `json:"allow_failing,omitempty"`

	Phase    engine.Phase `json:"phase,omitempty"`
	Passes   []Pass       `json:"passes,omitempty"`   // the last is the current one
	Guidance []string     `json:"guidance,omitempty"` // what the person said at the gates
	Domain   []string     `json:"domain,omitempty"`   // the files of the domain tests
	Answer   *Answer      `json:"answer,omitempty"`   // of the last pass that was validated

	Queue   task.Queue `json:"loop"`
	CatchUp bool       `json:"catch_up,omitempty"` // the plan is done, but domain tests still failed

	Then     engine.Phase  `json:"then,omitempty"`     // where to go after paused, stuck or failed
	Attempts task.Attempts `json:"attempts,omitzero"`  // rejected, in this phase
	Findings []string      `json:"findings,omitempty"` // for the next attempt
	Failure  string        `json:"failure,omitempty"`

	settings settings
	scope    Scope // as the file has it now, once it is approved
}

// The phases. Those that a person can pause after are named as in the configuration.
const (
	scoping    engine.Phase = "scope"
	scopeGate  engine.Phase = "scope-gate"
	refining   engine.Phase = "refine"
	red        engine.Phase = "red"
	building   engine.Phase = "build"
	executing  engine.Phase = "execute"
	validating engine.Phase = "validate"
	passGate   engine.Phase = "pass"
	accepting  engine.Phase = "accept"
	paused     engine.Phase = "paused"
	stuck      engine.Phase = "stuck"
	failed     engine.Phase = "failed"
)

// The roles, one for each phase. Build has the loop's test author and implementer.
const (
	scoper       = "scoper"
	refiner      = "refiner"
	domainTester = "domain-tester"
	executor     = "executor"
	validator    = "validator"
)

// Name implements engine.Workflow.
func (*Spiral) Name() string { return "spiral" }

// Advance implements engine.Workflow.
func (s *Spiral) Advance(ctx context.Context, r *engine.Run) (done bool, err error) {
	if err := s.readInputs(ctx, r); err != nil {
		return false, err
	}
	return engine.Phases{
		engine.Begin: engine.Do(s.begin).Then(scoping),
		scoping:      engine.Do(s.draftScope).Then(scopeGate),
		scopeGate:    engine.Do(s.approveScope).Then(refining, scoping),
		refining:     engine.Do(s.refine).Then(red, paused, stuck),
		red:          engine.Do(s.red).Then(building, paused, stuck),
		building:     engine.Do(s.build).Then(executing, paused, failed),
		executing:    engine.Do(s.execute).Then(validating, paused, stuck),
		validating:   engine.Do(s.validate).Then(passGate),
		passGate:     engine.Do(s.decide).Then(accepting, refining, failed),
		accepting:    engine.Do(s.accept).Then(engine.Done),
		paused:       engine.Do(s.pause).Then(red, building, executing, validating),
		stuck:        engine.Do(s.unstick).Then(refining, red, executing, failed),
		failed:       engine.Do(s.fail),
	}.Advance(ctx, r, &s.Phase)
}

// Retry implements engine.Retrier.
func (s *Spiral) Retry() {
	if s.Phase == failed {
		s.Phase, s.Failure, s.Attempts = s.Then, "", task.Attempts{}
		s.Queue.Retry()
	}
}

// readInputs reads what a person may edit between phases, and puts it out of agents' reach.
func (s *Spiral) readInputs(ctx context.Context, r *engine.Run) (err error) {
	if s.settings, err = readSettings(r.Config.Spiral); err != nil {
		return err
	}
	protected := []string{s.Brief, s.path(referencesDir), s.path(scopeFile)}
	if s.Phase != red { // There the referee holds their author to what is unlocked.
		protected = append(protected, s.Domain...)
	}
	for _, pass := range s.Passes {
		protected = append(protected, s.passFile(pass, ""))
	}
	for _, path := range protected {
		r.Work.Protect(r.Workspace.Abs(path))
	}
	if len(s.Passes) == 0 {
		return nil // No command of the scope's is approved yet.
	}
	if s.scope, err = s.readScope(ctx, r); err != nil {
		return err
	}
	s.rejudgeAnswer()
	r.Referee.Require(s.scope.Commands.Build, s.scope.Commands.Lint, s.scope.Commands.Test)
	return nil
}

// begin finds what would stop the run, before it spends anything.
func (s *Spiral) begin(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if err := step.Prepare(ctx, r, scoper, refiner, domainTester, step.TestAuthor, step.Implementer, executor, validator); err != nil {
		return "", err
	}
	if err := s.askToReplace(ctx, r); err != nil {
		return "", err
	}
	if problem, err := setUp(ctx, r, r.Config.Spiral.Setup); err != nil {
		return "", err
	} else if problem != "" {
		return "", fault.New(fault.Environment, "%s", problem).Hint("Correct spiral.setup in the configuration, then `pear resume`.")
	}
	var err error
	if s.Domain, err = filesIn(ctx, r, s.settings.domain); err != nil {
		return "", err
	}
	return scoping, r.Referee.Baseline(ctx)
}

// pass returns the current pass.
func (s *Spiral) pass() *Pass { return &s.Passes[len(s.Passes)-1] }

// nextPass opens a pass.
func (s *Spiral) nextPass() engine.Phase {
	s.Passes = append(s.Passes, Pass{Number: len(s.Passes) + 1})
	s.Queue, s.CatchUp = task.Queue{}, false
	return refining
}

// announce heads the current phase, and clears away the last Build's tasks.
func (s *Spiral) announce(r *engine.Run) {
	r.Progress(nil)
	r.Heading("%s", s.heading())
}

func title(phase engine.Phase) string { return strings.ToUpper(string(phase[:1])) + string(phase[1:]) }

// Savepoint names the end of a pass, to which `pear undo --pass` comes back.
func Savepoint(pass int) string { return fmt.Sprint("pass-", pass) }
