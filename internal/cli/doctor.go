package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/agent"
	"pear/internal/agent/backend"
	"pear/internal/config"
	"pear/internal/engine"
	"pear/internal/environment/service"
	"pear/internal/experiment"
	"pear/internal/fault"
	"pear/internal/hook"
	"pear/internal/process"
	"pear/internal/prompt"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

// examination is what pear doctor has found.
type examination struct {
	Checks []diagnosis  `json:"checks"`
	Usage  *agent.Usage `json:"usage,omitempty"` // of --try

	fault    fault.Kind // of the first problem
	flags    engine.Options
	root     string
	settings config.Config
	loaded   bool // root and settings are set
}

type diagnosis struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Hint   string `json:"hint,omitempty"`
}

// note records a check, and reports whether it passed.
func (e *examination) note(name, detail string, err error) bool {
	if err != nil {
		detail, e.fault = err.Error(), cmp.Or(e.fault, fault.KindOf(err))
	}
	e.Checks = append(e.Checks, diagnosis{name, err == nil, detail, fault.HintOf(err)})
	return err == nil
}

// warn records a check that holds nothing up, but that a person should see to.
func (e *examination) warn(name, detail, hint string) {
	e.Checks = append(e.Checks, diagnosis{name, true, detail, hint})
}

func (e *examination) print(w io.Writer) {
	for _, check := range e.Checks {
		mark := "ok"
		if !check.OK {
			mark = "PROBLEM"
		} else if check.Hint != "" {
			mark = "warning"
		}
		lines := strings.TrimSpace(text.Clean(check.Detail + "\n" + check.Hint))
		head := fmt.Sprintf("%-8s %-14s ", mark, text.Line(check.Name, 40))
		fmt.Fprintln(w, head+strings.ReplaceAll(lines, "\n", "\n"+strings.Repeat(" ", len(head))))
	}
}

func (a *app) doctorCommand() *cobra.Command {
	var try bool
	e := &examination{}
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check your setup, and show which agent and test runner Pear will use",
		Long: "See whether Pear can work in this project. Pear checks git, the configuration,\n" +
			"the agent, the test runners, the databases and the sandbox. It calls no model\n" +
			"and runs no test, so the check costs nothing.\n\n" +
			"With --try, Pear also gives the agent one tiny task in a temporary project, and\n" +
			"shows the cost. That task has a budget of $1.",
		Example: "  pear doctor\n  pear doctor --try\n  pear doctor --try --agent codex",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if err := a.withProject(ctx, a.dir, func(p project) error { e.project(ctx, p); return nil }); err != nil {
				e.note("repository", "", err)
				e.tools(ctx, a.dir)
			}
			if try && e.loaded {
				a.try(ctx, e)
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			e.print(a.human())
			if a.json {
				if err := a.printJSON(e); err != nil {
					return err
				}
			}
			if e.fault != 0 {
				return fault.New(e.fault, "not ready").Hint("Mend the problems above.")
			}
			return nil
		},
	}
	command.Flags().BoolVar(&try, "try", false, "also test the agent with one tiny task, which may cost money")
	command.Flags().StringVar(&e.flags.Agent, "agent", "", "the agent's `NAME`: "+strings.Join(backend.Names(), ", "))
	command.Flags().StringVar(&e.flags.Model, "model", "", "the `NAME` of the model to try")
	return command
}

func (e *examination) project(ctx context.Context, p project) {
	version, err := p.ws.Git(ctx, "version")
	e.note("git", version, err)
	e.note("repository", p.ws.Root, p.ws.Ready(ctx))
	settings, ok := e.tools(ctx, p.ws.Root)
	if !ok {
		return
	}
	if settings.Git.Commit {
		name, err := p.ws.Identity(ctx)
		e.note("commits", "as "+name, err)
	}
	e.hooks(p.ws)
	e.tests(ctx, p.ws, settings)
}

func (e *examination) hooks(ws *workspace.Workspace) {
	for _, program := range hook.Agents() {
		for _, file := range []string{program.File, program.LocalFile} {
			if file != "" && program.IsIn(ws.Abs(file)) {
				e.note("hook", "for "+program.Title+", in "+file, nil)
			}
		}
	}
}

func (e *examination) tests(ctx context.Context, ws *workspace.Workspace, settings config.Config) {
	tree, err := ws.Snapshot(ctx)
	if err != nil {
		e.note("snapshots", "", err)
		return
	}
	defer e.ports(ctx, ws, tree, settings)
	r := experiment.New(ws, experiment.OptionsFor(settings))
	defer r.Close()
	suites, err := r.Suites(ctx, tree)
	var found []string
	for _, suite := range suites {
		line := suite.Runner + " in " + cmp.Or(suite.Dir, ".")
		if suite.Through != "" {
			line += ", through `" + suite.Through + "`"
		} else if suite.Command != "" {
			line += ", as `" + text.Line(suite.Command, 200) + "`"
		}
		found = append(found, line)
		if _, err := os.Stat(ws.Abs(suite.Dir)); err != nil {
			e.warn("suite", "there is no folder "+suite.Dir+", so no tests run there", "Check dir under [[tests.suite]]: it is a path from the repository's root.")
		}
	}
	if err != nil || len(found) > 0 {
		e.note("tests", strings.Join(found, "\n"), err)
	} else if stray, err := r.LikeliestTest(ctx, tree); stray != "" {
		e.warn("tests", stray+" "+referee.NoSuiteProblem, referee.NoSuiteFix)
	} else {
		e.note("tests", "none yet", err)
	}
	e.packages(ctx, r, tree)
	checks, err := r.Checks(ctx, tree)
	var commands []string
	for _, check := range checks {
		commands = append(commands, "`"+text.Line(check.String(), 200)+"`")
	}
	if err != nil || len(commands) > 0 {
		e.note("checks", strings.Join(commands, "\n"), err)
	}
	e.services(ctx, ws, settings.Environment, suites)
}

func (e *examination) services(ctx context.Context, ws *workspace.Workspace, settings config.Environment, suites []config.Suite) {
	plans, err := service.Survey(ctx, ws, settings, suites)
	if err != nil {
		e.note("services", "", err)
	}
	for _, plan := range plans {
		e.warn(plan.Name, plan.Detail, plan.Hint) // Without a hint, that is no warning.
	}
}

func (e *examination) packages(ctx context.Context, lab *experiment.Lab, tree workspace.Tree) {
	statuses, err := lab.Packages(ctx, tree)
	if err != nil {
		e.note("packages", "", err)
	}
	for _, status := range statuses {
		e.warn("packages", status.Detail, status.Hint)
	}
}

// tools checks what needs no repository.
func (e *examination) tools(ctx context.Context, root string) (config.Config, bool) {
	settings, err := config.Load(root)
	if err == nil {
		_, err = prompt.Load(root)
	}
	if !e.note("configuration", "valid", err) {
		return settings, false
	}
	settings = e.flags.Over(settings)
	e.root, e.settings, e.loaded = root, settings, true
	e.agents(settings, root)
	e.sandbox(ctx, settings.Agent.Sandbox)
	return settings, true
}

// roleNames are the roles of all workflows. A setting for any other does nothing.
const roleNames = "default, planner, architect, test-author, implementer, debugger, reviewer, scoper, refiner, domain-tester, executor, validator, fallback"

func (e *examination) agents(settings config.Config, root string) {
	roles := slices.Sorted(maps.Keys(settings.Roles))
	for _, role := range slices.Concat(roles, slices.Sorted(maps.Keys(settings.Models))) {
		if !slices.Contains(strings.Split(roleNames, ", "), role) {
			e.warn("roles", fmt.Sprintf("%q is not a role, so its settings do nothing", role), "The roles are: "+roleNames+".")
		}
	}
	for _, role := range append([]string{""}, roles...) {
		if chosen := settings.AgentFor(role); role == "" || role != config.FallbackRole && chosen != settings.AgentFor("") {
			if found, err := backend.New(chosen, root); err != nil && chosen.Name == "" {
				e.warn(cmp.Or(role, "agent"), err.Error()+"; only `pear check` and the hook work without one", fault.HintOf(err))
			} else if err != nil {
				e.note(cmp.Or(role, "agent"), "", err)
			} else {
				e.note(cmp.Or(role, "agent"), found.Describe(), nil)
			}
		}
	}
	if fallback, _, ok := settings.Fallback(); ok {
		if found, err := backend.New(fallback, root); err != nil {
			e.note(config.FallbackRole, "", err)
		} else {
			e.note(config.FallbackRole, found.Describe(), nil)
		}
	}
}

func (e *examination) sandbox(ctx context.Context, setting string) {
	switch sandboxed, missing := process.Sandboxed(ctx, setting); {
	case setting == "off":
		e.note("sandbox", "off, as configured", nil)
	case sandboxed:
		e.note("sandbox", "on ("+process.SandboxName()+")", nil)
	case missing != nil:
		e.note("sandbox", "", missing)
	default:
		e.warn("sandbox", "off, since "+process.WhyUnsandboxed(), "The referee's checks still work, but agents and tests can read your logins and held-out tests, and write to your files by their absolute paths.")
	}
}
