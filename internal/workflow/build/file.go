package build

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"pear/internal/engine"
	"pear/internal/plan"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/store"
	"pear/internal/text"
)

// File is a plan on disk. A person may edit it between steps; an agent may not.
type File struct {
	Path string `json:"path"` // absolute
	Tag  string `json:"tag,omitempty"`

	data   []byte
	parsed *plan.Plan
}

// Read returns the plan as it is now.
func (f *File) Read() (*plan.Plan, error) {
	data, err := text.ReadFile(f.Path)
	if err != nil || f.parsed != nil && bytes.Equal(data, f.data) {
		return f.parsed, err
	}
	f.data = data
	f.parsed, err = plan.Parse(f.Path, data, f.Tag)
	return f.parsed, err
}

// Title names the plan that was read last.
func (f *File) Title() string { return text.Line(cmp.Or(f.parsed.Title, filepath.Base(f.Path)), 80) }

// Work reads the plan, puts it out of agents' reach, and holds every change to its validation commands.
func (f *File) Work(r *engine.Run) (Work, error) {
	p, err := f.Read()
	if err != nil {
		return Work{}, err
	}
	r.Protect(f.Path)
	r.Require(p.Commands...)
	return Work{
		Tasks: p.Tasks,
		Brief: func(task plan.Task) engine.Brief {
			return engine.Brief{Sections: []prompt.Section{
				{Title: "The plan that the task belongs to", Body: p.Context, Rank: prompt.Background},
				{Title: "Commands that must succeed", Body: prompt.List(r.Commands()), Rank: prompt.Important},
				TaskSection(task),
			}}
		},
		Tick: func(ctx context.Context, task plan.Task) (map[string][]byte, error) {
			p, err := f.Read() // It may have been edited at a gate.
			if err != nil {
				return nil, err
			}
			ticked, err := p.Tick(task.ID)
			if err == nil && p.Native {
				ticked, err = withProgress(ctx, r, ticked, "Last done: "+task.Title)
			}
			return map[string][]byte{f.Path: ticked}, err
		},
	}, nil
}

// TaskSection puts a task in words for a prompt.
func TaskSection(task plan.Task) prompt.Section {
	body := task.Title + "\n\n" + strings.TrimSpace(task.Text)
	if len(task.Criteria) > 0 {
		body += "\n\nAcceptance criteria:\n" + prompt.List(task.Criteria)
	}
	return prompt.Section{Title: "The task", Body: body}
}

// noteProgress brings the progress section up to date, in a plan that Pear wrote.
func (f *File) noteProgress(ctx context.Context, r *engine.Run, status string) error {
	if p, err := f.Read(); err != nil || !p.Native {
		return err
	}
	noted, err := withProgress(ctx, r, f.data, status)
	if err != nil {
		return err
	}
	return r.Write(ctx, f.Path, noted)
}

// recentSteps bounds the progress section, so that it does not grow with the plan.
const recentSteps = 20

func withProgress(ctx context.Context, r *engine.Run, data []byte, status string) ([]byte, error) {
	steps, err := r.Store().LastSteps(ctx, r.ID, recentSteps)
	if err != nil {
		return nil, err
	}
	return plan.WithProgress(data, fmt.Sprintf("## Progress\n\nRun `%s`. %s\n", r.ID, text.Inline(status))+history(steps)), nil
}

// history writes steps up in Markdown: the latest test results, the recent
// rejections with what was learnt, and a table of time and tokens.
func history(steps []store.Step) string {
	var results string
	var attempts, iterations [][]string
	for _, step := range steps {
		verdict, task := "", text.Line(step.Task, 60)
		if ruling := step.Ruling; ruling != nil {
			if verdict = ruling.Verdict; ruling.Passed+ruling.Failed > 0 {
				results = fmt.Sprintf("\nLatest test results: %d passed, %d failed, %d skipped.\n", ruling.Passed, ruling.Failed, ruling.Skipped)
			}
			if verdict == string(referee.Rejected) {
				attempts = append(attempts, []string{fmt.Sprint(step.N), task, engine.Gist(ruling.Findings), text.Line(step.Notes, 200)})
			}
		}
		iterations = append(iterations, []string{fmt.Sprint(step.N), step.Role, task, verdict, step.Elapsed.Round(100 * time.Millisecond).String(), fmt.Sprint(step.Usage.Tokens())})
	}
	return results +
		text.TableSection("Recent attempts", []string{"Step", "Task", "Why it was rejected", "What the agent said"}, attempts[max(len(attempts)-5, 0):]) +
		text.TableSection("Iterations", []string{"Step", "Role", "Task", "Verdict", "Time", "Tokens"}, iterations)
}
