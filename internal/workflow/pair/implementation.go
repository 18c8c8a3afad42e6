package pair

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/testrun"
	"pear/internal/text"
)

// next starts whatever is not approved yet: the test bodies and then each unit,
// or the other way round for --code-first.
func (p *Pair) next(ctx context.Context, r *engine.Run) (_ engine.Phase, err error) {
	open := slices.IndexFunc(p.Outline.Units, func(u UnitSpec) bool { return p.Units[u.Name].Status != event.Approved })
	unwritten := p.cases(event.Pending, event.NeedsReview)
	testsDue := len(unwritten)+len(p.Dropped) > 0
	if !testsDue && open < 0 {
		return suite, nil
	}
	if p.Task, err = p.newTask(ctx, r); err != nil {
		return "", err
	}
	if testsDue && (!p.CodeFirst || open < 0 || p.hasBodies()) {
		p.Task.Title, p.Task.TestsOnly, p.Task.MayPass = "Tests for "+p.Title, true, r.Pinned(stubsPin) == ""
		p.mark(unwritten, event.InProgress)
		return bodies, nil
	}
	name := p.Outline.Units[open].Name
	p.Subject, p.Units[name].Status = name, event.InProgress
	p.Task.Title, p.Task.NoRed = name, true
	if note := p.Units[name].Note; note != "" {
		p.Task.Guidance = []string{"This unit needs review. " + note}
	}
	roll, err := measure(ctx, r)
	p.Task.Targets = p.targets(roll, name)
	return unit, err
}

// targets lists the tests that can prove a unit: those of its own that fail, or were seen to.
func (p *Pair) targets(roll roll, unit string) (ids []string) {
	for _, test := range roll.of(p.Outline.casesOf(unit)...) {
		if test.Status == testrun.Failed || slices.Contains(p.Red, test.ID) {
			ids = append(ids, test.ID)
		}
	}
	return ids
}

// newTask returns a task whose test author is blind, and may revise the feature's own tests only.
func (p *Pair) newTask(ctx context.Context, r *engine.Run) (*engine.Task, error) {
	task := &engine.Task{Supervised: true, Against: stubsPin, Blind: &engine.Blind{Show: engine.Literal([]string{path.Join(p.Folder, designFile)})}}
	if r.Pinned(stubsPin) != "" {
		return task, nil // Against the stubs they are all new.
	}
	own, err := p.changedFiles(ctx, r, engine.Origin, true)
	task.Unlock = engine.Literal(own)
	return task, err
}

// work advances the task in hand, and goes on to a phase when it is done.
// Whenever the test author has had a turn, vet looks at the outcome.
func (p *Pair) work(ctx context.Context, r *engine.Run, task string, vet func(*referee.Judgement, roll), then engine.Phase) (engine.Phase, error) {
	if p.Task.Block != nil {
		return p.unblock(ctx, r)
	}
	types, err := p.types(ctx, r)
	if err != nil {
		return "", err
	}
	origin, err := r.Measure(ctx, r.Pinned(engine.Origin))
	if err != nil {
		return "", err
	}
	ended, err := p.Task.Advance(ctx, r, engine.Brief{
		Sections: p.context(r, types, prompt.Section{Title: "The task", Body: task}), Conversation: p.Conversation,
		Vet: func(j *referee.Judgement) {
			roll := newRoll(j.Report, origin)
			for _, c := range p.cases(event.InProgress, event.AwaitingApproval, event.Approved) {
				if len(roll.of(c)) == 0 {
					engine.Reject(j, fmt.Sprintf("no test named %q ran", c.Name), "Give each approved case a test of that name, in the language's own spelling.")
				}
			}
			vet(j, roll)
		},
	})
	if err != nil || !ended || p.Task.Block != nil {
		return p.Phase, err
	}
	return then, nil
}

func (p *Pair) unblock(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if r.Options.Yes {
		return "", fault.New(fault.NotDone, "%q is blocked: %s", p.Task.Title, p.Task.Block.Reason).Hint("`pear resume` tries again, and `pear resume --yes=false` lets you guide it.")
	}
	answer, err := r.Ask(ctx, p.Task.Gate(back("Interface"), engine.Quit), "")
	if answer.Choice == "proceed" {
		p.waive(p.Task.Title)
	}
	if err != nil || p.Task.Unblock(answer) {
		return p.Phase, err
	}
	return p.backToInterface(ctx, r)
}

// bodies has the blind author write the tests, and Pear see them fail.
func (p *Pair) bodies(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	wanted := p.cases(event.InProgress)
	task := "Write one test for each of these approved cases, or bring it up to date with the types and with its description. Name it after the case, " +
		"in the language's spelling (\"rounds half up\" is TestRoundsHalfUp in Go). The stubs exist already.\n\n" + describe(wanted)
	if len(p.Dropped) > 0 {
		task += "\nRemove the tests of these cases, which the person dropped:\n\n" + prompt.List(p.Dropped)
	}
	onward, err := p.work(ctx, r, task, p.everyUnitIsRed, lockGate)
	if onward == lockGate {
		p.mark(wanted, event.AwaitingApproval)
		p.Red, p.Dropped = slices.Compact(slices.Sorted(slices.Values(append(p.Red, p.Task.Targets...)))), nil
	}
	return onward, err
}

// everyUnitIsRed sends tests back if those of a whole unit pass against its
// stub. It does so once, since a unit may only keep what works already.
func (p *Pair) everyUnitIsRed(j *referee.Judgement, roll roll) {
	for _, u := range p.Outline.Units {
		own := roll.of(p.Outline.casesOf(u.Name)...)
		if len(own) > 0 && !slices.ContainsFunc(own, failed) && !p.Task.MayPass && p.Task.Attempts.Red == 0 {
			engine.Reject(j, "the tests of "+u.Name+" pass against its stub, so they prove nothing", "Check a result that only a real implementation gives.")
		}
	}
}

func (p *Pair) lockGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	answer, err := p.review(ctx, r, true, "Lock these tests? The implementer cannot change them.")
	written := p.cases(event.AwaitingApproval)
	switch answer.Choice {
	case "approve":
		p.mark(written, event.Approved)
		return next, p.reopenFailingUnits(ctx, r)
	case "modify":
		p.mark(written, event.InProgress)
		p.Task.Revise(answer.Text)
		return bodies, nil
	case "back":
		return p.backToInterface(ctx, r)
	}
	return lockGate, err
}

// reopenFailingUnits sends approved units back if rewritten tests now fail them.
// Code written first meets its tests in the Testing phase instead.
func (p *Pair) reopenFailingUnits(ctx context.Context, r *engine.Run) error {
	if !p.started() || p.CodeFirst {
		return nil
	}
	roll, err := measure(ctx, r)
	for _, u := range p.Outline.Units {
		if slices.ContainsFunc(roll.of(p.Outline.casesOf(u.Name)...), failed) && p.Units[u.Name].Status == event.Approved {
			p.needsReview(u.Name, "Its tests have changed.")
		}
	}
	return err
}

// review shows the task's work, and asks about it. Edit opens a file of its tests, or of its code.
func (p *Pair) review(ctx context.Context, r *engine.Run, tests bool, question string, more ...event.Choice) (event.Answer, error) {
	files, err := p.changedFiles(ctx, r, engine.TaskStart, tests)
	if err = cmp.Or(err, showDiff(ctx, r, p.Task.Title, engine.TaskStart)); err != nil {
		return event.Answer{}, err
	}
	if p.ApproveAll && !tests && !p.Task.Disputed { // A dispute may have changed a test that the person locked.
		r.Say("Approved %s (approve-all).", p.Subject)
		return event.Answer{Choice: "approve"}, nil
	}
	return approval(ctx, r, question, first(r, files), "Interface", more...)
}

// unit has the implementer write one unit.
func (p *Pair) unit(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	spec := p.Outline.Units[p.Outline.unit(p.Subject)]
	task := fmt.Sprintf("Implement the unit %s (%s), and leave the other stubs as they are.\n\n%s\n\nIts behaviour:\n\n%s",
		spec.Name, cmp.Or(strings.Join(spec.Symbols, ", "), "see the types"), spec.Description, describe(p.Outline.casesOf(spec.Name)))
	// After a dispute, the unit is still held to its own tests only.
	ownTests := func(j *referee.Judgement, roll roll) { j.Red = p.targets(roll, spec.Name) }
	onward, err := p.work(ctx, r, task, ownTests, unitGate)
	if onward == unitGate {
		p.Units[spec.Name].Status = event.AwaitingApproval
	}
	return onward, err
}

func (p *Pair) unitGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	standing, err := p.standing(ctx, r)
	if err != nil {
		return "", err
	}
	answer, err := p.review(ctx, r, false, "Approve "+p.Subject+"? "+standing, event.Choice{Name: "approve-all", Help: "and all remaining units that the referee accepts"})
	if err = cmp.Or(err, p.noteUses(ctx, r)); err != nil {
		return "", err
	}
	u := p.Units[p.Subject]
	switch answer.Choice {
	case "edit":
		return unitGate, nil
	case "modify":
		u.Status = event.InProgress
		p.Task.Revise(answer.Text)
		return unit, nil
	case "back":
		return p.backToInterface(ctx, r)
	}
	u.Status, u.Note, p.Subject, p.ApproveAll = event.Approved, "", "", p.ApproveAll || answer.Choice == "approve-all"
	return next, nil
}

// standing says what the tests show of the unit in hand, which the person may have edited since its verdict.
func (p *Pair) standing(ctx context.Context, r *engine.Run) (string, error) {
	roll, err := measure(ctx, r)
	own := roll.of(p.Outline.casesOf(p.Subject)...)
	switch {
	case slices.ContainsFunc(own, failed) && p.Task.Verdict == referee.Verified:
		return "Since your edit, its tests fail.", err
	case len(p.Task.Turned) > 0:
		return fmt.Sprintf("It is %s: %s turned green.", p.Task.Verdict, text.Count(len(p.Task.Turned), "test")), err
	case p.Task.Verdict == referee.Verified:
		return "Its tests pass.", err
	}
	return "It is unproven: no test shows it.", err
}

// cases lists the test cases that have one of the statuses.
func (p *Pair) cases(statuses ...event.Status) []TestCase {
	return slices.DeleteFunc(slices.Clone(p.Outline.Tests), func(c TestCase) bool { return !slices.Contains(statuses, p.Tests[c.Name].Status) })
}

func (p *Pair) mark(cases []TestCase, status event.Status) {
	for _, c := range cases {
		p.Tests[c.Name] = &Test{Status: status, Behaviour: c.Behaviour}
	}
}

func (p *Pair) hasBodies() bool {
	return len(p.cases(event.Pending)) < len(p.Outline.Tests) || len(p.Dropped) > 0
}

func describe(cases []TestCase) string {
	var items []string
	for _, c := range cases {
		items = append(items, c.Name+": "+c.Behaviour)
	}
	return prompt.List(items)
}
