package pair

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/referee/locked"
	"pear/internal/syntax"
	"pear/internal/text"
)

const (
	architect = "architect"
	// stubsPin is the tree with the feature's types but no code, on which its
	// tests must fail. There is none once types change under finished code.
	stubsPin = "stubs"
)

// stubs has the architect write the types, and stubs that compile.
func (p *Pair) stubs(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if p.Rejections >= r.Config.Limits.MaxAttempts {
		return "", fault.New(fault.NotDone, "the types were rejected %d times", p.Rejections).Hint("`pear resume` tries again; a stronger --model may help.")
	} else if p.Rejections == 0 {
		r.Heading("2 of 4: Interface")
	}
	survey, err := r.Survey(ctx)
	if err != nil {
		return "", err
	}
	reply, err := r.Step(ctx, engine.Step{Role: architect, Rejections: p.Rejections, Prompt: prompt.Prompt{
		Template: "architect", Sections: append(survey, p.context(r, p.feedback())...), Conversation: p.Conversation,
	}})
	if err != nil {
		return "", err
	}
	j, err := p.judgeStubs(ctx, r, reply)
	if err != nil {
		return "", err
	}
	if j.Verdict == referee.Rejected {
		p.Rejections++
		p.Feedback = "Your last attempt was rolled back:\n" + prompt.List(engine.Describe(j.Findings))
		return stubs, errors.Join(r.Rule(ctx, reply, "Types and stubs", j), r.Revert(ctx, reply))
	}
	if p.Rejections = 0; len(p.Tests) == 0 || !p.started() {
		return outline, p.pinStubs(ctx, r)
	}
	r.Unpin(stubsPin)
	return outline, nil
}

func (p *Pair) judgeStubs(ctx context.Context, r *engine.Run, reply engine.Reply) (j referee.Judgement, err error) {
	changes, err := r.Workspace.Changes(ctx, reply.Before, reply.After)
	if err != nil {
		return j, err
	}
	if reply.Failure != "" {
		engine.Reject(&j, "the step failed: "+reply.Failure, "")
	} else if len(changes) == 0 && len(p.Outline.Units) == 0 && !strings.Contains(reply.Text, "NO NEW TYPES") {
		engine.Reject(&j, "no file was written", "Write the types and stubs in the project's files.")
	}
	for _, change := range changes {
		if locked.IsTest(change.Path) {
			engine.Reject(&j, change.Path+" is a test, and tests come later, from another author", "Leave it as it was.")
		} else if source, err := r.Workspace.Read(ctx, reply.After, change.Path); err == nil && change.New.Regular() {
			if err := syntax.Check(change.Path, source); err != nil {
				engine.Reject(&j, change.Path+" has a syntax error: "+err.Error(), "")
			}
		}
	}
	// A changed signature breaks the feature's tests until their author follows it.
	if j.Verdict == referee.Rejected || p.hasBodies() {
		return j, nil
	}
	if j, err = r.Judge(ctx, referee.Claim{Base: reply.Before, Head: reply.After, Red: true, AllowFailing: true}); engine.Unreadable(j.Report) != "" && !r.Options.Yes {
		j.Verdict = referee.Unproven // The person is asked about that when there are tests to run.
	}
	return j, err
}

// pinStubs pins the tree as it is, less the feature's tests.
func (p *Pair) pinStubs(ctx context.Context, r *engine.Run) error {
	tree, err := r.WithOnly(ctx, r.Tree(), r.Pinned(engine.Origin), locked.IsTest)
	r.Pin(stubsPin, tree)
	return err
}

// outline has the planner list the units and the test cases.
func (p *Pair) outline(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	types, err := p.types(ctx, r)
	if err != nil {
		return "", err
	}
	sections, onward := p.context(r, types), typesGate
	if len(p.Outline.Units) > 0 {
		earlier, _ := json.Marshal(p.Outline)
		sections = append(sections, prompt.Section{Title: "The outline so far; keep the names of what stays", Body: string(earlier)}, p.feedback())
	}
	if p.Subject != "" {
		onward = engine.Phase(p.Subject)
	}
	var answer Outline
	if _, err := r.Step(ctx, engine.Step{Role: engine.Planner, ReadOnly: true, Answer: &answer, Prompt: prompt.Prompt{
		Template: "outline", Sections: sections, Conversation: p.Conversation,
	}}); err != nil {
		return "", err
	}
	p.Feedback, p.Subject = "", ""
	return onward, p.adopt(r, answer)
}

// adopt takes a new outline, keeping the progress of all that stays the same,
// and writes it where the person can edit it.
func (p *Pair) adopt(r *engine.Run, o Outline) error {
	o.Units = o.ordered()
	units, tests := map[string]*Unit{}, map[string]*Test{}
	for _, u := range o.Units {
		units[u.Name] = cmp.Or(p.Units[u.Name], &Unit{Status: event.Pending})
	}
	for _, c := range o.Tests {
		test := cmp.Or(p.Tests[c.Name], &Test{Status: event.Pending})
		if tests[c.Name] = test; test.Status != event.Pending && test.Behaviour != c.Behaviour {
			test.Status = event.NeedsReview
		}
	}
	p.Outline, p.Units, p.Tests = o, units, tests
	editable, err := toml.Marshal(o)
	if err != nil {
		return err
	}
	return r.WritePrivate(outlineFile, editable)
}

const outlineFile = "outline.toml"

func (p *Pair) typesGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	files, err := p.sourceFiles(ctx, r)
	if err != nil {
		return "", err
	}
	if len(files) > 0 {
		if err := r.ShowDiff(ctx, "Types and stubs", r.Pinned(engine.Origin), files...); err != nil {
			return "", err
		}
	}
	answer, err := approval(ctx, r, "Approve the types?", first(r, files), "Planning")
	switch answer.Choice {
	case "approve":
		if !p.started() {
			err = p.pinStubs(ctx, r) // With the person's edits.
		}
		return testsGate, err
	case "modify":
		p.hear("the types", answer.Text)
		return stubs, nil
	case "back":
		return designGate, nil
	}
	return typesGate, err
}

func (p *Pair) testsGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	r.Present(p.Outline.testList())
	return p.outlineGate(ctx, r, "the test cases", "the types", typesGate, orderGate)
}

func (p *Pair) orderGate(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	r.Present(p.Outline.order())
	return p.outlineGate(ctx, r, "the order", "the test cases", testsGate, impactGate)
}

// outlineGate asks about one side of the outline.
func (p *Pair) outlineGate(ctx context.Context, r *engine.Run, what, backTo string, before, after engine.Phase) (engine.Phase, error) {
	file := r.PrivatePath(outlineFile)
	answer, err := approval(ctx, r, "Approve "+what+"?", file, backTo)
	switch answer.Choice {
	case "approve":
		return after, nil
	case "back":
		return before, nil
	case "modify":
		p.hear(what, answer.Text)
		p.Subject = string(p.Phase) // The gate to come back to.
		return outline, nil
	case "edit":
		edited, problem := readOutline(file)
		if problem == nil {
			return p.Phase, p.adopt(r, edited)
		}
		r.Warn("Your edit of %s was not taken: %v. It is still there to correct.", r.Display(file), problem)
	}
	return p.Phase, err
}

func readOutline(file string) (o Outline, err error) {
	data, err := text.ReadFile(file)
	if err != nil {
		return o, err
	}
	err = toml.NewDecoder(strings.NewReader(text.Decode(data))).DisallowUnknownFields().Decode(&o)
	if where, ok := err.(fmt.Stringer); ok { //nolint:errorlint // The decoder's errors are not wrapped.
		return o, fmt.Errorf("%w\n%s", err, where)
	} else if err != nil {
		return o, err
	}
	return o, o.Validate()
}

// first returns the absolute path of the first of some files, if there are any.
func first(r *engine.Run, files []string) string {
	if len(files) == 0 {
		return ""
	}
	return r.Workspace.Abs(files[0])
}
