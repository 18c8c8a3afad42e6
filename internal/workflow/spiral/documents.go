package spiral

import (
	"context"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"pear/internal/agent"
	"pear/internal/engine"
	"pear/internal/prompt"
	"pear/internal/testrun"
	"pear/internal/text"
)

// What lies beside the brief.
const (
	referencesDir = "references"
	scopeFile     = "scope.md"
	answerFile    = "answer.md"
	reportFile    = "report.md"
	plotFile      = "convergence.svg"
)

// What lies in a pass's folder.
const (
	methodFile     = "method.md"
	planFile       = "plan.md"
	resultFile     = "result.md"
	validationFile = "validation.md"
)

// path returns the path from the root of something beside the brief.
func (s *Spiral) path(name string) string { return path.Join(path.Dir(s.Brief), name) }

func (s *Spiral) passFile(pass Pass, name string) string {
	return s.path(fmt.Sprintf("pass-%d/%s", pass.Number, name))
}

// documents turns texts by path from the root into what a commit takes.
func documents(r *engine.Run, texts map[string]string) map[string][]byte {
	keys := text.NewRedactor(os.Environ())
	files := make(map[string][]byte, len(texts))
	for path, contents := range texts {
		files[r.Workspace.Abs(path)] = []byte(keys.Redact(contents))
	}
	return files
}

// askToReplace lets a person keep the documents of another problem, or of an earlier run.
func (s *Spiral) askToReplace(ctx context.Context, r *engine.Run) error {
	var present []string
	for _, name := range []string{scopeFile, "pass-1", answerFile, reportFile, plotFile} {
		if _, err := os.Lstat(r.Workspace.Abs(s.path(name))); err == nil {
			present = append(present, s.path(name))
		}
	}
	if len(present) == 0 {
		return nil
	}
	return r.Confirm(ctx, "This run will replace "+strings.Join(present, ", ")+"; `pear undo` brings back what is there now. Go on?")
}

// filesIn lists the files of the tree under a folder.
func filesIn(ctx context.Context, r *engine.Run, dir string) (paths []string, err error) {
	files, err := r.Workspace.Files(ctx, r.Tree())
	for _, file := range files {
		if testrun.Within(dir, file.Path) {
			paths = append(paths, file.Path)
		}
	}
	return paths, err
}

// read puts a document in a prompt. One that is gone is left out.
func read(r *engine.Run, title, path string, rank prompt.Rank) prompt.Section {
	data, _ := text.ReadFile(r.Workspace.Abs(path))
	if len(data) == 0 {
		return prompt.Section{}
	}
	return prompt.Section{Title: title + " (" + path + ")", Body: text.Fence("markdown", decode(data)), Rank: rank}
}

// background returns what every agent is told: the brief, the scope and the pass's method, as far as they exist.
func (s *Spiral) background(ctx context.Context, r *engine.Run) ([]prompt.Section, error) {
	brief, err := ReadBrief(r.Workspace.Abs(s.Brief))
	if err != nil {
		return nil, err
	}
	references, err := filesIn(ctx, r, s.path(referencesDir))
	sections := []prompt.Section{
		{Title: "The brief (" + s.Brief + ")", Body: text.Fence("markdown", brief)},
		{Title: "The person's references", Body: prompt.List(references), Rank: prompt.Important},
	}
	if len(s.Passes) > 0 || len(s.Guidance) > 0 {
		sections = append(sections, read(r, "The scope", s.path(scopeFile), prompt.Essential))
	}
	if len(s.Passes) > 0 && s.Phase != refining {
		sections = append(sections, read(r, "This pass's method", s.passFile(*s.pass(), methodFile), prompt.Essential))
	}
	return append(sections, prompt.Section{Title: "Guidance from the person", Body: prompt.List(s.Guidance)}), err
}

// step takes the current phase's step, whose prompt is the phase's template, the background and its own sections.
func (s *Spiral) step(ctx context.Context, r *engine.Run, step engine.Step, own ...prompt.Section) (engine.Reply, error) {
	background, err := s.background(ctx, r)
	if err != nil {
		return engine.Reply{}, err
	}
	step.Task, step.Class, step.Rejections = s.task(), agent.Strong, s.Attempts
	step.Prompt = prompt.Prompt{
		Template: "spiral-" + string(s.Phase),
		Vars:     map[string]string{"source": s.settings.source, "tests": s.settings.tests, "domain": s.settings.domain, "integration": s.settings.integration},
		Sections: slices.Concat(background, own, []prompt.Section{{Title: "What came of the last attempt", Body: prompt.List(s.Findings), Rank: prompt.Important}}),
	}
	return r.Step(ctx, step)
}

// task names the current phase, for the log and for commits.
func (s *Spiral) task() string { return fmt.Sprintf("Pass %d: %s", len(s.Passes), title(s.Phase)) }

// Choice is a decision on method, with what it rests on.
type Choice struct {
	Choice string `json:"choice" jsonschema:"an equation, correlation, value or numerical method, and why"`
	Source string `json:"source" jsonschema:"the file name of the person's reference or brief that supports it, with the place in it; or else a full citation"`
}

// methodTable writes choices up, and marks each source that names none of the person's files.
func (s *Spiral) methodTable(ctx context.Context, r *engine.Run, method []Choice) (string, error) {
	references, err := filesIn(ctx, r, s.path(referencesDir))
	references = append(references, s.Brief)
	var rows [][]string
	for _, choice := range method {
		if !slices.ContainsFunc(references, func(file string) bool { return cites(choice.Source, file) }) {
			choice.Source += " (unchecked)"
		}
		rows = append(rows, []string{choice.Choice, choice.Source})
	}
	return text.Table([]string{"Choice", "Source"}, rows), err
}

// cites reports whether a source names a file, by its name or by any tail of its path.
func cites(source, file string) bool {
	for more := true; more; _, file, more = strings.Cut(file, "/") {
		if named, _ := regexp.MatchString(`(?i)(^|[^\pL\pN_./-])`+regexp.QuoteMeta(file)+`\.?($|[^\pL\pN_./-])`, source); named {
			return true
		}
	}
	return false
}
