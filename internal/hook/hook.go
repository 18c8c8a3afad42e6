// Package hook makes the referee Claude Code's Stop hook, so that an agent in
// an ordinary conversation cannot stop on a false claim.
package hook

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// maxRefusals is how often in one turn the agent is sent back to work.
const maxRefusals = 3

// shownFindings bounds what is put into the agent's context.
const shownFindings = 10

// Event is what Claude Code tells a hook.
type Event struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Prompt  string `json:"prompt"`
	Dir     string `json:"cwd"` // where the agent works now, which may be another work tree
	// Background lists what goes on after the turn ends.
	Background []backgroundTask `json:"background_tasks"`
	// Continuing says that a Stop hook has already kept the agent going in this turn.
	Continuing bool `json:"stop_hook_active"`
}

type backgroundTask struct {
	Type string `json:"type"`
}

// Answer is what a hook tells Claude Code. The zero Answer lets it carry on.
type Answer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`        // for the agent
	Message  string `json:"systemMessage,omitempty"` // for the person
}

// Judge judges the work tree against a base.
type Judge func(ctx context.Context, base workspace.Tree, unlock []string) (referee.Judgement, error)

// Handle answers one event of a conversation.
func Handle(ctx context.Context, ws *workspace.Workspace, event Event, judge Judge) (Answer, error) {
	now, err := ws.Snapshot(ctx)
	if err != nil {
		return Answer{}, err
	}
	c, err := open(ctx, ws, event, now)
	if err != nil {
		return Answer{}, err
	}
	var answer Answer
	switch event.Name {
	case "UserPromptSubmit":
		if strings.HasPrefix(strings.TrimSpace(event.Prompt), "<task-notification>") { // No person wrote it, or what it reports.
			c.Idle = false
		} else {
			answer, err = c.prompt(ctx, ws, now, event.Prompt)
		}
	case "Stop":
		answer, err = c.stop(ctx, now, event.Continuing, judge)
		// What changes while a subagent works on is not the person's doing. A shell is most often a server.
		c.Idle = c.Idle && !slices.ContainsFunc(event.Background, func(task backgroundTask) bool { return task.Type != "shell" })
	}
	if err != nil {
		return Answer{}, err
	}
	return answer, c.save(ctx, ws)
}

var unlockLine = regexp.MustCompile(`(?im)^[ \t]*unlock:(.+)$`)

// prompt starts a turn. What changed since the last one ended is the person's
// doing, so it joins the base; and only a person can type an Unlock line.
func (c *conversation) prompt(ctx context.Context, ws *workspace.Workspace, now workspace.Tree, prompt string) (answer Answer, err error) {
	if c.Idle {
		if c.Base, _, err = ws.Apply(ctx, c.Seen, now, c.Base); err != nil {
			return answer, err
		}
		c.Seen, c.Idle = now, false
	}
	for _, line := range unlockLine.FindAllStringSubmatch(prompt, -1) {
		for glob := range strings.SplitSeq(line[1], ",") {
			if glob = strings.Trim(glob, " \t\r`'\""); glob != "" {
				c.Unlock = append(c.Unlock, glob)
				answer.Message = "Pear: unlocked for this conversation: " + text.Line(strings.Join(c.Unlock, ", "), 200)
			}
		}
	}
	return answer, nil
}

// stop judges a turn that changed something.
func (c *conversation) stop(ctx context.Context, now workspace.Tree, continuing bool, judge Judge) (Answer, error) {
	if !continuing {
		c.Refusals = 0
	}
	if now == c.Seen || now == c.Base {
		c.Seen, c.Idle = now, true
		return Answer{}, nil
	}
	judgement, err := judge(ctx, c.Base, c.Unlock)
	if err != nil {
		return Answer{}, err
	}
	if judgement.Verdict == referee.Rejected && c.Refusals < maxRefusals {
		c.Refusals++
		return Answer{Decision: "block", Reason: "Pear rejects this change, so the work is not done.\n\n" + list(judgement.Findings) +
			"\nMend the code. If an existing test is wrong or has to change, put it back and tell the user, who can write `Unlock: FILE::TEST` in a message."}, nil
	}
	c.Seen, c.Idle = now, true
	if judgement.Verdict == referee.Rejected {
		return Answer{Message: fmt.Sprintf("Pear: NOT DONE. The change is still rejected after %d more tries.\n%s"+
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
	return Answer{Message: message}, nil
}

func list(findings []referee.Finding) string {
	var b strings.Builder
	for _, finding := range findings[:min(len(findings), shownFindings)] {
		fmt.Fprintln(&b, finding)
	}
	if more := len(findings) - shownFindings; more > 0 {
		fmt.Fprintf(&b, "… and %d more\n", more)
	}
	return b.String()
}
