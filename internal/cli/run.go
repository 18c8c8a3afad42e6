package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pear/internal/agent"
	"pear/internal/agent/backend"
	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/event"
	"pear/internal/fault"
	"pear/internal/store"
	"pear/internal/term"
	"pear/internal/text"
	"pear/internal/workflow/build"
	"pear/internal/workflow/pair"
	"pear/internal/workflow/spiral"
	"pear/internal/workflow/sprint"
	"pear/internal/workspace"
)

// blankWorkflow returns the workflow of a name, for a checkpoint to be loaded into.
func blankWorkflow(name string) (engine.Workflow, error) {
	for _, wf := range []engine.Workflow{
		&pair.Pair{},
		&build.Planning{},
		&build.Build{},
		&sprint.Workflow{},
		&spiral.Spiral{},
	} {
		if wf.Name() == name {
			return wf, nil
		}
	}
	return nil, fault.New(fault.Environment, "this version of Pear has no workflow %q", name).Hint("Upgrade Pear.")
}

// runFlags are the flags of every command that runs an agent.
type runFlags struct {
	set          *pflag.FlagSet
	agent, model string
	yes, noTUI   bool
	iterations   int
	budget       float64
	time         time.Duration
}

func addRunFlags(command *cobra.Command) *runFlags {
	f := &runFlags{set: command.Flags()}
	f.set.StringVar(&f.agent, "agent", "", "the agent's `NAME`: "+strings.Join(backend.Names(), ", "))
	f.set.StringVar(&f.model, "model", "", "the model's `NAME` for every role, or several with commas, cheapest first")
	f.set.BoolVarP(&f.yes, "yes", "y", false, "approve what the referee accepts, and skip questions")
	f.set.BoolVar(&f.noTUI, "no-tui", false, "print plain lines, without the live view")
	f.set.IntVar(&f.iterations, "max-iterations", 0, "stop after `N` agent steps; 0 is no limit (default from the configuration)")
	f.set.Float64Var(&f.budget, "budget", 0, "stop once this many `USD` are spent")
	f.set.DurationVar(&f.time, "max-time", 0, "start no step after this `DURATION`, such as 8h")
	return f
}

func (f *runFlags) check() error {
	if f.iterations < 0 || !(f.budget >= 0) || f.time < 0 {
		return fault.New(fault.Input, "--max-iterations, --budget and --max-time cannot be negative").Hint("0 is no limit.")
	}
	if f.agent != "" && !slices.Contains(backend.Names(), f.agent) {
		return fault.New(fault.Input, "there is no agent %q", f.agent).Hint("Choose one of: %s.", strings.Join(backend.Names(), ", "))
	}
	return nil
}

// apply lays the flags that were given over a run's options.
func (f *runFlags) apply(o *engine.Options) {
	f.set.Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "agent":
			o.Agent = f.agent
		case "model":
			o.Model = f.model
		case "yes":
			o.Yes = f.yes
		case "max-iterations":
			o.MaxIterations = &f.iterations
		case "budget":
			o.BudgetUSD = &f.budget
		case "max-time":
			o.MaxTime = &f.time
		}
	})
}

func (f *runFlags) options() (o engine.Options) {
	f.apply(&o)
	return o
}

// project is a repository with its store open.
type project struct {
	ws    *workspace.Workspace
	store *store.Store
}

// withProject runs a command on the repository that holds dir.
func (a *app) withProject(ctx context.Context, dir string, command func(project) error) error {
	ws, err := workspace.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer ws.Close()
	s, err := store.Open(ctx, ws.StateDir())
	if err != nil {
		return err
	}
	if s.Recovered != "" {
		fmt.Fprintln(a.stderr, text.Clean(s.Recovered))
	}
	err = command(project{ws, s})
	if closing := s.Close(); closing != nil {
		fmt.Fprintln(a.stderr, "pear: the store's backup was not renewed:", text.Clean(closing.Error()))
	}
	return err
}

// offerGit offers to make the current folder a repository, if it is in none and a person can be asked.
func (a *app) offerGit(ctx context.Context) error {
	_, err := workspace.Open(ctx, a.dir)
	if !errors.Is(err, workspace.ErrNoRepository) {
		return err
	}
	terminal := term.Open(term.Options{In: a.stdin, Out: a.human(), Plain: true})
	defer terminal.Close()
	if !terminal.CanAsk() {
		return err
	}
	answer, asking := terminal.Ask(ctx, event.Gate{
		Question: a.dir + " is not a git repository, and Pear keeps your work safe in git. Run `git init` there?",
		Choices:  []event.Choice{{Name: "approve", Help: "run git init"}, {Name: "quit"}},
	})
	if asking != nil || answer.Choice == "quit" {
		return cmp.Or(asking, err)
	}
	_, err = workspace.Init(ctx, a.dir)
	return err
}

// driver starts or resumes a run on an engine.
type driver func(context.Context, *engine.Engine) (engine.Summary, error)

// drive runs a workflow with the terminal as its view, and reports how it ended.
func (a *app) drive(ctx context.Context, p project, flags *runFlags, wf engine.Workflow, run driver) error {
	if err := flags.check(); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	e := &engine.Engine{
		Workspace: p.ws, Store: p.store, Controls: &event.Controls{},
		Agents: func(c config.Agent) (agent.Agent, error) { return backend.New(c, p.ws.Root) },
	}
	terminal := term.Open(term.Options{In: a.stdin, Out: a.human(), Plain: flags.noTUI, Controls: e.Controls, Stop: stop})
	if e.View = terminal; terminal.CanAsk() {
		e.Asker = terminal
	}
	summary, err := run(ctx, e)
	terminal.Close()
	if summary.ID == "" {
		return err
	}
	fmt.Fprintf(a.human(), "Run %s: %s. %s.\n", summary.ID, summary.Status, engine.Spending(summary.Totals))
	if a.json {
		return cmp.Or(err, a.printJSON(runDocument(summary, wf)))
	}
	return err
}

// start runs a new workflow in the current folder's repository.
func (a *app) start(ctx context.Context, p project, flags *runFlags, wf engine.Workflow, title, subject string) error {
	return a.drive(ctx, p, flags, wf, func(ctx context.Context, e *engine.Engine) (engine.Summary, error) {
		return e.Start(ctx, wf, title, subject, flags.options())
	})
}

// runReport is a run as --json prints it.
type runReport struct {
	engine.Summary
	Tasks []build.TaskReport `json:"tasks,omitempty"`
}

func runDocument(summary engine.Summary, wf engine.Workflow) runReport {
	report := runReport{Summary: summary}
	if lister, ok := wf.(interface {
		Tasks() ([]build.TaskReport, error)
	}); ok {
		report.Tasks, _ = lister.Tasks() // A plan that is gone has none to list.
	}
	return report
}
