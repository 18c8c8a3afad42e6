package step

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"pear/internal/engine"
	"pear/internal/project"
	"pear/internal/prompt"
	"pear/internal/syntax"
	"pear/internal/text"
)

// mapSize bounds the map of the code. Agents can read the rest themselves.
const mapSize = 24 << 10

// survey returns what a planner should know of the project: its own notes for
// agents, and a map of its files with their exports and signatures.
func survey(ctx context.Context, r *engine.Run) ([]prompt.Section, error) {
	c, err := r.Work.Checkout(ctx)
	if err != nil {
		return nil, err
	}
	files, err := r.Workspace.Files(ctx, r.Work.Tree())
	var codeMap, notes strings.Builder
	for i, file := range files {
		if codeMap.Len() > mapSize {
			codeMap.WriteString("… and " + text.Count(len(files)-i, "more file") + "\n")
			break
		}
		codeMap.WriteString(file.Path + "\n")
		if info, err := os.Stat(filepath.Join(c.Dir, file.Path)); err != nil || !file.Regular() || info.Size() > 256<<10 || project.IsTest(file.Path) {
			continue
		}
		source, _ := os.ReadFile(filepath.Join(c.Dir, file.Path)) // An unreadable file is only listed.
		for line := range strings.Lines(text.Clip(syntax.Summary(file.Path, source), 2000)) {
			codeMap.WriteString("  " + strings.TrimRight(line, "\n") + "\n")
		}
	}
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		if contents, err := r.Workspace.ReadText(ctx, r.Work.Tree(), name); err == nil {
			notes.WriteString(text.Clip(contents, 8<<10) + "\n")
		}
	}
	sections := []prompt.Section{{Title: "The project's notes for agents", Body: notes.String(), Rank: prompt.Background}}
	if len(files) > 0 {
		sections = append(sections, prompt.Section{Title: "Map of the code", Body: text.Fence("", codeMap.String()), Rank: prompt.Background})
	}
	return sections, err
}
