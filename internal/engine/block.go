package engine

import (
	"fmt"
	"slices"
	"strings"

	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// Block is why a task cannot go on without a person.
type Block struct {
	Kind   BlockKind `json:"kind"`
	Reason string    `json:"reason"`
	Paths  []string  `json:"paths,omitempty"` // locked files that the author tried to change
}

// BlockKind decides the choices at a blocked task's gate.
type BlockKind string

// The kinds of block.
const (
	Stuck      BlockKind = "stuck"
	Disputed   BlockKind = "disputed"
	Questioned BlockKind = "question"
	Unread     BlockKind = "unreadable"
)

// attempts is the history of a task's rejections.
type attempts struct {
	Red   int              `json:"red,omitempty"` // rejections by role, for the lists of models
	Green int              `json:"green,omitempty"`
	Spent int              `json:"spent,omitempty"` // since a person last helped
	Trees []workspace.Tree `json:"trees,omitempty"`
	Best  int              `json:"best,omitempty"` // the most tests that passed
	Flat  int              `json:"flat,omitempty"` // attempts since that rose
}

// stalled says why more attempts look useless, after noting one more.
func (a *attempts) stalled(tree workspace.Tree, passed int) string {
	const patience = 3
	if a.Flat++; passed > a.Best {
		a.Best, a.Flat = passed, 0
	}
	repeated := slices.Contains(a.Trees, tree)
	a.Trees = append(a.Trees, tree)
	if repeated {
		return "it stalled: the implementer left the same tree again"
	} else if a.Flat >= patience {
		return fmt.Sprintf("it stalled: no new test passed in %d attempts", patience)
	}
	return ""
}

func (t *Task) spend(r *Run, phase Phase, findings []string) {
	if t.Findings = findings; phase == red {
		t.Attempts.Red++
	} else {
		t.Attempts.Green++
	}
	if t.Attempts.Spent++; t.Attempts.Spent >= r.Config.Limits.MaxAttempts {
		t.block(Stuck, fmt.Sprintf("%s rejected; the last finding: %s", text.Count(t.Attempts.Spent, "attempt"), Gist(findings)))
	}
}

// Gist returns the first line of the first of some findings.
func Gist(findings []string) string {
	first, _, _ := strings.Cut(strings.Join(findings, "\n"), "\n")
	return text.Line(first, 300)
}

func (t *Task) block(kind BlockKind, reason string) { t.Block = &Block{Kind: kind, Reason: reason} }

func (t *Task) blockIfStalled(r *Run, reply Reply, j referee.Judgement) {
	if reply.Failure != "" {
		return
	}
	stronger := r.Config.Model(Implementer, t.Attempts.Green) != r.Config.Model(Implementer, t.Attempts.Green-1)
	if why := t.Attempts.stalled(reply.After, j.Counts.Passed); why != "" && !stronger {
		t.block(Stuck, why+"; the last finding: "+Gist(t.Findings))
	}
}

// blockIfLocked lets a person unlock what the author needs. --yes never unlocks,
// so there the author tries again without.
func (t *Task) blockIfLocked(r *Run, j referee.Judgement) {
	var paths []string
	for _, finding := range j.Findings {
		if finding.Check == "locked" && !slices.Contains(paths, finding.Path) {
			paths = append(paths, finding.Path)
		}
	}
	if len(paths) > 0 && (!r.Options.Yes || t.Block != nil) {
		t.Block = &Block{Stuck, "the test author wants to change locked tests: " + Gist(t.Findings), paths}
	}
}

func (t *Task) blockIfUnreadable(r *Run, j referee.Judgement) bool {
	output := Unreadable(j.Report)
	if !t.Supervised || r.Options.Yes || output == "" {
		return false
	}
	r.Present(text.Fence("", text.Clip(output, 8000)))
	t.Findings = Describe(j.Findings)
	t.block(Unread, "the test run left no readable report")
	return true
}

// asks opens the reason of a task that a question blocks.
const asks = "the agent asks: "

// ask blocks on an agent's question. --yes skips it, once.
func (t *Task) ask(r *Run, asked string) {
	if !r.Options.Yes || t.Asked {
		t.block(Questioned, asks+asked)
		return
	}
	r.Say("Skipping the agent's question (--yes): %s", asked)
	t.Asked, t.Findings = true, []string{"You asked: " + asked + "\nNobody can answer. Decide for yourself, and say what you assumed."}
}

// disputes sends a dispute to the test author once, and then to a person.
func (t *Task) disputes(r *Run, reason string) Phase {
	r.Warn("The implementer disputes a test: %s", reason)
	t.Dispute, t.Findings = reason, nil
	if t.Disputed || t.NoRed && len(t.Targets) == 0 {
		t.block(Disputed, "the implementer disputes a test: "+reason)
		return green
	}
	t.Disputed = true
	return red
}

// Gate returns the question that a blocked task puts, with the workflow's own
// choices, such as skip, after those that Unblock takes.
func (t *Task) Gate(more ...event.Choice) event.Gate {
	choices := []event.Choice{{Name: "guide", Help: "try again, with your guidance", Asks: "Guidance", Optional: true}}
	switch t.Block.Kind {
	case Questioned:
		choices = []event.Choice{{Name: "answer", Asks: "Your answer"}}
	case Disputed:
		choices = append(choices, event.Choice{Name: "rewrite", Help: "have the test author correct the test", Asks: "What the test should say", Optional: true})
	case Unread:
		choices = append(choices, event.Choice{Name: "proceed", Help: "go on; the work is recorded as unproven"})
	}
	if len(t.Block.Paths) > 0 {
		choices = append(choices, event.Choice{Name: "unlock", Help: "let the author change " + some(t.Block.Paths)})
	}
	return event.Gate{Question: fmt.Sprintf("%q is blocked: %s", text.Line(t.Title, 80), t.Block.Reason), Choices: append(choices, more...)}
}

// Unblock acts on the answer to Gate, and reports whether the choice was the task's own.
func (t *Task) Unblock(answer event.Answer) bool {
	switch answer.Choice {
	case "guide":
		t.Dispute = ""
	case "answer":
		answer.Text = "You asked: " + strings.TrimPrefix(t.Block.Reason, asks) + "\nThe answer: " + answer.Text
	case "rewrite":
		t.Phase = red
	case "unlock":
		t.Unlock = append(t.Unlock, Literal(t.Block.Paths)...)
	case "proceed":
		t.Phase, t.Verdict = Done, referee.Unproven
	default:
		return false
	}
	t.guide(answer.Text)
	return true
}

func (t *Task) guide(words string) {
	if strings.TrimSpace(words) != "" {
		t.Guidance = append(t.Guidance, words)
	}
	t.Block, t.Attempts = nil, attempts{Red: t.Attempts.Red, Green: t.Attempts.Green}
}
