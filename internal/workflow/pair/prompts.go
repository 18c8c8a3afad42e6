package pair

import (
	"context"

	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/syntax"
	"pear/internal/text"
)

// hear takes a person's feedback for the next step, and keeps it for later ones.
func (p *Pair) hear(about, words string) {
	p.Feedback = words
	p.Conversation = append(p.Conversation, "The person, on "+about+": "+words)
}

// context returns the sections that open every prompt: the design is never left out.
func (p *Pair) context(ctx context.Context, r *engine.Run, more ...prompt.Section) []prompt.Section {
	design, _ := r.Work.ReadText(ctx, p.file(r, designFile)) // There is none at first.
	return append([]prompt.Section{
		{Title: "The feature", Body: p.Description + "\n\nIts folder: " + p.Folder},
		{Title: "The design", Body: text.Unmarked(design)},
		{Title: "Existing tests that the feature may change", Body: p.unlockedBrief()},
	}, more...)
}

func (p *Pair) prompt(ctx context.Context, r *engine.Run, template string, more ...prompt.Section) prompt.Prompt {
	return prompt.Prompt{Template: template, Sections: p.context(ctx, r, more...), Conversation: p.Conversation}
}

func (p *Pair) unlockedBrief() string {
	if len(p.Unlock) == 0 {
		return ""
	}
	return prompt.List(p.Unlock.Names()) + "\nOnly the test author changes them, to follow the design. Until then they may fail, but must load: " +
		"a new name is stubbed beside the old one, which the implementer removes."
}

func (p *Pair) feedback() prompt.Section {
	return prompt.Section{Title: "What to change", Body: p.Feedback}
}

// types returns the feature's code without its bodies, so a blind author may see it too.
func (p *Pair) types(ctx context.Context, r *engine.Run) (prompt.Section, error) {
	section := prompt.Section{Title: "The types", Rank: prompt.Important}
	paths, err := p.sourceFiles(ctx, r)
	for _, path := range paths {
		source, err := r.Workspace.ReadCode(ctx, r.Work.Tree(), path)
		if err != nil {
			return section, err
		}
		if skeleton, ok := syntax.Skeleton(path, source); ok {
			section.Body += path + ":\n" + text.Fence("", string(skeleton)) + "\n\n"
		}
	}
	return section, err
}

func describe(cases []TestCase) string {
	var items []string
	for _, c := range cases {
		items = append(items, c.Name+": "+c.Behaviour)
	}
	return prompt.List(items)
}
