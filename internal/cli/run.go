package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"pear/internal/agent"
	"pear/internal/agent/backend"
	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/forge"
	"pear/internal/plan"
	"pear/internal/report"
	"pear/internal/store"
	"pear/internal/task"
	"pear/internal/term"
	"pear/internal/workflow/build"
	"pear/internal/workflow/follow"
	"pear/internal/workflow/pair"
	"pear/internal/workflow/review"
	"pear/internal/workflow/spiral"
	"pear/internal/workflow/sprint"
)

// blankWorkflow returns the workflow of a name, for a checkpoint to be loaded into.
func blankWorkflow(name string) (engine.Workflow, error) {
	for _, wf := range []engine.Workflow{
		&pair.Pair{},
		&build.Planning{},
		&build.Build{},
		&build.Build{Job: &plan.Task{}},
		&sprint.Workflow{},
		&spiral.Spiral{},
		&review.Workflow{},
		&follow.Follow{},
	} {
		if wf.Name() == name {
			return wf, nil
		}
	}
	return nil, fault.New(fault.Environment, "this version of Pear has no workflow %q", name).Hint("Upgrade Pear.")
}

// driver starts or resumes a run on an engine.
type driver func(context.Context, *engine.Engine) (report.Summary, error)

// runInTerminal runs a workflow with the terminal as its view.
func (a *app) runInTerminal(ctx context.Context, p project, flags *runFlags, run driver) (report.Summary, error) {
	if err := flags.check(); err != nil {
		return report.Summary{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	e := &engine.Engine{
		Workspace: p.ws, Store: p.store, Controls: &event.Controls{},
		Agents: func(c config.Agent) (agent.Agent, error) { return backend.New(c, p.ws.Root) },
	}
	terminal := term.Open(term.Options{In: a.stdin, Out: a.human(), Plain: flags.noTUI, Controls: e.Controls, Stop: stop})
	defer terminal.Close()
	if e.View = terminal; terminal.CanAsk() {
		e.Asker = terminal
	}
	return run(ctx, e)
}

// drive is run, then follows the run's pull request if it was asked to, and prints what --json asks for.
func (a *app) drive(ctx context.Context, p project, flags *runFlags, wf engine.Workflow, run driver) error {
	began := time.Now()
	document, err := a.run(ctx, p, flags, wf, run)
	if document.ID == "" {
		return err
	}
	if err == nil && document.Pull != nil {
		document.Follow, err = a.followIfAsked(ctx, p, flags, following{origin: document.Run, opened: *document.Pull, spent: document.Totals, since: began})
	}
	if a.json {
		return cmp.Or(err, a.printJSON(document))
	}
	return err
}

// run is runInTerminal, and then reports how the run ended.
func (a *app) run(ctx context.Context, p project, flags *runFlags, wf engine.Workflow, run driver) (runReport, error) {
	summary, err := a.runInTerminal(ctx, p, flags, run)
	if summary.ID == "" {
		return runReport{}, err
	}
	document := runDocument(summary, wf)
	if summary.Status == store.Done || fault.KindOf(err) == fault.NotDone && summary.Status == store.Failed {
		var undelivered error
		document.Pull, undelivered = a.deliver(ctx, p, summary.Run)
		err = cmp.Or(undelivered, err)
	}
	warnOfFailedReview(a.human(), document.Review)
	fmt.Fprintf(a.human(), "Run %s: %s. %s.\n", summary.ID, summary.Status, report.Spending(summary.Totals))
	unread := document.addParts(context.WithoutCancel(ctx), p.store)
	return document, cmp.Or(err, unread)
}

// start runs a new workflow in the current folder's repository.
func (a *app) start(ctx context.Context, p project, flags *runFlags, wf engine.Workflow, title, subject string) error {
	return a.drive(ctx, p, flags, wf, func(ctx context.Context, e *engine.Engine) (report.Summary, error) {
		return e.Start(ctx, wf, title, subject, flags.options())
	})
}

// goOn resumes a run in its own work tree. Once wf is loaded, adjust may change it and the options.
func (a *app) goOn(ctx context.Context, p project, flags *runFlags, wf engine.Workflow, run store.Run, adjust func(*engine.Options)) error {
	return a.inTreeOf(ctx, p, run, func(p project) error {
		return a.drive(ctx, p, flags, wf, func(ctx context.Context, e *engine.Engine) (report.Summary, error) {
			return e.Resume(ctx, run, wf, adjust)
		})
	})
}

// repeat is goOn for the run's own command given again, whose flags replace the earlier ones.
func (a *app) repeat(ctx context.Context, p project, flags *runFlags, wf engine.Workflow, run store.Run, adjust func()) error {
	return a.goOn(ctx, p, flags, wf, run, func(o *engine.Options) {
		*o = engine.Options{Holdout: o.Holdout, Issue: o.Issue, Continues: o.Continues} // Forgetting that flag must not drop the check.
		flags.apply(o)
		adjust()
	})
}

// runReport is a run as --json prints it.
type runReport struct {
	report.Summary
	Tasks  []task.Report  `json:"tasks,omitempty"`
	Answer *spiral.Answer `json:"answer,omitempty"`
	Pull   *forge.Opened  `json:"pull_request,omitempty"`
	Follow *runReport     `json:"follow,omitempty"` // the run that followed that request
	report.Review

	Concerns []report.Concern `json:"needs_person"`
	report.Notices
	Assumed []report.Item `json:"assumed,omitempty"`
	Passing []report.Item `json:"earlier_warnings,omitempty"`
}

// addParts adds what pear report says of the run.
func (d *runReport) addParts(ctx context.Context, s *store.Store) error {
	r, err := engine.Report(ctx, s, d.Run)
	d.Concerns, d.Notices, d.Assumed, d.Passing = r.Concerns, r.Notices, r.Assumed, r.Passing
	return err
}

func runDocument(summary report.Summary, wf engine.Workflow) runReport {
	report := runReport{Summary: summary, Concerns: []report.Concern{}}
	if reviewed, is := wf.(engine.Reviewed); is {
		report.Review = reviewed.Review()
	}
	switch wf := wf.(type) {
	case engine.Lister:
		report.Tasks = wf.Tasks()
	case *spiral.Spiral:
		report.Answer = wf.Answer
	}
	return report
}

// printRun prints a stored run's document, if --json asks for one.
func (a *app) printRun(ctx context.Context, p project, run store.Run) error {
	if !a.json {
		return nil
	}
	report, err := p.report(ctx, run)
	if err != nil {
		return err
	}
	return a.printJSON(report)
}

func (p project) report(ctx context.Context, run store.Run) (runReport, error) {
	summary, err := report.Summarize(ctx, p.store, run)
	if err != nil {
		return runReport{}, err
	}
	wf, err := blankWorkflow(run.Workflow)
	if err != nil {
		return runReport{}, err
	}
	if err := engine.Load(ctx, p.store, run.ID, wf); err != nil {
		return runReport{}, err
	}
	document := runDocument(summary, wf)
	err = document.addParts(ctx, p.store)
	return document, err
}
