// Package hook has an agent's program call the referee when a turn ends, so that
// an agent in an ordinary conversation cannot stop on a false claim.
package hook

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/fault"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// maxRefusals is how often in one turn the agent is sent back to work.
const maxRefusals = 3

// shownFindings bounds what is put into the agent's context.
const shownFindings = 10

// rejection opens what the agent is sent back with.
const rejection = "Pear rejects this change, so the work is not done."

// Answer is what the hook tells an agent's program. The zero Answer lets it carry on.
type Answer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`        // for the agent
	Message  string `json:"systemMessage,omitempty"` // for the person

	notDone, unchecked bool
}

// Unchecked is the answer when the hook could not do its work.
func Unchecked(err error) Answer {
	return Answer{Message: quoteUnlocks(strings.TrimSpace(text.Clean("Pear checked nothing: " + err.Error() + "\n" + fault.HintOf(err)))), unchecked: true}
}

// Judge judges the work tree against a base.
type Judge func(ctx context.Context, base workspace.Tree, unlock approval.Set) (referee.Judgement, error)

// Handle answers one event of a conversation that began in the work tree at home, and now works in ws.
func Handle(ctx context.Context, ws *workspace.Workspace, home string, event Event, judge Judge) (Answer, error) {
	now, err := ws.Snapshot(ctx)
	if err != nil {
		return Answer{}, err
	}
	c, err := open(ctx, ws, home, event, now)
	if err != nil {
		return Answer{}, err
	}
	var answer Answer
	switch {
	case event.kind == prompted && c.fromPerson(event):
		answer, err = c.prompt(ctx, ws, now, event.prompt)
	case event.kind == prompted:
		c.Idle = false
	case event.kind == stopped:
		answer, err = c.stop(ctx, now, judge)
		// What changes while a subagent works on is not the person's doing.
		c.Idle, c.Scheduled = c.Idle && !event.busy, event.scheduled
	}
	if err != nil {
		return Answer{}, err
	}
	return answer, c.save(ctx, ws)
}

// fromPerson tells a person's message from one that the agent, its program or Pear sent in their place.
func (c *conversation) fromPerson(event Event) bool {
	holds := func(words string) bool { return strings.Contains(event.prompt, words) }
	return !event.automatic && !slices.ContainsFunc(c.Scheduled, holds) && (c.Refusals == 0 || !holds(rejection))
}

var unlockLine = regexp.MustCompile(`(?im)^[ \t]*unlock:(.+)$`)

// prompt starts a turn. What changed since the last one ended is the person's
// doing, so it joins the base; and only a person can type an Unlock line.
func (c *conversation) prompt(ctx context.Context, ws *workspace.Workspace, now workspace.Tree, prompt string) (answer Answer, err error) {
	c.Refusals = 0
	if c.Idle {
		if c.Base, _, err = ws.Apply(ctx, c.Seen, now, c.Base); err != nil {
			return answer, err
		}
		c.Seen, c.Idle = now, false
	}
	answer.Message = c.unlock(prompt)
	return answer, nil
}

// unlock takes the approvals in a person's message, and says what came of them.
func (c *conversation) unlock(prompt string) string {
	var said []string
	unlocked := false
	for _, line := range unlockLine.FindAllStringSubmatch(prompt, -1) {
		set, err := approval.ParseLine(line[1])
		if err != nil {
			said = append(said, fmt.Sprintf("Pear: %q unlocks nothing: %v. %s", text.Line(line[0], 200), err, approval.Hint))
		}
		c.Unlock = c.Unlock.With(set...)
		unlocked = unlocked || len(set) > 0
	}
	if unlocked {
		said = append(said, "Pear: unlocked for this conversation: "+text.Line(strings.Join(c.Unlock.Names(), ", "), 200))
	}
	return strings.Join(said, "\n")
}

// stop judges a turn that changed something.
func (c *conversation) stop(ctx context.Context, now workspace.Tree, judge Judge) (Answer, error) {
	if now == c.Seen || now == c.Base {
		c.Seen, c.Idle, c.Refusals = now, true, 0
		return Answer{}, nil
	}
	judgement, err := judge(ctx, c.Base, c.Unlock)
	if err != nil {
		return Answer{}, err
	}
	if judgement.Verdict == referee.Rejected && c.Refusals < maxRefusals {
		c.Refusals++
		return Answer{Decision: "block", Reason: rejection + "\n\n" + list(judgement.Findings) + shortfall(judgement) +
			"\nMend the code. If an existing test is wrong or has to change, put it back and tell the user, who can write `Unlock: FILE::TEST` in a message."}, nil
	}
	c.Seen, c.Idle, c.Refusals = now, true, 0
	if judgement.Verdict == referee.Rejected {
		return Answer{notDone: true, Message: fmt.Sprintf("Pear: NOT DONE. The change is still rejected after %d more tries.\n%s"+
			"To let a test change, write `Unlock: FILE::TEST` or `Unlock: FILE` on a line of your next message.", maxRefusals, list(judgement.Findings))}, nil
	}
	message := fmt.Sprintf("Pear: %s (%d passed, %d failed)", judgement.Verdict, judgement.Counts.Passed, judgement.Counts.Failed)
	var touched []string
	for _, change := range judgement.TestChanges {
		touched = append(touched, text.Line(change.String(), 200))
	}
	if len(touched) > 0 {
		message += "\nExisting tests: " + text.Some(touched)
	}
	return Answer{Message: message + shortfall(judgement)}, nil
}

// shortfall returns a line on the ignored files of which the tests had no copy, if there are any.
func shortfall(j referee.Judgement) string {
	for _, warning := range j.Warnings {
		if warning.Check == referee.CheckoutCheck {
			return "\n" + text.Line(warning.Message, 400)
		}
	}
	return ""
}

func list(findings []referee.Finding) string {
	var b strings.Builder
	for _, finding := range findings[:min(len(findings), shownFindings)] {
		fmt.Fprintln(&b, finding)
	}
	if more := len(findings) - shownFindings; more > 0 {
		fmt.Fprintf(&b, "… and %d more\n", more)
	}
	return quoteUnlocks(b.String())
}

// quoteUnlocks keeps what a test printed from unlocking anything, where Pear's words come back as a message.
func quoteUnlocks(s string) string { return unlockLine.ReplaceAllString(s, "> $0") }
