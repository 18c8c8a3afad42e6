package sprint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pear/internal/approval"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/prompt"
	"pear/internal/store"
	"pear/internal/text"
)

// maxQuestions bounds one round of questions.
const maxQuestions = 10

// level ranks a priority or a complexity, and is negative for any other word.
func level(word string) int {
	return slices.Index([]string{"low", "medium", "high"}, strings.ToLower(word))
}

// analysis is the planner's answer on what the stories leave open.
type analysis struct {
	Questions []store.Question `json:"questions" jsonschema:"empty if all is clear"`
}

func (a *analysis) Validate() error {
	for _, q := range a.Questions {
		if strings.TrimSpace(q.Question) == "" || level(q.Priority) < 0 {
			return errors.New("each question needs its words, and a priority of low, medium or high")
		}
	}
	return nil
}

// proposal is the planner's plan.
type proposal struct {
	Items []struct {
		Story int64 `json:"story" jsonschema:"the story's id"`
		store.Item
	} `json:"items" jsonschema:"one for each story to plan, in the order of the work"`
	store.Plan
	Questions []store.Question `json:"questions,omitempty" jsonschema:"only new ones, which the feedback or the answers raised"`
}

func (p *proposal) Validate() error {
	for i, item := range p.Items {
		if strings.TrimSpace(item.Title) == "" || strings.TrimSpace(item.Approach) == "" || level(item.Complexity) < 0 {
			return fmt.Errorf("story %d needs a title, an approach, and a complexity of low, medium or high", item.Story)
		}
		if _, err := approval.ParseAll(item.Unlock); err != nil {
			return fmt.Errorf("story %d cannot unlock %w", item.Story, err)
		}
		for j, later := range p.Items[i:] {
			if j > 0 && later.Story == item.Story {
				return fmt.Errorf("story %d has two items", item.Story)
			} else if slices.Contains(item.DependsOn, later.Story) {
				return fmt.Errorf("story %d depends on story %d, which does not come before it", item.Story, later.Story)
			}
		}
	}
	return (&analysis{p.Questions}).Validate()
}

// over returns the sprint with the proposal as its plan, or says why it does not fit.
func (p *proposal) over(s store.Sprint) (store.Sprint, error) {
	left := s.Unfinished()
	s.Stories = completed(s)
	for _, item := range p.Items {
		for _, id := range item.DependsOn {
			if _, found := s.Entry(id); !found {
				return s, fmt.Errorf("story %d depends on story %d, which is not among the earlier stories of this sprint", item.Story, id)
			}
		}
		if i := slices.IndexFunc(left, func(e store.Entry) bool { return e.ID == item.Story }); i >= 0 {
			left[i].Item = &item.Item
			s.Stories, left = append(s.Stories, left[i]), slices.Delete(left, i, i+1)
		} else if _, done := s.Entry(item.Story); !done {
			return s, fmt.Errorf("story %d is not in this sprint", item.Story)
		}
	}
	if len(left) > 0 {
		return s, fmt.Errorf("story %d has no item", left[0].ID)
	}
	s.Plan, s.Conversation = &p.Plan, slices.Clone(s.Conversation)
	for i := range s.Conversation {
		s.Conversation[i].Heeded = true
	}
	s.Conversation = withQuestions(s.Conversation, p.Questions)
	return s, nil
}

// withQuestions adds the questions that have not been asked yet, the most urgent first.
func withQuestions(turns []store.Turn, questions []store.Question) []store.Turn {
	slices.SortStableFunc(questions, func(a, b store.Question) int { return cmp.Compare(level(b.Priority), level(a.Priority)) })
	for _, q := range questions[:min(len(questions), maxQuestions)] {
		if !slices.ContainsFunc(turns, func(t store.Turn) bool {
			return t.Asked != nil && t.Asked.Story == q.Story && t.Asked.Question == q.Question
		}) {
			turns = append(turns, store.Turn{Asked: &q})
		}
	}
	return turns
}

func (w *Workflow) analyse(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	var found analysis
	if _, err := w.consult(ctx, r, "sprint-questions", "Find ambiguities", &found, nil, storiesSection("The stories", w.sprint.Unfinished())); err != nil {
		return "", err
	}
	turns := withQuestions(w.sprint.Conversation, found.Questions)
	r.Say("The planner has %s.", text.Count(len(turns), "question"))
	return planning, r.Store.SaveConversation(ctx, w.ID, turns)
}

// planning does whatever the conversation calls for next.
func (w *Workflow) planning(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if len(w.sprint.Unfinished()) == 0 {
		return w.end(ctx, r)
	}
	turns := w.sprint.Conversation
	if i := slices.IndexFunc(turns, store.Turn.Open); i >= 0 {
		return planning, w.interview(ctx, r, i)
	}
	unheeded := slices.ContainsFunc(turns, func(t store.Turn) bool { return t.Reply != "" && !t.Heeded })
	if w.sprint.PlanOutdated && !unheeded {
		if err := w.keepFeedback(ctx, r); err != nil {
			return "", err
		}
		r.Say("The stories have changed since the plan was made, so it is revised.")
	}
	if w.sprint.Plan == nil || w.sprint.PlanOutdated || unheeded {
		return planning, w.draft(ctx, r)
	}
	r.Preface(ctx, planMarkdown(w.sprint)+list("What changed", w.sprint.Plan.Changes))
	answer, err := r.Ask(ctx, event.Gate{Question: "Keep this plan?", Choices: []event.Choice{engine.Approve, engine.Modify, engine.Quit}}, engine.Approve.Name)
	if err != nil {
		return "", err
	}
	if answer.Choice != engine.Approve.Name {
		return planning, r.Store.SaveConversation(ctx, w.ID, append(turns, store.Turn{Reply: answer.Text}))
	}
	// The person may have changed a story at the gate.
	if err := w.read(ctx, r); err != nil || w.sprint.PlanOutdated {
		return planning, err
	}
	return w.end(ctx, r)
}

// keepFeedback saves what the person asked for at the gate of a plan that is out of date, and whose gate will not be put again.
func (w *Workflow) keepFeedback(ctx context.Context, r *engine.Run) error {
	asked, err := r.Store.PhaseGates(ctx, r.ID)
	if err != nil || len(asked) == 0 || asked[0].Answer.Choice != engine.Modify.Name {
		return err
	}
	w.sprint.Conversation = append(w.sprint.Conversation, store.Turn{Reply: asked[0].Answer.Text})
	return r.Store.SaveConversation(ctx, w.ID, w.sprint.Conversation)
}

// interview puts the ith turn's question to the person.
func (w *Workflow) interview(ctx context.Context, r *engine.Run, i int) error {
	turns := w.sprint.Conversation
	q, subject := *turns[i].Asked, "The sprint"
	if entry, found := w.sprint.Entry(q.Story); found {
		subject = name(entry)
	}
	r.Preface(ctx, fmt.Sprintf("**%s** (%s priority)\n\n%s", subject, strings.ToLower(q.Priority), q.Reason))
	answer, err := r.Ask(ctx, event.Gate{Question: about(q) + ": " + q.Question, Choices: []event.Choice{
		{Name: "answer", Asks: "Your answer", Suggestions: q.Suggestions},
		{Name: "skip", Help: "let the planner decide"},
		{Name: "skip-all", Help: "let the planner decide this and all remaining questions"},
		engine.Quit,
	}}, "skip")
	switch {
	case err != nil:
		return err
	case answer.Choice == "answer":
		turns[i].Reply = answer.Text
	case answer.Choice == "skip":
		turns[i].Skipped = true
	default:
		for j := range turns {
			turns[j].Skipped = turns[j].Reply == ""
		}
	}
	return r.Store.SaveConversation(ctx, w.ID, turns)
}

func (w *Workflow) draft(ctx context.Context, r *engine.Run) error {
	var drafted proposal
	fits := func(answer any) error {
		_, err := answer.(*proposal).over(w.sprint)
		return err
	}
	if _, err := w.consult(ctx, r, "sprint-plan", "Plan the sprint", &drafted, fits,
		storiesSection("The stories to plan", w.sprint.Unfinished()),
		prompt.Section{Title: "What has changed", Body: outdatedNote(w.sprint)},
		prompt.Section{Title: "The plan so far", Body: planMarkdown(w.sprint), Rank: prompt.Important},
	); err != nil {
		return err
	}
	planned, err := drafted.over(w.sprint)
	if err != nil {
		return fault.New(fault.NotDone, "the plan no longer fits the sprint: %w", err).Hint("`pear sprint plan` asks again.")
	}
	return r.Store.SavePlan(ctx, planned)
}

func outdatedNote(p store.Sprint) string {
	if !p.PlanOutdated {
		return ""
	}
	return "Stories were added, removed or reworded since the plan so far. Give an item to each story that has none, and drop the components and risks that no story needs now."
}
