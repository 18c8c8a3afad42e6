package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"pear/internal/demo"
	"pear/internal/fault"
)

func (a *app) demoCommand() *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:   "demo [new|build|spiral|sprint]",
		Short: "Run a workflow on a bundled Go project with a scripted agent",
		Long: "Demo needs no key: the agent is a script. Everything else is real: git, the test\n" +
			"runs, the verdicts and the evidence. It needs Go. Without a terminal it implies --yes.",
		Example:   "  pear demo\n  pear demo build --dir /tmp/pear-demo",
		ValidArgs: []string{"new", "build", "spiral", "sprint"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
	}
	flags := addRunFlags(command)
	command.Flags().StringVar(&dir, "dir", "", "make the project in `DIR`, not in a temporary folder")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if flags.agent != "" {
			return fault.New(fault.Input, "the demo's agent is a script").Hint("To use a real agent, run `pear new` in a project.")
		}
		if dir != "" {
			dir = a.path(dir)
		}
		watched := term.IsTerminal(int(a.stdin.Fd()))
		script, dir, err := demo.SetUp(command.Context(), cmp.Or(append(args, "new")...), dir, watched && !flags.yes)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.human(), "This is a demo: the agent is scripted, and ignores feedback.\nThe tests, verdicts and evidence are real. The project is in %s\n\n", dir)
		for i, words := range script.Commands {
			inner := &app{stdin: a.stdin, stdout: a.human(), stderr: a.stderr}
			root := inner.root()
			words = append(words, "-C", dir)
			if runner, _, _ := root.Find(words); runner.Flags().Lookup("yes") != nil {
				words = append(words, fmt.Sprint("--yes=", !watched))
				command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
					if flag.Changed && flag.Name != "dir" {
						words = append(words, "--"+flag.Name+"="+flag.Value.String())
					}
				})
			}
			if a.json && i == len(script.Commands)-1 {
				words, inner.stdout = append(words, "--json"), a.stdout
			}
			root.SetArgs(words)
			err := root.ExecuteContext(command.Context())
			if a.printed = inner.printed; err != nil {
				return err
			}
		}
		fmt.Fprintf(a.human(), "\nLook around: cd %s && git log --stat && pear log\n", dir)
		return nil
	}
	return command
}

// scriptedAgentCommand is the demo's agent, which Pear starts like any other command.
func (a *app) scriptedAgentCommand() *cobra.Command {
	var pace time.Duration
	command := &cobra.Command{
		Use:    demo.AgentCommand + " SCRIPT",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			script, err := demo.Load(args[0])
			if err != nil {
				return err
			}
			prompt, err := io.ReadAll(a.stdin)
			if err != nil {
				return err
			}
			return script.Play(a.stdout, os.Getenv("PEAR_ROLE"), os.Getenv("PEAR_TASK"), string(prompt), pace)
		},
	}
	command.Flags().DurationVar(&pace, "pace", 0, "the pause after each word")
	return command
}
