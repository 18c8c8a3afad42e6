package sprint

import (
	"cmp"
	"fmt"
	"strings"

	"pear/internal/prompt"
	"pear/internal/store"
	"pear/internal/text"
)

// Markdown describes a sprint: where it stands, its stories, its plan and its closing.
func Markdown(p store.Sprint) string {
	page := fmt.Sprintf("# Sprint %d: %s\n\nStage: %s. %d of %s completed.\n", p.ID, text.Inline(p.Title), p.Stage, len(Delivered(p)), text.Count(len(p.Stories), "story"))
	if p.PlanOutdated && p.Stage != store.Approved {
		page += "\nThe stories have changed since the plan was made.\n"
	}
	page += paragraph("", p.Description) + storyTable(p.Stories) + planMarkdown(p) + list("Questions and feedback", conversation(p))
	if c := p.Closing; c != nil {
		page += text.Section("Closing", fmt.Sprintf("Verdict: %s. Assertions: %s.\n\n%s", c.Verdict, Count(p.Stories...), c.Recommendation)) + list("Review", c.Findings)
	}
	return page
}

// StoryMarkdown describes a story, with its part in a sprint if it has one.
func StoryMarkdown(e store.Entry) string {
	page := fmt.Sprintf("# %s\n\nStatus: %s.\n", name(e), text.Inline(Standing(e)))
	return page + wish(e.Story) + proofMarkdown(e.Proof) + text.Section("Specification", e.Spec) + assertionTable(e)
}

func proofMarkdown(proof *store.Proof) string {
	if proof == nil {
		return ""
	}
	var rows [][]string
	for _, test := range proof.Tests {
		rows = append(rows, []string{test.Name, test.File, test.Status})
	}
	return paragraph("Commit: ", proof.Commit) + text.TableSection("Its tests", []string{"Test", "File", "Latest result"}, rows)
}

func titles(entries []store.Entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, e.Title)
	}
	return strings.Join(all, "; ")
}

func name(e store.Entry) string { return fmt.Sprintf("Story %d: %s", e.ID, text.Inline(e.Title)) }

// wish is a story in the person's words.
func wish(story store.Story) string {
	var criteria strings.Builder
	for i, c := range story.Criteria {
		if fmt.Fprintf(&criteria, "%d. %s", i+1, c.Text); c.TickedBy != "" {
			fmt.Fprintf(&criteria, " (ticked by %s)", text.Inline(c.TickedBy))
		}
		criteria.WriteString("\n")
	}
	return paragraph("", story.Description) + paragraph("Acceptance criteria:\n\n", criteria.String())
}

func storyTable(entries []store.Entry) string {
	var rows [][]string
	for _, e := range entries {
		assertions := "none"
		if len(e.Assertions) > 0 {
			assertions = fmt.Sprintf("%d of %d passed", Count(e).Passed, len(e.Assertions))
		}
		status := Standing(e)
		if !e.Done() && e.Status == store.Completed {
			status = "completed later"
		}
		rows = append(rows, []string{fmt.Sprint(e.ID), e.Title, status, assertions, fmt.Sprintf("%d of %d", Ticked(e.Story), len(e.Criteria))})
	}
	return text.TableSection("Stories", []string{"Story", "Title", "Status", "Assertions", "Ticked by hand"}, rows)
}

func assertionTable(entries ...store.Entry) string {
	var rows [][]string
	for _, e := range entries {
		for _, a := range e.Assertions {
			result, criterion := cmp.Or(a.Status, "not evaluated"), ""
			if a.Status != "passed" && a.Detail != "" {
				result += ": " + a.Detail
			}
			if a.Vacuous && a.Status == "" {
				result = "holds before the work, so it proves nothing"
			} else if a.Vacuous {
				result += "; held before the work, so it proves nothing"
			}
			if a.Criterion > 0 {
				criterion = fmt.Sprint(a.Criterion)
			}
			rows = append(rows, []string{a.ID, criterion, a.Target, a.Message, result})
		}
	}
	return text.TableSection("Assertions", []string{"ID", "Criterion", "File", "Assertion", "Result"}, rows)
}

func planMarkdown(p store.Sprint) string {
	if p.Plan == nil {
		return ""
	}
	var items strings.Builder
	for _, e := range p.Stories {
		if e.Item != nil {
			fmt.Fprintf(&items, "\n### Story %d: %s\n%s", e.ID, text.Inline(e.Item.Title), itemMarkdown(*e.Item))
		}
	}
	return text.Section("Plan", items.String()) + list("Shared components", p.Plan.Components) + list("Risks", p.Plan.Risks)
}

func itemMarkdown(item store.Item) string {
	var facts, needs []string
	for _, id := range item.DependsOn {
		needs = append(needs, fmt.Sprint("story ", id))
	}
	add := func(label string, values ...string) {
		if joined := strings.Join(values, ", "); joined != "" {
			facts = append(facts, label+": "+text.Inline(joined))
		}
	}
	add("Creates", item.Creates...)
	add("Modifies", item.Modifies...)
	add("Unlocks the tests in", item.Unlock...)
	add("Depends on", needs...)
	add("Complexity", item.Complexity)
	return paragraph("", item.Approach) + paragraph("", prompt.List(facts)) + paragraph("Notes: ", item.Notes)
}

// conversation puts each turn of the planning in words, for people and prompts alike.
func conversation(p store.Sprint) (turns []string) {
	for _, turn := range p.Conversation {
		switch {
		case turn.Asked == nil:
			turns = append(turns, "Feedback on the plan: "+turn.Reply)
		case turn.Skipped:
			turns = append(turns, about(*turn.Asked)+": "+turn.Asked.Question+"\nSkipped: the planner decides.")
		default:
			turns = append(turns, about(*turn.Asked)+": "+turn.Asked.Question+"\nAnswer: "+cmp.Or(turn.Reply, "none yet."))
		}
	}
	return turns
}

func about(q store.Question) string {
	if q.Story == 0 {
		return "The sprint"
	}
	return fmt.Sprint("Story ", q.Story)
}

func paragraph(lead, body string) string {
	if body = strings.TrimSpace(body); body == "" {
		return ""
	}
	return "\n" + lead + body + "\n"
}

func list(title string, items []string) string { return text.Section(title, prompt.List(items)) }
