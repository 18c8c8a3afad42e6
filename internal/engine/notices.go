package engine

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"pear/internal/event"
	"pear/internal/referee"
	"pear/internal/report"
	"pear/internal/report/notice"
	"pear/internal/store"
	"pear/internal/workspace"
)

// This file keeps what a run warns of and what its diff shows, for the report.

// Scoped is a workflow whose change began before its run did.
type Scoped interface{ Since() workspace.Tree }

// warnings are all that a run has warned of.
type warnings struct {
	report.Notices               // those that still hold when the run ends
	Passing        []report.Item `json:"passing,omitempty"`
}

// warningLog gathers the warnings of a run and its jobs.
type warningLog struct {
	mu sync.Mutex
	warnings
}

// mostWarnings bounds each list, as every checkpoint holds it. The run's log has the rest.
const mostWarnings = 200

func (l *warningLog) add(list *[]report.Item, item report.Item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(*list) < mostWarnings && !slices.ContainsFunc(*list, item.Same) {
		*list = append(slices.Clip(*list), item)
	}
}

// forgetDo drops what an earlier stop told the person to do, which they may have done since.
func (l *warningLog) forgetDo() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Do = nil
}

func (l *warningLog) all() warnings {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.warnings
}

// Warn tells the person something that they should not miss. The report has it under Look at.
func (r *Run) Warn(format string, args ...any) {
	words := fmt.Sprintf(format, args...)
	r.warn(words, &r.warnings.LookAt, report.Item{Kind: report.Warning, Text: words})
}

// WarnInPassing is Warn for what the run or the person deals with before it ends, or that the report
// says in its own way. The report has it among the warnings on the way.
func (r *Run) WarnInPassing(format string, args ...any) {
	words := fmt.Sprintf(format, args...)
	r.warn(words, &r.warnings.Passing, report.Item{Kind: report.Warning, Text: words})
}

// WarnOnce is Warn, unless the run has said the same since it was last started.
func (r *Run) WarnOnce(format string, args ...any) {
	if r.isNews(fmt.Sprintf(format, args...)) {
		r.Warn(format, args...)
	}
}

// WarnOnceInPassing is the same for WarnInPassing.
func (r *Run) WarnOnceInPassing(format string, args ...any) {
	if r.isNews(fmt.Sprintf(format, args...)) {
		r.WarnInPassing(format, args...)
	}
}

func (r *Run) isNews(words string) bool {
	_, said := r.warned.LoadOrStore(words, true)
	return !said
}

// warn is the one way to show a warning, so that the report has each.
func (r *Run) warn(words string, list *[]report.Item, item report.Item) {
	r.Show(event.Event{Kind: event.Warning, Text: words})
	item.Text = r.keys.Safe(item.Text)
	r.warnings.add(list, item)
}

// restated are the checks whose warnings the judgement of the whole run gives again, if they still hold.
var restated = []string{"reach", "commands", "removed", "generated", referee.NotRunCheck}

// warnOf shows a warning of the referee's. One about rejected work goes with that work.
func (r *Run) warnOf(f referee.Finding, verdict referee.Verdict) {
	words := f.String()
	if slices.Contains(referee.LastingChecks, f.Check) {
		words = f.Message
		if !r.isNews(words) {
			return
		}
	}
	list := &r.warnings.LookAt
	if verdict == referee.Rejected || slices.Contains(restated, f.Check) {
		list = &r.warnings.Passing
	}
	r.warn(words, list, notice.OfWarning(f))
}

// readDiff applies the rules to the run's whole change. Of a run that stopped short, that is what has landed.
func (r *Run) readDiff(ctx context.Context, wf Workflow) {
	change := notice.Change{Base: r.Work.Pinned(Origin), Head: r.state.Base, Documents: r.state.Written}
	if scoped, is := wf.(Scoped); is {
		change.Base = scoped.Since()
	}
	if r.record.Status == store.Done || r.record.Status == store.Waiting {
		change.Head = r.state.Tree
	}
	notices, err := notice.Read(ctx, r.Workspace, change)
	if err != nil {
		r.Warn("Pear could not read the run's diff, so the report's sections Do and Look at may be incomplete: %v", err)
		return
	}
	r.state.Outcome.Notices = notices
	r.state.Outcome.ToMerge = strings.HasPrefix(r.state.Branch, "refs/heads/pear/") && len(r.Workspace.Remotes(ctx)) == 0
}

// describeCommit returns the parts of the report that are about one commit, and keeps its notices in case the run is killed.
func (r *Run) describeCommit(ctx context.Context, task string, parent, tree workspace.Tree) (string, error) {
	changes, err := r.Workspace.Changes(ctx, parent, tree)
	if err != nil || len(r.Work.withoutDocuments(changes)) == 0 {
		return "", err
	}
	notices, err := notice.Read(ctx, r.Workspace, notice.Change{Base: parent, Head: tree, Documents: r.state.Written})
	if err != nil {
		return "", err
	}
	r.state.Outcome.Add(notices)
	steps, err := r.Store.StandingSteps(ctx, r.ID)
	steps = slices.DeleteFunc(steps, func(step store.Step) bool {
		if step.Role == store.Reviewer {
			return true
		}
		if task == "" {
			return step.Head != r.state.Head
		}
		return step.Task != task
	})
	var decide []report.Item
	for _, c := range changedTests(steps) {
		decide = append(decide, report.Item{Kind: c.Kind, Text: c.Text})
	}
	return report.ForCommit(
		report.Part{Title: report.Decide, Items: decide},
		report.Part{Title: report.Do, Items: notices.Do},
		report.Part{Title: report.LookAt, Items: notices.LookAt},
		report.Part{Title: report.Assumed, Items: report.Distinct(remarksOf(steps))},
	), err
}

// addTo puts warnings in a report that has the notices of its diff.
func (w warnings) addTo(r *report.Report) {
	r.Add(w.Notices)
	notice.Sort(r.LookAt)
	for _, item := range w.Passing {
		if !slices.ContainsFunc(r.LookAt, item.Same) && !slices.ContainsFunc(r.Passing, item.Same) {
			r.Passing = append(r.Passing, item)
		}
	}
}

// publicReport writes the report for a pull request, with the warnings of the push, and without this machine's folders.
func (p *proposal) publicReport() string {
	r := p.report
	p.run.warnings.all().addTo(&r)
	body := strings.ReplaceAll(r.Body(report.Pull), p.ws.Root+"/", "")
	if home, _ := os.UserHomeDir(); len(home) > 1 { // Without one, there is nothing to hide.
		body = strings.ReplaceAll(body, home+"/", "~/")
	}
	return body
}
