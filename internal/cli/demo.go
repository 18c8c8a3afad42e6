package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"pear/internal/demo"
	"pear/internal/fault"
	"pear/internal/text"
)

func (a *app) demoCommand() *cobra.Command {
	var dir, language string
	command := &cobra.Command{
		Use:   "demo [new|review|build|spiral|sprint]",
		Short: "Watch Pear work on a sample project, without an agent or API key",
		Long: "Watch Pear work on a small sample project. A script plays the agent, so the demo\n" +
			"costs nothing and needs no API key. The commits, test runs and verdicts are\n" +
			"real.\n\n" +
			"You need Go, Node or Python, but no packages. Outside a terminal, the demo runs\n" +
			"as if you gave --yes.",
		Example:   "  pear demo\n  pear demo review --language python\n  pear demo build --dir /tmp/pear-demo",
		ValidArgs: []string{"new", "review", "build", "spiral", "sprint"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
	}
	flags := addRunFlags(command)
	command.Flags().StringVar(&dir, "dir", "", "create the sample project in `DIR` (default a temporary folder)")
	command.Flags().StringVar(&language, "language", "", "the `NAME` of the sample's language: go, node or python (default the first that is installed)")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if flags.agent != "" {
			return fault.New(fault.Input, "the demo's agent is a script").Hint("To use a real agent, run `pear new` in a project.")
		}
		if dir != "" {
			dir = a.path(dir)
		}
		watched := term.IsTerminal(int(a.stdin.Fd()))
		name, err := demo.Choose(command.Context(), cmp.Or(append(args, "new")...), language)
		if err != nil {
			return err
		}
		script, dir, err := demo.SetUp(command.Context(), name, dir, watched && !flags.yes)
		if err != nil {
			return err
		}
		a.say(a.human(), "This is a demo: the agent is scripted, and ignores feedback.\nThe tests, verdicts and evidence are real. The project is in %s", dir)
		for i, words := range script.Commands {
			a.say(a.human(), "\n$ pear %s", text.ShellWords(words...))
			isLast := i == len(script.Commands)-1
			err := a.play(command, append(words, "-C", dir), watched, a.json && isLast)
			if errors.Is(err, errReported) && !isLast { // The next command acts on what it found.
				continue
			}
			if err != nil {
				a.say(a.stderr, "The demo stopped. To go on with it, first: cd %s", text.ShellWords(dir))
				return err
			}
		}
		a.say(a.human(), "\nLook around: cd %s && git log --stat && pear log", text.ShellWords(dir))
		return nil
	}
	return command
}

// play runs one of a demo's commands. One that runs an agent gets the demo's own flags.
func (a *app) play(demo *cobra.Command, words []string, watched, asJSON bool) error {
	inner := &app{stdin: a.stdin, stdout: a.human(), stderr: a.stderr}
	root := inner.root()
	if command, _, _ := root.Find(words); command.Flags().Lookup("yes") != nil {
		words = append(words, fmt.Sprint("--yes=", !watched))
		demo.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && !slices.Contains([]string{"dir", "language"}, flag.Name) {
				words = append(words, "--"+flag.Name+"="+flag.Value.String())
			}
		})
	}
	if asJSON {
		words, inner.stdout = append(words, "--json"), a.stdout
	}
	root.SetArgs(words)
	err := root.ExecuteContext(demo.Context())
	a.printed = inner.printed
	return err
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
