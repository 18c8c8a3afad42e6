package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"pear/internal/fault"
	"pear/internal/hook"
	"pear/internal/referee"
	"pear/internal/text"
	"pear/internal/workspace"
)

func (a *app) hookCommand() *cobra.Command {
	var local bool
	install := &cobra.Command{
		Use: "install", Short: "Add the hook to the project's Claude Code settings", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.installHook(command.Context(), local) },
	}
	install.Flags().BoolVar(&local, "local", false, "install for you alone, in "+hook.LocalSettings)
	command := &cobra.Command{
		Use:   "hook",
		Short: "Keep Claude Code from stopping on a false claim",
		Long: "The hook runs the referee whenever Claude Code ends a turn in which it changed\n" +
			"something, and sends it back to work with the findings if the change is rejected.",
		Example: "  pear hook install\n  pear hook install --local\n  pear hook uninstall",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(install, &cobra.Command{
		Use: "uninstall", Short: "Take the hook out again", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.uninstallHook(command.Context()) },
	}, &cobra.Command{
		Use: "run", Short: "Answer the event that Claude Code writes to standard input", Args: cobra.NoArgs, Hidden: true,
		RunE: func(command *cobra.Command, _ []string) error { return a.runHook(command.Context()) },
	})
	return command
}

func (a *app) installHook(ctx context.Context, local bool) error {
	ws, err := workspace.Open(ctx, a.dir)
	if err != nil {
		return err
	}
	defer ws.Close()
	file, other := hook.SharedSettings, hook.LocalSettings
	if local {
		file, other = other, file
	}
	program, err := ownCommand()
	if err != nil {
		return err
	}
	if err := hook.Install(ws.Abs(file), program); err != nil {
		return err
	}
	fmt.Fprintf(a.human(), "Installed the hook in %s. It holds from the next Claude Code conversation.\n", file)
	if program != "pear" && !local {
		fmt.Fprintf(a.human(), "It names this pear by its path, since PATH does not lead to it. Before you commit the file, consider --local, which uses %s.\n", other)
	}
	return a.printSettings([]string{file})
}

// ownCommand returns a shell word that starts this program.
func ownCommand() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	found, _ := exec.LookPath("pear") // One that is not found is not the same file either.
	one, _ := os.Stat(found)
	if other, err := os.Stat(self); err == nil && os.SameFile(one, other) {
		return "pear", nil
	}
	return "'" + strings.ReplaceAll(self, "'", `'\''`) + "'", nil
}

func (a *app) uninstallHook(ctx context.Context) error {
	ws, err := workspace.Open(ctx, a.dir)
	if err != nil {
		return err
	}
	defer ws.Close()
	changed := []string{}
	for _, file := range []string{hook.SharedSettings, hook.LocalSettings} {
		if removed, err := hook.Uninstall(ws.Abs(file)); err != nil {
			return err
		} else if removed {
			changed = append(changed, file)
			fmt.Fprintf(a.human(), "Removed the hook from %s.\n", file)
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

// runHook tells the person of any trouble and still exits 0, because Claude Code
// takes exit code 2 for an order to go on, and the agent cannot mend what is wrong.
func (a *app) runHook(ctx context.Context) error {
	if os.Getenv("PEAR_ROLE") != "" { // Pear runs this agent, and judges the step itself.
		return nil
	}
	answer, err := a.answerHook(ctx)
	if err != nil {
		answer = hook.Answer{Message: strings.TrimSpace(text.Clean("Pear checked nothing: " + err.Error() + "\n" + fault.HintOf(err)))}
	}
	if answer == (hook.Answer{}) {
		return nil
	}
	return a.printJSON(answer)
}

func (a *app) answerHook(ctx context.Context) (hook.Answer, error) {
	var event hook.Event
	if err := json.NewDecoder(a.stdin).Decode(&event); err != nil {
		return hook.Answer{}, fmt.Errorf("reading Claude Code's event: %w", err)
	}
	ws, err := workspace.Open(ctx, a.dir)
	if err != nil {
		return hook.Answer{}, err
	}
	if other, err := workspace.Open(ctx, cmp.Or(event.Dir, a.dir)); err == nil && other.Root != ws.Root && other.StateDir() == ws.StateDir() {
		ws = other // The agent has moved to another work tree of this repository.
	}
	defer ws.Close()
	return hook.Handle(ctx, ws, event, func(ctx context.Context, base workspace.Tree, unlock []string) (referee.Judgement, error) {
		return judgeWorkTree(ctx, ws, checkRequest{base: string(base), unlock: unlock, allowFailing: true})
	})
}
