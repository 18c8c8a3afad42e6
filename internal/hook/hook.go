// Package hook has an agent's program call the referee when a turn ends, so that
// an agent in an ordinary conversation cannot stop on a false claim.
package hook

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/fault"
	"pear/internal/project"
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
	commits, err := recallCommits(ctx, ws, event)
	if err != nil {
		return Answer{}, err
	}
	p, err := look(ctx, ws, commits)
	if err != nil {
		return Answer{}, err
	}
	c, err := open(ctx, p, home, event)
	if err != nil {
		return Answer{}, err
	}
	var answer Answer
	switch {
	case event.kind == prompted && c.fromPerson(event):
		answer, err = c.prompt(ctx, p, event.prompt)
	case event.kind == prompted:
		c.Idle = false
	case event.kind == stopped:
		answer, err = c.stop(ctx, p, judge)
		// What changes while a subagent works on is not the person's doing.
		c.Idle, c.Scheduled = c.Idle && !event.busy, event.scheduled
	}
	if err != nil {
		return Answer{}, err
	}
	commits.Working = !c.Idle
	return answer, errors.Join(commits.save(ws, event), c.save(ctx, ws))
}

// fromPerson tells a person's message from one that the agent, its program or Pear sent in their place.
func (c *conversation) fromPerson(event Event) bool {
	holds := func(words string) bool { return strings.Contains(event.prompt, words) }
	return !event.automatic && !slices.ContainsFunc(c.Scheduled, holds) && (c.Refusals == 0 || !holds(rejection))
}

var unlockLine = regexp.MustCompile(`(?im)^[ \t]*unlock:(.+)$`)

// prompt starts a turn. What changed since the last one ended is the person's
// doing, so it joins the base; and only a person can type an Unlock line.
func (c *conversation) prompt(ctx context.Context, p place, prompt string) (answer Answer, err error) {
	if c.Idle && !p.rebasing { // In mid-rebase, the tree lacks the commits that are still to come.
		if err := c.takePersonsWork(ctx, p); err != nil {
			return answer, err
		}
	}
	c.Refusals, c.Idle = 0, false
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

func (c *conversation) takePersonsWork(ctx context.Context, p place) (err error) {
	if c.Base, err = p.resolution().Apply(ctx, c.Seen, p.now, c.Base); err != nil {
		return err
	}
	c.Seen = p.now
	return c.standOn(ctx, p)
}

// endTurn hands the tree back to the person, with a base that has caught up with other people's commits.
func (c *conversation) endTurn(ctx context.Context, p place, caughtUp workspace.Tree, sound bool) (err error) {
	if sound {
		if err := p.commits.accept(ctx, p.ws, p.head.Commit); err != nil {
			return err
		}
	}
	c.Base, c.Seen = caughtUp, p.now
	c.Unsound, c.Idle, c.Refusals = !sound, true, 0
	c.Footing, err = p.footing(ctx)
	return err
}

// stop judges a turn that changed something.
func (c *conversation) stop(ctx context.Context, p place, judge Judge) (Answer, error) {
	if p.rebasing {
		return Unchecked(errors.New("a rebase is in progress. The work is judged once that is finished")), nil
	}
	caughtUp, err := p.follow(ctx, p.resolution(), c.Base, c.Footing)
	if err != nil {
		return Answer{}, err
	}
	if p.now == c.Seen && caughtUp == c.Base {
		return Answer{}, c.endTurn(ctx, p, caughtUp, !c.Unsound)
	}
	if len(p.unresolved) > 0 {
		conflicts := fmt.Errorf("conflicts are not resolved in %s. The work is judged once they are", text.Some(p.unresolved))
		return Unchecked(conflicts), c.endTurn(ctx, p, caughtUp, false)
	}
	// Where code was in conflict, the base gets the side that the agent dropped.
	// A test that needs that side then passes at the base, so its failure is not excused.
	merge := p.resolution()
	merge.Contrary = project.IsSource
	base, err := p.follow(ctx, merge, c.Base, c.Footing)
	if err != nil {
		return Answer{}, err
	}
	if p.now == base {
		return Answer{}, c.endTurn(ctx, p, caughtUp, true)
	}
	judgement, err := judge(ctx, base, c.Unlock)
	if err != nil {
		return Answer{}, err
	}
	if judgement.Verdict == referee.Rejected && c.Refusals < maxRefusals {
		c.Refusals++
		return Answer{Decision: "block", Reason: rejection + "\n\n" + list(judgement.Findings) + caveats(judgement) +
			"\nMend the code. If an existing test is wrong or has to change, put it back and tell the user, who can write `Unlock: FILE::TEST` in a message."}, nil
	}
	if err := c.endTurn(ctx, p, caughtUp, judgement.Verdict != referee.Rejected); err != nil {
		return Answer{}, err
	}
	if judgement.Verdict == referee.Rejected {
		return Answer{notDone: true, Message: fmt.Sprintf("Pear: NOT DONE. The change is still rejected after %d more tries.\n%s"+
			"To let a test change, write `Unlock: FILE::TEST` or `Unlock: FILE` on a line of your next message.", maxRefusals, list(judgement.Findings))}, nil
	}
	counts := judgement.Counts
	message := fmt.Sprintf("Pear: %s (%d passed, %d failed", judgement.Verdict, counts.Passed, counts.Failed)
	if counts.Skipped > 0 && counts.LeftOut > 0 { // They are among those left out.
		message += fmt.Sprintf(", %d skipped", counts.Skipped)
	}
	message += counts.Spared() + ")"
	var touched []string
	for _, change := range judgement.TestChanges {
		touched = append(touched, text.Line(change.String(), 200))
	}
	if len(touched) > 0 {
		message += "\nExisting tests: " + text.Some(touched)
	}
	return Answer{Message: message + caveats(judgement)}, nil
}

// caveats returns a line on each limit of a verdict: its doubts, and the files that tests ran without or that did not run.
func caveats(j referee.Judgement) (lines string) {
	if len(j.Doubts) > 0 {
		lines += "\n" + text.Line(text.Some(j.Doubts), 600)
	}
	for _, warning := range j.Warnings {
		lasting := slices.Contains(referee.LastingChecks, warning.Check)
		if lasting && !slices.Contains(j.Doubts, warning.Message) {
			lines += "\n" + text.Line(warning.Message, 400)
		}
	}
	return quoteUnlocks(lines)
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
