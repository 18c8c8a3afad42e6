// Package cli reads the command line, wires the parts together and turns the
// outcome into an exit code.
package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"pear/internal/fault"
	"pear/internal/text"
	"pear/internal/workspace"
)

// app holds what every command shares.
type app struct {
	stdin, stdout, stderr *os.File

	dir     string // -C; absolute once a command runs
	json    bool
	started bool // the command line was understood
	printed bool // the JSON document has been written

	opened atomic.Pointer[workspace.Workspace] // the latest
}

// open opens the repository that holds dir, whose secrets are then kept out of all that the command prints.
func (a *app) open(ctx context.Context, dir string) (*workspace.Workspace, error) {
	ws, err := workspace.Open(ctx, dir)
	if err == nil {
		a.opened.Store(ws)
	}
	return ws, err
}

// secrets returns the repository's redactor, or outside one, that of the environment.
func (a *app) secrets() text.Redactor {
	if ws := a.opened.Load(); ws != nil {
		return ws.Secrets()
	}
	return text.NewRedactor(os.Environ())
}

// addCommands lists every command, as the help text does.
func (a *app) addCommands(root *cobra.Command) {
	under := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	under("Work with an agent", a.demoCommand(), a.reviewCommand(), a.doCommand(), a.newCommand(), a.planCommand(), a.buildCommand(), a.spiralCommand(), a.storyCommand(), a.sprintCommand(), a.serveCommand(), a.evalCommand())
	under("Check work, without starting an agent", a.checkCommand(), a.inspectCommand(), a.hookCommand(), a.mcpCommand())
	under("Manage runs", a.statusCommand(), a.reportCommand(), a.prCommand(), a.logCommand(), a.resumeCommand(), a.answerCommand(), a.undoCommand(), a.gcCommand())
	under("Set up", a.initCommand(), a.doctorCommand(), a.ejectCommand())
	root.AddCommand(a.scriptedAgentCommand())
}

// Main runs the command that os.Args names, and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	command, err := a.root().ExecuteContextC(ctx)
	if err != nil && !a.started && fault.HintOf(err) == "" {
		err = fault.New(fault.Input, "%w", err).Hint("See `%s --help`.", command.CommandPath())
	}
	return a.exit(err)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "pear",
		Short: "Check code with tests, and have coding agents write it test-first",
		Long: "Pear has a coding agent write or review code, and checks the work by running\n" +
			"your tests. Pear, never the agent, decides what is done.\n\n" +
			"Start here:\n\n" +
			"  pear demo                 watch Pear work on a sample project; needs no agent\n\n" +
			"Then, in your git repository:\n\n" +
			"  pear doctor               see which agent and test runner Pear finds\n" +
			"  pear check --base main    run the tests on your branch; needs no agent\n" +
			"  pear review               have an agent look for bugs in your branch\n" +
			"  pear do \"TEXT\"            have an agent make a change, with tests\n\n" +
			"An agent is a program such as Claude Code, Codex, Gemini CLI or OpenCode, or a\n" +
			"model that Pear calls with your API key. Pear needs no configuration to start.",
		Example:       "  pear do \"Round totals half up\"\n  pear do 142 --pr\n  pear review --fix\n  pear build PLAN.md\n  pear hook install",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) (err error) {
			if err := command.ValidateFlagGroups(); err != nil { // Cobra would only once the command counts as started.
				return err
			}
			if info, missing := os.Stat(a.dir); a.dir != "" && (missing != nil || !info.IsDir()) {
				return fault.New(fault.Input, "there is no folder %s", a.dir).Hint("Correct the path after -C.")
			}
			if a.dir, err = filepath.Abs(a.dir); err == nil {
				a.dir, err = filepath.EvalSymlinks(a.dir)
			}
			a.dir = workspace.Spelled(a.dir)
			a.started = err == nil
			return err
		},
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON document on standard output")
	a.addCommands(root)
	explainArguments(root)
	completeFlags(root)
	return root
}

// path resolves a path from the command line against -C.
func (a *app) path(name string) string {
	if filepath.IsAbs(name) {
		return workspace.Spelled(filepath.Clean(name))
	}
	return workspace.Spelled(filepath.Join(a.dir, name))
}
