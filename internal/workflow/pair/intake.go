package pair

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/report"
	"pear/internal/step"
	"pear/internal/text"
	"pear/internal/workspace"
)

// intake asks what to build and where, unless the command line said.
func (p *Pair) intake(ctx context.Context, r *engine.Run) (engine.Phase, error) {
	if err := step.Prepare(ctx, r, step.Planner, architect, step.TestAuthor, step.Implementer, debugger); err != nil {
		return "", err
	}
	if p.Description == "" {
		answer, err := r.Ask(ctx, event.Gate{Question: "What do you want to build?", Choices: []event.Choice{
			{Name: "answer", Asks: "The feature, and how it should behave"}, engine.Quit,
		}}, "")
		if err != nil {
			return "", err
		}
		p.Description = strings.TrimSpace(answer.Text)
	}
	if err := p.chooseFolder(ctx, r); err != nil {
		return "", err
	}
	if p.Title == "" {
		p.nameDocuments(ctx, r)
	}
	return questions, cmp.Or(r.Retitle(ctx, p.Description), r.Referee.Baseline(ctx))
}

// nameDocuments picks names that no file in the folder has: the plain ones, or else ones with the feature's first words.
func (p *Pair) nameDocuments(ctx context.Context, r *engine.Run) {
	words := strings.FieldsFunc(strings.ToLower(text.Shorten(p.Description, 40)), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	for _, p.Suffix = range []string{"", "-" + strings.Join(words, "-"), "-" + strings.Join(append(words, r.ID), "-")} {
		if !slices.ContainsFunc([]string{designFile, report.EvidenceFile}, func(name string) bool { _, err := r.Work.Read(ctx, p.file(r, name)); return err == nil }) {
			return
		}
	}
}

func (p *Pair) chooseFolder(ctx context.Context, r *engine.Run) error {
	for here := cmp.Or(r.Workspace.Prefix, "."); p.Folder == ""; {
		answer, err := r.Ask(ctx, event.Gate{Question: "In which folder?", Choices: []event.Choice{
			{Name: "answer", Asks: "A path from the repository's root; it need not exist yet", Optional: true, Suggestions: []string{here}},
			{Name: "skip", Help: "use " + here},
			engine.Quit,
		}}, "skip")
		if err != nil {
			return err
		}
		dir := cmp.Or(strings.TrimSpace(answer.Text), here)
		if !filepath.IsAbs(dir) {
			dir = r.Workspace.Abs(dir)
		}
		if p.Folder, err = Folder(ctx, r.Workspace, dir); err != nil && !r.Answered(ctx) {
			if r.Options.Yes {
				return err
			}
			r.WarnInPassing("%v. %s", err, fault.HintOf(err))
		}
	}
	return nil
}

// Folder checks a feature's folder, given as an absolute path, and returns it as a path from the root.
func Folder(ctx context.Context, ws *workspace.Workspace, dir string) (string, error) {
	rel, inside := ws.Rel(dir)
	if info, err := os.Stat(dir); !inside || err == nil && !info.IsDir() || !ws.Holds(ctx, filepath.Join(rel, designFile)) {
		return "", fault.New(fault.Input, "%s cannot hold the feature", dir).Hint("Choose a folder inside the repository that git does not ignore; it need not exist yet.")
	}
	return rel, nil
}
