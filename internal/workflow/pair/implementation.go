package pair

import (
	"context"
	"fmt"
	"path"
	"regexp"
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
	if len(unwritten) == 0 && open < 0 {
		p.showProgress(r)
		return suite, nil
	}
	if p.Task, err = p.newTask(ctx, r); err != nil {
		return "", err
	}
	defer p.showProgress(r)
	if len(unwritten) > 0 && (!p.CodeFirst || open < 0 || p.hasBodies()) {
		p.Task.Title, p.Task.TestsOnly, p.Task.MayPass = "Tests for "+p.Title, true, r.Pinned(stubsPin) == ""
		p.mark(unwritten, event.InProgress)
		return bodies, nil
	}
	spec := p.Outline.Units[open]
	p.Subject, p.Units[spec.Name].Status = spec.Name, event.InProgress
	p.Task.Title, p.Task.NoRed = spec.Name, true
	if note := p.Units[spec.Name].Note; note != "" {
		p.Task.Guidance = []string{"This unit needs review. " + note}
	}
	report, err := r.Measure(ctx, r.Tree())
	if err != nil {
		return "", err
	}
	p.Task.Targets, err = p.testIDs(ctx, r, report, p.Outline.casesOf(spec.Name))
	return unit, err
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
func (p *Pair) work(ctx context.Context, r *engine.Run, vet func(*referee.Judgement), then engine.Phase, sections ...prompt.Section) (engine.Phase, error) {
	if p.Task.Block != nil {
		if r.Options.Yes {
			return "", fault.New(fault.NotDone, "%q is blocked: %s", p.Task.Title, p.Task.Block.Reason).Hint("`pear resume` tries again, and `pear resume --yes=false` lets you guide it.")
		}
		answer, err := r.Ask(ctx, p.Task.Gate(back("Interface"), engine.Quit), "")
		if err != nil || p.Task.Unblock(answer) {
			p.Unproven = p.Unproven || answer.Choice == "proceed"
			return p.Phase, err
		}
		return p.backToInterface(ctx, r)
	}
	types, err := p.types(ctx, r)
	if err != nil {
		return "", err
	}
	ended, err := p.Task.Advance(ctx, r, engine.Brief{Sections: append(p.context(r, types), sections...), Conversation: p.Conversation, Vet: vet})
	if err != nil || !ended || p.Task.Block != nil {
		return p.Phase, err
	}
	return then, nil
}

// bodies has the blind author write the tests, and Pear see them fail.
func (p *Pair) bodies(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	wanted := p.cases(event.InProgress, event.AwaitingApproval)
	old, err := r.Measure(ctx, r.Pinned(engine.Origin))
	if err != nil {
		return "", err
	}
	everyCaseRuns := func(j *referee.Judgement) {
		for _, c := range p.Outline.Tests {
			if len(matching(j.Report, old, c)) == 0 {
				engine.Reject(j, fmt.Sprintf("no test named %q ran", c.Name), "Give each approved case a test of that name, in the language's own spelling.")
			}
		}
	}
	onward, err := p.work(ctx, r, everyCaseRuns, lockGate, prompt.Section{
		Title: "The task",
		Body: "Write one test for each of these approved cases, or bring it up to date with the types and with its description. Name it after the case, " +
			"in the language's spelling (\"rounds half up\" is TestRoundsHalfUp in Go). The stubs exist already.\n\n" + describe(wanted),
	})
	if onward == lockGate {
		p.mark(wanted, event.AwaitingApproval)
	}
	return onward, err
}

func (p *Pair) lockGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	p.showProgress(r)
	answer, err := p.review(ctx, r, true, "Lock these tests? No agent can then change them without you.")
	switch answer.Choice {
	case "approve":
		p.mark(p.cases(event.AwaitingApproval), event.Approved)
		return next, p.reopenFailingUnits(ctx, r)
	case "modify":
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
	report, err := r.Measure(ctx, r.Tree())
	report.Tests = engine.Failing(report)
	for _, c := range p.Outline.Tests {
		if len(matching(report, testrun.Report{}, c)) > 0 {
			p.reopenUnit(c.Unit, "Its tests have changed.")
		}
	}
	return err
}

// review shows the task's work, and asks about it.
func (p *Pair) review(ctx context.Context, r *engine.Run, tests bool, question string, more ...event.Choice) (event.Answer, error) {
	files, err := p.changedFiles(ctx, r, engine.TaskStart, tests)
	if err != nil {
		return event.Answer{}, err
	}
	if err := r.ShowDiff(ctx, p.Task.Title, r.Pinned(engine.TaskStart)); err != nil {
		return event.Answer{}, err
	}
	if p.ApproveAll && !tests {
		return event.Answer{Choice: "approve"}, nil
	}
	return approval(ctx, r, question, first(r, files), "Interface", more...)
}

// unit has the implementer write one unit.
func (p *Pair) unit(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	spec := p.Outline.Units[p.Outline.unit(p.Subject)]
	cases := p.Outline.casesOf(spec.Name)
	// After a dispute, the unit is held to its own tests only.
	ownTests := func(j *referee.Judgement) {
		var own []string
		for _, c := range cases {
			own = append(own, matching(j.Report, testrun.Report{}, c)...)
		}
		j.Red = own
	}
	return p.work(ctx, r, ownTests, unitGate, prompt.Section{
		Title: "The task",
		Body: fmt.Sprintf("Implement the unit %s (%s), and leave the other stubs as they are.\n\n%s\n\nIts behaviour:\n%s",
			spec.Name, strings.Join(spec.Symbols, ", "), spec.Description, describe(cases)),
	})
}

func (p *Pair) unitGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	u := p.Units[p.Subject]
	u.Status = event.AwaitingApproval
	p.showProgress(r)
	question := fmt.Sprintf("Approve %s? It is %s; %s turned green.", p.Subject, p.Task.Verdict, text.Count(len(p.Task.Turned), "test"))
	answer, err := p.review(ctx, r, false, question, event.Choice{Name: "approve-all", Help: "and all remaining units that the referee accepts"})
	if err == nil {
		err = p.noteUses(ctx, r)
	}
	switch {
	case err != nil || answer.Choice == "edit":
		return unitGate, err
	case answer.Choice == "modify":
		u.Status = event.InProgress
		p.Task.Revise(answer.Text)
		return unit, nil
	case answer.Choice == "back":
		return p.backToInterface(ctx, r)
	}
	u.Status, u.Note, p.Subject, p.ApproveAll = event.Approved, "", "", p.ApproveAll || answer.Choice == "approve-all"
	return next, nil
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

func (p *Pair) hasBodies() bool { return len(p.cases(event.Pending)) < len(p.Outline.Tests) }

func describe(cases []TestCase) string {
	var items []string
	for _, c := range cases {
		items = append(items, c.Name+": "+c.Behaviour)
	}
	return prompt.List(items)
}

// testIDs finds the tests of some cases in a report.
func (p *Pair) testIDs(ctx context.Context, r *engine.Run, report testrun.Report, cases []TestCase) (ids []string, err error) {
	old, err := r.Measure(ctx, r.Pinned(engine.Origin))
	for _, c := range cases {
		ids = append(ids, matching(report, old, c)...)
	}
	return ids, err
}

// levels parts a test's name from those of its groups, subtests and parameters.
var levels = regexp.MustCompile(` > |/|::|\[|\.`)

// matching lists the tests that ran under a case's name, and are not among the old ones.
func matching(report, old testrun.Report, c TestCase) (ids []string) {
	for _, test := range report.Tests {
		parts := levels.Split(test.Name, -1)
		named := false
		for i := range parts { // The name itself may hold a separator.
			for j := i + 1; j <= len(parts); j++ {
				named = named || key(strings.Join(parts[i:j], " ")) == key(c.Name)
			}
		}
		if named && test.Status != testrun.Skipped && !slices.ContainsFunc(old.Tests, func(o testrun.Test) bool { return o.ID == test.ID }) {
			ids = append(ids, test.ID)
		}
	}
	return ids
}
