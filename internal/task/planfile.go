package task

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/report"
	"pear/internal/text"
)

// PlanFile is a plan on disk. A person may edit it between steps; an agent may not.
type PlanFile struct {
	Path string `json:"path"` // absolute
	Tag  string `json:"tag,omitempty"`

	data   []byte
	parsed *plan.Plan
}

// Read returns the plan as it is on disk.
func (f *PlanFile) Read() (*plan.Plan, error) { return f.parse(text.ReadBytes(f.Path)) }

// Latest returns the plan as it was read last, or else as it is on disk.
func (f *PlanFile) Latest() (*plan.Plan, error) {
	if f.parsed != nil {
		return f.parsed, nil
	}
	return f.Read()
}

// ReadIn returns the plan as a run has it.
func (f *PlanFile) ReadIn(ctx context.Context, r *engine.Run) (*plan.Plan, error) {
	return f.parse(r.Work.Read(ctx, f.Path))
}

func (f *PlanFile) parse(data []byte, err error) (*plan.Plan, error) {
	if err != nil || f.parsed != nil && bytes.Equal(data, f.data) {
		return f.parsed, err
	}
	f.data = data
	f.parsed, err = plan.Parse(f.Path, data, f.Tag)
	return f.parsed, err
}

// Bytes returns the plan that was read last.
func (f *PlanFile) Bytes() []byte { return f.data }

// Text is Bytes, as text.
func (f *PlanFile) Text() string {
	if f.parsed == nil {
		return ""
	}
	return f.parsed.Text()
}

// Title names the plan that was read last.
func (f *PlanFile) Title() string {
	return text.Line(cmp.Or(f.parsed.Title, filepath.Base(f.Path)), 80)
}

// errPlanEdited says that a task cannot be ticked, as the person has just moved or removed it.
var errPlanEdited = errors.New("the plan has changed")

// List reads the plan, puts it out of agents' reach, and holds every change to its validation commands.
func (f *PlanFile) List(ctx context.Context, r *engine.Run) (List, error) {
	p, err := f.ReadIn(ctx, r)
	if err != nil {
		return List{}, err
	}
	r.Work.Protect(f.Path)
	r.Referee.Require(p.Commands...)
	return List{
		Tasks: p.Tasks,
		Brief: func(task plan.Task) Brief {
			return Brief{Sections: []prompt.Section{
				{Title: "Where the plan is", Body: f.whereabouts(r), Rank: prompt.Important},
				{Title: "The plan that the task belongs to", Body: p.Context, Rank: prompt.Background},
				{Title: "The task's part of the plan", Body: strings.TrimSpace(strings.Join(task.Headings, " > ") + "\n\n" + task.Around)},
				Section(task),
			}}
		},
		Tick: func(ctx context.Context, task plan.Task) (engine.Documents, error) {
			p, err := f.ReadIn(ctx, r)
			if err != nil {
				return nil, err
			} else if !slices.ContainsFunc(p.Tasks, func(t plan.Task) bool { return t.ID == task.ID && t.Title == task.Title }) {
				return nil, errPlanEdited
			}
			ticked, err := p.Tick(task.ID)
			if err == nil && p.Native {
				ticked, err = withProgress(ctx, r, ticked, "Last done: "+task.Title)
			}
			return engine.Documents{f.Path: ticked}, err
		},
		MergeTicks: f.mergeTicks,
	}, nil
}

// mergeTicks ticks, in the committed version of a plan, the tasks that were ticked between two other versions.
func (f *PlanFile) mergeTicks(path string, from, to, committed []byte) (merged []byte) {
	before, unreadBefore := plan.Parse(path, from, f.Tag)
	after, unreadAfter := plan.Parse(path, to, f.Tag)
	if unreadBefore != nil || unreadAfter != nil {
		return nil
	}
	for _, task := range after.Tasks {
		if was, found := counterpart(before, task); !task.Done || found && was.Done {
			continue
		}
		p, err := plan.Parse(path, committed, f.Tag)
		if err != nil {
			return merged
		}
		if open, found := counterpart(p, task); found && !open.Done {
			if committed, err = p.Tick(open.ID); err != nil {
				return merged
			}
			merged = committed
		}
	}
	return merged
}

// counterpart finds a task in another version of its plan, where it may have another id.
func counterpart(p *plan.Plan, task plan.Task) (plan.Task, bool) {
	namesakes := slices.DeleteFunc(slices.Clone(p.Tasks), func(t plan.Task) bool { return t.Title != task.Title })
	if len(namesakes) > 1 {
		namesakes = slices.DeleteFunc(namesakes, func(t plan.Task) bool { return t.ID != task.ID })
	}
	if len(namesakes) == 0 {
		return plan.Task{}, false
	}
	return namesakes[0], true
}

// specificationName matches the files in which OpenSpec, Kiro and spec-kit say what a plan's tasks mean.
var specificationName = regexp.MustCompile(`(?i)^((proposal|design|requirements|bugfix|spec|plan|research|data-model|quickstart|prd)\.md|specs|contracts)$`)

// whereabouts names the plan and the specification beside it, as far as an agent's checkout has them.
func (f *PlanFile) whereabouts(r *engine.Run) string {
	rel, inside := r.Workspace.Rel(f.Path)
	if !inside {
		return ""
	}
	var beside []string
	entries, _ := os.ReadDir(filepath.Dir(f.Path)) // The person may be on a branch without it.
	for _, entry := range entries {
		if specificationName.MatchString(entry.Name()) && entry.Name() != filepath.Base(rel) {
			beside = append(beside, filepath.Join(filepath.Dir(rel), entry.Name()))
		}
	}
	if beside == nil {
		return rel
	}
	return rel + ". These lie beside it and may say what the task means, so read what bears on it:\n\n" + prompt.List(beside)
}

// Doubts says how the plan that was read last was understood, if that is in doubt.
func (f *PlanFile) Doubts() string {
	if f.parsed == nil || len(f.parsed.Doubts) == 0 {
		return ""
	}
	return fmt.Sprintf("%s was read as %s. %s", filepath.Base(f.Path), text.Count(len(f.parsed.Tasks), "task"), strings.Join(f.parsed.Doubts, " "))
}

// Section puts a task in words for a prompt.
func Section(task plan.Task) prompt.Section {
	body := requestOf(task).Body
	if !repeatsItsText(task) {
		body += "\n\nIts criteria:\n\n" + numbered(task.Demands())
	}
	return prompt.Section{Title: "The task", Body: body}
}

// requestOf is a task in its own words alone.
func requestOf(task plan.Task) prompt.Section {
	body := strings.TrimSpace(task.Text)
	if !strings.HasPrefix(strings.TrimLeft(body, "# "), strings.TrimSuffix(task.Title, "…")) {
		body = strings.TrimSpace(task.Title + "\n\n" + body)
	}
	return prompt.Section{Title: "The request", Body: body}
}

// repeatsItsText reports whether a task's criteria are the sentences of its text, which only the test author needs by number.
func repeatsItsText(task plan.Task) bool {
	return len(task.Criteria)+len(task.Steps) == 0 && len(task.Demands()) > 1
}

func numbered(criteria []plan.Criterion) string {
	mixed := slices.ContainsFunc(criteria, func(c plan.Criterion) bool { return !c.Firm })
	var lines []string
	for i, criterion := range criteria {
		line := fmt.Sprintf("%d. %s", i+1, criterion.Text)
		if criterion.Optional {
			line += " (optional, or done already)"
		} else if criterion.Firm && mixed {
			line += " (never background)"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// NoteProgress brings the progress section up to date, in a plan that Pear wrote.
func (f *PlanFile) NoteProgress(ctx context.Context, r *engine.Run, status string) error {
	if p, err := f.ReadIn(ctx, r); err != nil || !p.Native {
		return err
	}
	noted, err := withProgress(ctx, r, f.data, status)
	if err != nil {
		return err
	}
	return r.Work.Write(ctx, engine.Documents{f.Path: noted})
}

// recentSteps bounds the progress section, so that it does not grow with the plan.
const recentSteps = 20

func withProgress(ctx context.Context, r *engine.Run, data []byte, status string) ([]byte, error) {
	steps, err := r.Store.LastSteps(ctx, r.ID, recentSteps)
	if err != nil {
		return nil, err
	}
	return plan.WithProgress(data, fmt.Sprintf("## Progress\n\nRun `%s`. %s\n", r.ID, text.Inline(status))+report.History(steps)), nil
}
