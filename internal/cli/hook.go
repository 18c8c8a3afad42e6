package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/approval"
	"pear/internal/fault"
	"pear/internal/hook"
	"pear/internal/referee"
	"pear/internal/workspace"
)

func (a *app) hookCommand() *cobra.Command {
	var local bool
	var name, only string
	install := &cobra.Command{
		Use: "install", Short: "Add the hook to an agent's settings in this project", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.installHook(command.Context(), name, local) },
	}
	uninstall := &cobra.Command{
		Use: "uninstall", Short: "Remove the hook from the agents' settings in this project", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.uninstallHook(command.Context(), only) },
	}
	run := &cobra.Command{
		Use: "run", Short: "Answer the event that an agent writes to standard input", Args: cobra.NoArgs, Hidden: true,
		RunE: func(command *cobra.Command, _ []string) error { return a.runHook(command.Context(), name) },
	}
	usual := hook.Agents()[0]
	install.Flags().StringVar(&name, "agent", usual.Name, "the agent's `NAME`: "+strings.Join(hook.Names(), ", "))
	install.Flags().BoolVar(&local, "local", false, "install only for you, not for your team, in "+usual.LocalFile)
	uninstall.Flags().StringVar(&only, "agent", "", "remove the hook only for the agent with this `NAME`")
	run.Flags().StringVar(&name, "agent", usual.Name, "the `NAME` of the agent that calls")
	command := &cobra.Command{
		Use:   "hook",
		Short: "Check your own agent's work each time it says that it is done",
		Long: "Keep using your own agent, and have Pear check its work. When the agent ends a\n" +
			"turn in which it changed files, the hook runs the checks of `pear check`. If\n" +
			"Pear rejects the change, the agent is told why, and continues working.\n\n" +
			"You need Claude Code, Codex, Gemini CLI, Cursor or OpenCode. Start with\n" +
			"`pear hook install`.",
		Example: "  pear hook install\n  pear hook install --local\n  pear hook install --agent codex\n  pear hook uninstall",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(install, uninstall, run)
	return command
}

func (a *app) installHook(ctx context.Context, name string, local bool) error {
	agent, err := hook.Find(name)
	if err != nil {
		return err
	}
	file := agent.File
	if local {
		if file = agent.LocalFile; file == "" {
			return fault.New(fault.Input, "%s has no settings for one person in one project", agent.Title).Hint("Leave out --local, and list %s in .git/info/exclude.", agent.File)
		}
	}
	ws, err := a.open(ctx, a.dir)
	if err != nil {
		return err
	}
	defer ws.Close()
	program, err := agent.Program(ws.Root)
	if err != nil {
		return err
	}
	if err := agent.Install(ws.Abs(file), program.Word); err != nil {
		return err
	}
	fmt.Fprintf(a.human(), "Installed the hook in %s. %s\n", file, agent.Next)
	if !program.Portable && !local {
		fmt.Fprintln(a.human(), "It names this pear by its path, since PATH does not lead to it, so the hook may not work on other machines. Before you commit the file, put pear on PATH and install again.")
	}
	return a.printSettings([]string{file})
}

func (a *app) uninstallHook(ctx context.Context, only string) error {
	agents := hook.Agents()
	if only != "" {
		agent, err := hook.Find(only)
		if err != nil {
			return err
		}
		agents = []hook.Agent{agent}
	}
	ws, err := a.open(ctx, a.dir)
	if err != nil {
		return err
	}
	defer ws.Close()
	changed := []string{}
	for _, agent := range agents {
		for _, file := range strings.Fields(agent.File + " " + agent.LocalFile) {
			if removed, err := agent.Uninstall(ws.Abs(file)); err != nil {
				return err
			} else if removed {
				changed = append(changed, file)
				fmt.Fprintf(a.human(), "Removed the hook from %s.\n", file)
			}
		}
	}
	if len(changed) == 0 {
		fmt.Fprintln(a.human(), "The hook is not installed here.")
	}
	return a.printSettings(changed)
}

func (a *app) printSettings(files []string) error {
	if !a.json {
		return nil
	}
	return a.printJSON(map[string]any{"settings": files})
}

// runHook tells the person of any trouble and still exits 0, because agents
// take exit code 2 for an order to go on, and cannot mend what is wrong.
func (a *app) runHook(ctx context.Context, name string) error {
	if os.Getenv("PEAR_ROLE") != "" { // Pear runs this agent, and judges the step itself.
		return nil
	}
	agent, unknown := hook.Find(name)
	data, unread := io.ReadAll(a.stdin)
	event, err := agent.Read(data)
	var answer hook.Answer
	if err = cmp.Or(unknown, unread, err); err == nil && !event.Ignored() {
		answer, err = a.answerHook(ctx, event)
	}
	if err != nil {
		answer = hook.Unchecked(err)
	}
	if reply := agent.Reply(event, answer); reply != nil {
		return a.printJSON(reply)
	}
	return nil
}

func (a *app) answerHook(ctx context.Context, event hook.Event) (hook.Answer, error) {
	ws, err := a.open(ctx, a.dir)
	if err != nil {
		return hook.Answer{}, err
	}
	home := ws.Root
	if other, err := a.open(ctx, cmp.Or(event.Dir, a.dir)); err == nil && other.Root != ws.Root && other.StateDir() == ws.StateDir() {
		ws = other // The agent has moved to another work tree of this repository.
	}
	defer ws.Close()
	return hook.Handle(ctx, ws, home, event, func(ctx context.Context, base workspace.Tree, unlock approval.Set) (referee.Judgement, error) {
		return judgeWorkTree(ctx, ws, checkRequest{base: string(base), unlock: unlock, allowFailing: true, interim: true, selecting: referee.IfSlow})
	})
}
